"""A clock fitted to a user's own timed samples, and the file that holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from circakit.errors import InputError
from circakit.files import PathLike
from circakit.progress import track
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance, from_circle, to_circle
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.timing import ridge
from circakit.weights.files import load_model, save_model

# Users keep these files: raise this, and go on reading the old ones, if a field changes.
FORMAT = 1
OUTER_FOLDS = 10
COVERAGE = 0.9
UNINFORMED_MARGIN_H = COVERAGE * DAY_H / 2
# A prediction near the centre of the face is less sure, but one at the centre is not infinitely so.
SHORTEST_RADIUS = 0.25
# A sample is unlike the training samples if it is this many times as far out as nearly all of them.
STRANGE = 2
# Unlogged values, read as logs, are further out than that by at least this much.
UNLOGGED_MISFIT = 10
# A sample needs the features that carry this share of the weights.
LEAST_SHARE = 0.5


class Told(NamedTuple):
    """An entry for each sample."""

    time: Array
    radius: Array
    misfit: Array  # The mean square of its standardised residuals, at that time.
    share: Array


@dataclass(frozen=True)
class TrainedClock:
    """The first six arrays have an entry for each feature, on a log scale."""

    features: Array
    centre: Array
    waves: Array  # The coefficients of a cosine and a sine.
    noise: Array
    lowest: Array
    weights: Array
    offset: Array
    scale: str = "as-is"  # That of the training values, and so the likeliest of new ones.
    step: float = 0  # Added before taking logs.
    zeros: str = "measured"
    widening: float = np.inf  # Over the radius, the 90% margin in hours.
    worst_misfit: float = np.inf

    def read(self, logs: Array) -> Told:
        """Samples are in rows. A missing feature counts as being at its usual level."""
        present, gaps = ~np.isnan(logs), logs - self.centre
        points = self._levelled(gaps) @ self.weights + self.offset
        time = from_circle(points)
        residuals = self._levelled(gaps - (to_circle(time) - self.offset) @ self.waves.T)
        misfit = ((residuals / self.noise) ** 2).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
        importance = np.hypot(*self.weights.T) * np.hypot(self.noise, np.hypot(*self.waves.T))
        return Told(time, np.hypot(*points.T), misfit, present @ importance / importance.sum())

    def _levelled(self, gaps: Array) -> Array:
        """Less each sample's common level, and 0 where missing."""
        precision = ~np.isnan(gaps) / self.noise**2
        if len(self.features) >= ridge.FEWEST_FOR_FREE_LEVEL:
            total = np.maximum(precision.sum(axis=1, keepdims=True), 1e-300)
            gaps = gaps - np.nansum(gaps * precision, axis=1, keepdims=True) / total
        return np.nan_to_num(gaps)

    def tell(self, values: Array, scale: str) -> tuple[Told, Array, Array]:
        """For values as measured: also whether each time can be relied on, and its margin."""
        told = self.read(self._logs(values, self.scale if scale == "auto" else scale))
        if scale == "auto" and self.scale != "ct":
            other = self.read(self._logs(values, "log2" if self.scale == "as-is" else "as-is"))
            # Taking logs of logs flattens any sample, which can then fit by accident.
            bar = self.worst_misfit * (UNLOGGED_MISFIT if self.scale == "as-is" else 1)
            better = (told.misfit > bar) & (other.misfit < self.worst_misfit)
            told = Told(*np.where(better, other, told))
        margin = self.widening / np.maximum(told.radius, SHORTEST_RADIUS)
        sure = (margin < DAY_H / 4) & (told.misfit <= self.worst_misfit)
        return told, sure, np.where(sure, margin, UNINFORMED_MARGIN_H)

    def _logs(self, values: Array, scale: str) -> Array:
        if scale in ("as-is", "ct"):
            return -values if scale == "ct" else values
        logs = np.log2(np.where(values > 0, values, np.nan))
        if len(self.features) >= ridge.FEWEST_FOR_FREE_LEVEL:
            # Brought to the training samples' depth, at which the step and the floors were set.
            ratios = np.where(np.isnan(logs).all(axis=1, keepdims=True), 0, logs - self.centre)
            logs -= np.nanmedian(ratios, axis=1, keepdims=True)
        return np.where(values <= 0, self.lowest, np.log2(np.exp2(logs) + self.step))

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        arrays = {name: own for name, own in vars(self).items() if name != "features"}
        save_model(path, arrays | {"trained_clock": FORMAT}, self.features.tolist(), made_by)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        arrays = load_model(path)
        if arrays.get("trained_clock") != FORMAT:
            raise InputError(f"{path} is not a clock of format {FORMAT} from `circakit train`.")
        own: list[Any] = [arrays[field.name] for field in fields(cls)[1:]]
        return cls(arrays["inputs"], *(each if each.ndim else each.item() for each in own))


class HeldOut(NamedTuple):
    """Each sample's time from the clock, and from a plain ridge, that never saw its group."""

    time: Array
    ridge_time: Array


def train_clock(
    logs: Array, features: Array, hours: Array, groups: Array
) -> tuple[TrainedClock, HeldOut]:
    """The whole method, choices included, is run without each group, and calibrated on that."""
    told, ridge_time = np.empty((len(Told._fields), len(logs))), np.empty(len(logs))
    for held in track(ridge.folds(groups, OUTER_FOLDS), "Leaving groups out"):
        clock, used, plain = _fit(logs[~held], features, hours[~held], groups[~held])
        told[:, held] = clock.read(logs[held][:, used])
        filled = np.where(np.isnan(logs[held]), plain.centre, logs[held])
        ridge_time[held] = from_circle(plain(filled))
    found = Told(*told)
    scores = np.sort(
        circular_distance(found.time, hours) * np.maximum(found.radius, SHORTEST_RADIUS)
    )
    # The conformal rank, which covers 90% of new samples however few these are.
    rank = min(int(np.ceil(COVERAGE * (len(scores) + 1))), len(scores))
    clock = replace(
        _fit(logs, features, hours, groups)[0],
        widening=float(scores[rank - 1]),
        worst_misfit=float(STRANGE * np.quantile(found.misfit, 0.95)),
    )
    return clock, HeldOut(found.time, ridge_time)


def _fit(
    logs: Array, features: Array, hours: Array, groups: Array
) -> tuple[TrainedClock, Array, ridge.Linear]:
    """The clock, the places of the features that it uses, and its rival."""
    if (gaps := np.isnan(logs)).any():
        means = np.nansum(logs, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        logs = np.where(gaps, means, logs)
    inner = groups if len(set(groups.tolist())) > 1 else np.arange(len(groups))
    ours, plain = ridge.fit(logs, hours, inner)
    used = np.flatnonzero(ours.weights.any(axis=1))
    own = logs[:, used]
    wave = regress(own.T, cosine_design(hours, DAY_H))
    noise = ridge.steadied(np.sqrt(wave.rss / np.maximum(wave.df_residual, 1)))
    clock = TrainedClock(
        features[used], ours.centre[used], wave.coefficients, noise, own.min(axis=0),
        ours.weights[used], ours.offset,
    )  # fmt: skip
    return clock, used, plain
