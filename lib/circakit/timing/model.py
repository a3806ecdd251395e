"""The shipped clock: a time, a 90% margin, and whether the sample shows a working clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from circakit.clock_genes import MOUSE, NOT_IN_PANEL, Panel
from circakit.errors import InputError
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance, from_circle, to_circle
from circakit.timing.cohort import cohort_log_likelihoods
from circakit.timing.mixture import HOURS, TEMPERATURE, LogLikelihoods, Mixture
from circakit.timing.stopped import StoppedClocks
from circakit.weights.files import SHIPPED, check_inputs, load_model, save_model

# Studies' own clocks differ by about this much, which no sample can show.
STUDY_SPREAD_H = 1.5
# Most samples have a running clock, so it takes odds of e to 1 against to doubt it.
LOWEST_CLOCK_ODDS = -1.0
# The 90% interval of a time that could be any.
UNINFORMED_MARGIN_H = 0.9 * DAY_H / 2
# An interval of half the day or more cannot tell day from night.
WIDEST_MARGIN_H = DAY_H / 4
# Samples whose times, told one by one, agree this well were not collected around the clock.
BUNCHED = 0.9
FEWEST_GENES = 10


class Prediction(NamedTuple):
    time: Array
    expected_error: Array  # In hours, before calibration.
    misfit: Array
    clock_odds: Array  # Log odds of a running clock, against every gene at its daily mean.


def predict(likelihoods: LogLikelihoods) -> Prediction:
    chances = softmax(likelihoods.by_hour / TEMPERATURE, axis=1)
    time, odds = (
        from_circle(chances @ to_circle(HOURS)),
        likelihoods.evidence - likelihoods.without_clock,
    )
    expected = (chances * circular_distance(HOURS, time[:, None])).sum(axis=1)
    return Prediction(time, np.hypot(expected, STUDY_SPREAD_H), likelihoods.misfit, odds)


class Calibration(NamedTuple):
    """Measured on studies left out of training."""

    widening: float  # Turns the expected error into a 90% margin.
    worst_misfit: float
    least_margin_h: float = 0
    lowest_odds: float = LOWEST_CLOCK_ODDS
    widest_margin_h: float = WIDEST_MARGIN_H

    def assess(self, found: Prediction) -> tuple[Array, Array]:
        """Whether each time can be relied on, and its margin."""
        margin = np.maximum(self.widening * found.expected_error, self.least_margin_h)
        sure = (
            (found.clock_odds > self.lowest_odds)
            & (found.misfit <= self.worst_misfit)
            & (margin < self.widest_margin_h)
        )
        return sure, np.where(sure, margin, UNINFORMED_MARGIN_H)


class UsualClock(NamedTuple):
    """How much the clocks of healthy studies differ from the model's, and so from each other."""

    shift_sd_h: float = STUDY_SPREAD_H
    log_strength_sd: float = 0.4


@dataclass(frozen=True)
class ClockModel:
    """The defaults are for a file of version 0.1.0, which has only the first four parts."""

    alone: Mixture
    cohort: Mixture
    alone_limits: Calibration
    cohort_limits: Calibration
    # Only the contexts that know tissues and platforms. Those of `alone` that do not are a safer
    # guide to the time, but too vague to tell a tissue, or a stop from an hour.
    detailed: Mixture | None = None
    stopped: StoppedClocks | None = None
    usual: UsualClock = field(default_factory=UsualClock)
    panel: Panel = MOUSE
    fewest_genes: int = FEWEST_GENES

    @property
    def tissues(self) -> list[str]:
        return sorted(set(self.cohort.tissue.tolist()))

    def contexts(self, tissue: str | None) -> Mixture:
        """The most detailed that the model has."""
        mixture = self.detailed or self.alone
        return mixture.of_tissue(tissue) if tissue else mixture

    def finds_its_genes(self, names: Sequence[str]) -> bool:
        return len(set(self.panel.indices_of(names)) - {NOT_IN_PANEL}) >= self.fewest_genes

    def tell(
        self, profiles: Array, *, cohort: bool = False, tissue: str | None = None
    ) -> tuple[Array, Array, Array]:
        """Each sample's time, whether it can be relied on, and its margin."""
        mixture = self.alone.of_tissue(tissue) if tissue else self.alone
        alone = predict(mixture.log_likelihoods(profiles))
        if not cohort:
            if self.stopped is not None:
                odds = self.stopped.log_odds_against(self.contexts(tissue), profiles)
                alone = alone._replace(clock_odds=np.where(odds > 0, alone.clock_odds, -np.inf))
            return alone.time, *self.alone_limits.assess(alone)
        found = predict(cohort_log_likelihoods(self.cohort, profiles, tissue))
        if np.hypot(*to_circle(alone.time).mean(axis=0)) > BUNCHED:
            found = found._replace(clock_odds=np.full(len(profiles), -np.inf))
        return found.time, *self.cohort_limits.assess(found)

    def digest(self) -> bytes:
        """Names a cache of stamps, so a model of 0.1.0 keeps the digest that it had."""
        parts = [self.alone, self.cohort, self.alone_limits[:2], self.cohort_limits[:2]]
        if self.stopped is not None or self.alone_limits.least_margin_h:
            parts += [
                self.detailed or (),
                self.stopped or (),
                self.alone_limits[2:],
                self.cohort_limits[2:],
            ]
        return sha256(b"".join(np.asarray(a).tobytes() for part in parts for a in part)).digest()

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        parts = {name: getattr(self, name) for name in _PARTS if getattr(self, name) is not None}
        arrays = {
            f"{part}_{name}": a for part, own in parts.items() for name, a in own._asdict().items()
        }
        arrays |= {
            "species": self.panel.species,
            "gene_symbols": self.panel.symbols,
            "gene_names": list(self.panel.places),
            "gene_places": list(self.panel.places.values()),
            "fewest_genes": self.fewest_genes,
        }
        save_model(path, arrays, self.panel.symbols, made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED / "clock.npz") -> Self:
        arrays = load_model(path)
        parts = {
            name: kind(
                **{f: arrays[f"{name}_{f}"] for f in kind._fields if f"{name}_{f}" in arrays}
            )
            for name, kind in _PARTS.items()
            if f"{name}_{kind._fields[0]}" in arrays
        }
        if "alone" not in parts:
            raise InputError(f"{path} is a circakit model, but not a clock of this kind.")
        if "species" in arrays:
            places = zip(arrays["gene_names"].tolist(), arrays["gene_places"].tolist(), strict=True)
            panel = Panel(str(arrays["species"]), arrays["gene_symbols"].tolist(), dict(places))
            parts |= {"panel": panel, "fewest_genes": int(arrays["fewest_genes"])}
        model = cls(**parts)
        check_inputs(path, arrays, model.panel.symbols)
        return model


_PARTS: dict[str, Any] = {
    "alone": Mixture,
    "cohort": Mixture,
    "alone_limits": Calibration,
    "cohort_limits": Calibration,
    "detailed": Mixture,
    "stopped": StoppedClocks,
    "usual": UsualClock,
}
