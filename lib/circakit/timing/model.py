"""The shipped clock: a time, a 90% margin, and whether the sample shows a working clock."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from hashlib import sha256
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from circakit.files import PathLike
from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import DAY_H, distance, from_circle, to_circle
from circakit.tables.genes import SYMBOLS
from circakit.timing.mixture import HOURLY_DESIGN, HOURS, UNKNOWN_TISSUE, LogLikelihoods, Mixture
from circakit.weights.files import SHIPPED, load_model, save_model

# Covariances learnt from a few dozen courses make the posterior too sure of itself.
TEMPERATURE = 2.0
# Studies' own clocks differ by about this much, which no sample can show.
STUDY_SPREAD_H = 1.5
# Most samples have a running clock, so it takes odds of e to 1 against to doubt it.
LOWEST_CLOCK_ODDS = -1.0
# The 90% interval of a time that could be any.
UNINFORMED_MARGIN_H = 0.9 * DAY_H / 2
# An interval of half the day or more cannot tell day from night.
WIDEST_MARGIN_H = DAY_H / 4
# A cohort's baseline and its times are fitted in turn, and each turn costs a pass over the samples.
RECENTRINGS = 3
# Mice taken at one time differ a little in phase, which can pass for a faint rhythm.
COHORT_CAUTION = 2.0
# Samples whose times, told one by one, agree this well were not collected around the clock.
BUNCHED = 0.9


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
    expected = (chances * distance(HOURS, time[:, None])).sum(axis=1)
    return Prediction(time, np.hypot(expected, STUDY_SPREAD_H), likelihoods.misfit, odds)


def cohort_log_likelihoods(
    mixture: Mixture, profiles: Array, tissue: str | None = None
) -> LogLikelihoods:
    """The baseline is the samples' mean, less the rhythm at their likely times.

    That second part matters when the samples cover the day unevenly.
    """
    mixture = mixture.of_tissue(tissue or UNKNOWN_TISSUE)
    seen = (~np.isnan(profiles)).sum(axis=0)
    waves, expected = HOURLY_DESIGN @ mixture.rhythm.mean(axis=0), np.zeros(profiles.shape)
    baseline = np.nansum(profiles, axis=0) / np.maximum(seen, 1)
    for _ in range(RECENTRINGS):
        rest = profiles - expected
        baseline = np.nansum(rest - row_means(rest - baseline), axis=0) / np.maximum(seen, 1)
        likelihoods = mixture.log_likelihoods(profiles - baseline)
        expected = softmax(likelihoods.by_hour / TEMPERATURE, axis=1) @ waves
    # The samples share one clock, or one time of day, so they share one verdict.
    odds = np.mean(likelihoods.evidence - likelihoods.without_clock) - COHORT_CAUTION
    return likelihoods._replace(without_clock=likelihoods.evidence - odds)


class Calibration(NamedTuple):
    """Measured on studies left out of training."""

    widening: float  # Turns the expected error into a 90% margin.
    worst_misfit: float

    def assess(self, found: Prediction) -> tuple[Array, Array]:
        """Whether each time can be relied on, and its margin."""
        margin = self.widening * found.expected_error
        sure = (
            (found.clock_odds > LOWEST_CLOCK_ODDS)
            & (found.misfit <= self.worst_misfit)
            & (margin < WIDEST_MARGIN_H)
        )
        return sure, np.where(sure, margin, UNINFORMED_MARGIN_H)


@dataclass(frozen=True)
class ClockModel:
    alone: Mixture
    cohort: Mixture
    alone_limits: Calibration
    cohort_limits: Calibration

    @property
    def tissues(self) -> list[str]:
        return sorted(set(self.cohort.tissue.tolist()))

    def tell(
        self, profiles: Array, *, cohort: bool = False, tissue: str | None = None
    ) -> tuple[Array, Array, Array]:
        """Each sample's time, whether it can be relied on, and its margin."""
        alone = predict(
            (self.alone.of_tissue(tissue) if tissue else self.alone).log_likelihoods(profiles)
        )
        if not cohort:
            return alone.time, *self.alone_limits.assess(alone)
        found = predict(cohort_log_likelihoods(self.cohort, profiles, tissue))
        if np.hypot(*to_circle(alone.time).mean(axis=0)) > BUNCHED:
            found = found._replace(clock_odds=np.full(len(profiles), -np.inf))
        return found.time, *self.cohort_limits.assess(found)

    def digest(self) -> bytes:
        return sha256(
            b"".join(np.asarray(a).tobytes() for part in vars(self).values() for a in part)
        ).digest()

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        parts = vars(self).items()
        arrays = {f"{part}_{name}": a for part, own in parts for name, a in own._asdict().items()}
        save_model(path, arrays, SYMBOLS, made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED / "clock.npz") -> Self:
        arrays = load_model(path, SYMBOLS)

        def part(name: str, kind: Any) -> Any:
            return kind(*(arrays[f"{name}_{field}"] for field in kind._fields))

        return cls(*(part(field.name, field.type) for field in fields(cls)))
