"""The shipped clock, `ClockModel`: how it predicts a time, and the file that holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple, Self

import numpy as np

from circakit.clock_genes import MOUSE, NOT_IN_PANEL, Panel
from circakit.errors import InputError
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.stats.circular import to_circle
from circakit.timing.hours import ALL_DAY, SamplingHours
from circakit.timing.shipped.cohort import Adaptation, cohort_log_likelihoods, ring_width
from circakit.timing.shipped.mixture import Mixture
from circakit.timing.shipped.prediction import ClockLimits, summarise_posterior
from circakit.timing.shipped.stopped import (
    ClocklessTissue,
    StoppedClocks,
    log_density_of_fold_changes,
)
from circakit.timing.stamps import STUDY_SPREAD_H, TimeEstimates
from circakit.weights.files import SHIPPED_FOLDER, check_inputs, load_model, save_model

# If the samples' times, predicted one by one, have a mean resultant length over this, they were not
# collected around the clock.
MOST_BUNCHED_COHORT = 0.9
# Real cohorts of one time are narrower than this, and those from around the clock are wider.
LEAST_RING_WIDTH = 0.45
FEWEST_MOUSE_GENES = 10
# Reasons for an uncertain time.
FOLD_CHANGES = "could be fold changes or centred values"
CLOCKLESS = "could be tissue with no running clock"
STOPPED = "could be a stopped clock"
ONE_TIME = "the cohort seems to be of one time of day, or to have no clock"


class UsualClock(NamedTuple):
    """How much the clocks of healthy studies differ from the model's, and so from each other."""

    shift_sd_h: float = STUDY_SPREAD_H
    log_strength_sd: float = 0.4


# A model file holds each field of each of these parts, under the key PART_FIELD.
_STORED_PARTS: dict[str, Any] = {
    "alone": Mixture,
    "cohort": Mixture,
    "alone_limits": ClockLimits,
    "cohort_limits": ClockLimits,
    "detailed": Mixture,
    "stopped": StoppedClocks,
    "usual": UsualClock,
    "clockless": ClocklessTissue,
    "adaptation": Adaptation,
}


@dataclass(frozen=True)
class ClockModel:
    """A model that gives a sample's time of day from its profile of clock genes.

    The defaults are for a file of version 0.1.0, which has only the first four parts.
    """

    alone: Mixture  # For a sample that is read by itself.
    cohort: Mixture  # For samples from which their own baseline has been subtracted.
    alone_limits: ClockLimits
    cohort_limits: ClockLimits
    # Only the contexts that know tissues and platforms. Those of `alone` that do not are a safer
    # guide to the time, but too vague to tell a tissue, or a stopped clock from a time of day.
    detailed: Mixture | None = None
    stopped: StoppedClocks | None = None
    usual: UsualClock = field(default_factory=UsualClock)
    clockless: ClocklessTissue | None = None
    adaptation: Adaptation = field(default_factory=Adaptation)
    panel: Panel = MOUSE
    fewest_genes: int = FEWEST_MOUSE_GENES

    @property
    def tissues(self) -> list[str]:
        """The tissues that a user may name."""
        return sorted(set(self.cohort.tissue.tolist()))

    def detailed_mixture(self, tissue: str | None) -> Mixture:
        """Return the most detailed contexts that the model has, of one tissue if that is named."""
        mixture = self.detailed or self.alone
        return mixture.of_tissue(tissue) if tissue else mixture

    def has_enough_genes_in(self, names: Sequence[str]) -> bool:
        """Say whether these names include as many of the panel's genes as a sample needs."""
        return len(set(self.panel.indices_of(names)) - {NOT_IN_PANEL}) >= self.fewest_genes

    def predict(
        self,
        profiles: Array,
        *,
        cohort: bool = False,
        tissue: str | None = None,
        hours: SamplingHours = ALL_DAY,
    ) -> TimeEstimates:
        """Predict the time of each row of `profiles`, which is (samples, genes).

        With `cohort`, the samples are one tissue from all over `hours`, and are read together.
        """
        if not cohort:
            return self._predict_alone(profiles, tissue)
        likelihoods = cohort_log_likelihoods(self.cohort, profiles, self.adaptation, tissue, hours)
        doubts = {ONE_TIME: not self._spans_the_day(profiles, tissue)}
        return self.cohort_limits.apply(summarise_posterior(likelihoods), doubts)

    def _predict_alone(self, profiles: Array, tissue: str | None) -> TimeEstimates:
        mixture = self.alone.of_tissue(tissue) if tissue else self.alone
        likelihoods = mixture.log_likelihoods(profiles)
        doubts = {}
        if self.clockless is not None:  # An earlier release's model keeps its statuses.
            as_fold_changes = log_density_of_fold_changes(self.cohort, profiles)
            doubts[FOLD_CHANGES] = as_fold_changes >= likelihoods.evidence
            doubts[CLOCKLESS] = self.clockless.explains(self.alone, profiles, likelihoods.evidence)
        if self.stopped is not None:
            log_odds = self.stopped.log_odds_of_running(self.detailed_mixture(tissue), profiles)
            doubts[STOPPED] = log_odds <= 0
        return self.alone_limits.apply(summarise_posterior(likelihoods), doubts)

    def _spans_the_day(self, profiles: Array, tissue: str | None) -> bool:
        """Say whether a cohort forms a ring, or else reads as several times, sample by sample.

        The second is for samples of two opposite times, which lie along a line.
        """
        if ring_width(self.cohort, profiles, tissue) > LEAST_RING_WIDTH:
            return True
        alone = self._predict_alone(profiles, tissue)
        bunching = np.hypot(*to_circle(alone.time).mean(axis=0))
        return bool(alone.reliable.mean() >= 0.5 and bunching <= MOST_BUNCHED_COHORT)

    def digest(self) -> bytes:
        """Hash the parameters that can change a stamp, to name a cache of stamps.

        Parts that earlier versions lacked count only in a model that has them, so that the stamps
        cached by those versions stay valid.
        """
        parts = [self.alone, self.cohort, self.alone_limits[:2], self.cohort_limits[:2]]
        if self.stopped is not None or self.alone_limits.least_margin_h:
            parts += [
                self.detailed or (),
                self.stopped or (),
                self.alone_limits[2:],
                self.cohort_limits[2:],
            ]
        parts.append(self.clockless or ())
        content = b"".join(np.asarray(value).tobytes() for part in parts for value in part)
        return sha256(content).digest()

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write the model as an .npz file. `made_by` records where it came from."""
        arrays: dict[str, Any] = {}
        for name in _STORED_PARTS:
            if (part := getattr(self, name)) is not None:
                arrays |= {f"{name}_{key}": value for key, value in part._asdict().items()}
        arrays |= {
            "species": self.panel.species,
            "gene_symbols": self.panel.symbols,
            "gene_names": list(self.panel.index_by_name),
            "gene_places": list(self.panel.index_by_name.values()),
            "fewest_genes": self.fewest_genes,
        }
        save_model(path, arrays, self.panel.symbols, made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED_FOLDER / "clock.npz") -> Self:
        """Read a model file of any release. The default is the shipped mouse clock."""
        arrays = load_model(path)
        if "alone_tissue" not in arrays:
            raise InputError(f"{path} is a circakit model, but not a clock of this kind.")
        try:
            model = cls(**_stored_fields(arrays))
        except (KeyError, TypeError) as error:  # An array is missing.
            raise InputError(f"{path} is damaged: a part of the clock is missing.") from error
        check_inputs(path, arrays, model.panel.symbols)
        return model


def _stored_fields(arrays: Mapping[str, Array]) -> dict[str, Any]:
    """Gather a file's arrays into those fields of a ClockModel that the file has."""
    parts = {}
    for name, part_type in _STORED_PARTS.items():
        if keys := [key for key in part_type._fields if f"{name}_{key}" in arrays]:
            parts[name] = part_type(**{key: arrays[f"{name}_{key}"] for key in keys})
    if "species" in arrays:
        names, indices = arrays["gene_names"].tolist(), arrays["gene_places"].tolist()
        parts["panel"] = Panel(
            species=str(arrays["species"]),
            symbols=arrays["gene_symbols"].tolist(),
            index_by_name=dict(zip(names, indices, strict=True)),
        )
        parts["fewest_genes"] = int(arrays["fewest_genes"])
    return parts
