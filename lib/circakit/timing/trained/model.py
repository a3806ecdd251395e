"""A clock fitted to a user's own samples: how it predicts a time, and the file that holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.files import PathLike
from circakit.preprocess.scales import SCALES, ZEROS
from circakit.stats.arrays import Array
from circakit.stats.circular import from_circle, to_circle
from circakit.timing.stamps import (
    NO_RHYTHM,
    TOO_VAGUE,
    UNLIKE_TRAINING,
    WIDEST_MARGIN_H,
    TimeEstimates,
    judge_times,
)
from circakit.timing.trained.ridge import FEWEST_FOR_FREE_LEVEL
from circakit.weights.files import load_model, save_model

# Users keep these files: raise this, and go on reading the old ones, if a field changes.
TRAINED_CLOCK_FORMAT = 2
FIELDS_SINCE_FORMAT_2 = ("study_margin_h", "least_radius")
# A prediction near the centre of the face is less sure, but one at the centre is not infinitely so.
SHORTEST_RADIUS = 0.25
# Unlogged values, read as logs, have a misfit of at least this many times the limit.
UNLOGGED_MISFIT_FACTOR = 10
# A sample needs the features that carry this share of the weights.
LEAST_WEIGHT_SHARE = 0.5
# The rounds in which a cohort's baselines and times are fitted in turn.
COHORT_ROUNDS = 3


class FacePoints(NamedTuple):
    """Where samples fall on the clock face. Each array has an entry for each sample."""

    time: Array  # The angle, in hours.
    radius: Array  # About 1 for a clear signal, and 0 for none.
    misfit: Array  # The mean square of the standardised residuals from the rhythm at that time.
    weight_share: Array  # The share of the model's weight that the sample's features carry.


@dataclass(frozen=True)
class TrainedClock:
    """A linear map from log values to the clock face, and what is needed to judge its answers.

    The fields' names are keys in model files.
    """

    features: Array  # (features,): their names.
    centre: Array  # (features,): their means in training.
    waves: Array  # (features, 2): their cosinor coefficients.
    noise: Array  # (features,): their residual standard deviations.
    lowest: Array  # (features,): their lowest levels in training, which stand in for zeros.
    weights: Array  # (features, 2)
    offset: Array  # (2,)
    scale: str = "as-is"  # That of the training values, and so the likeliest of new ones.
    step: float = 0  # The pseudocount that is added before taking logs.
    zeros: str = "measured"
    widening: float = np.inf  # This over a sample's radius is its 90% margin of error, in hours.
    worst_misfit: float = np.inf
    study_margin_h: float = 0  # Added in quadrature, since a new study may run early or late.
    least_radius: float = 0.5  # A sample that falls nearer the centre shows no rhythm.

    def predict(self, logs: Array) -> TimeEstimates:
        """Predict the time of each row of `logs`, which is (samples, features) from `read_logs`.

        The time is NaN for a sample that lacks too many of the features.
        """
        points = self.locate(logs)
        margin = self.widening / np.maximum(points.radius, SHORTEST_RADIUS)
        margin = np.hypot(margin, self.study_margin_h)
        doubts = {
            UNLIKE_TRAINING: points.misfit > self.worst_misfit,
            NO_RHYTHM: points.radius < self.least_radius,
            TOO_VAGUE: margin >= WIDEST_MARGIN_H,
        }
        time = np.where(points.weight_share >= LEAST_WEIGHT_SHARE, points.time, np.nan)
        return judge_times(time, margin, doubts)

    def read_logs(self, values: Array, scale: str, *, one_scale: bool = False) -> Array:
        """Put `values` (samples, features), as measured, on the scale of the model's logs.

        Under "auto", that is read as the training values were, unless only another scale fits.
        Each sample gets a guess of its own, unless `one_scale` says that they share one.
        """
        if scale != "auto":
            return self._to_logs(values, scale)
        logs = self._to_logs(values, self.scale)
        if self.scale == "ct":
            return logs
        other_logs = self._to_logs(values, "log2" if self.scale == "as-is" else "as-is")
        misfit, other_misfit = self.locate(logs).misfit, self.locate(other_logs).misfit
        # Taking logs of logs flattens any sample, which can then fit by accident.
        factor = UNLOGGED_MISFIT_FACTOR if self.scale == "as-is" else 1
        if one_scale:
            # Another platform's baseline may misfit on both scales, so the better one is taken.
            return other_logs if np.median(misfit) > factor * np.median(other_misfit) else logs
        only_other_fits = (misfit > factor * self.worst_misfit) & (other_misfit < self.worst_misfit)
        return np.where(only_other_fits[:, None], other_logs, logs)

    def remove_baselines(self, logs: Array, groups: Array) -> Array:
        """Move each group of samples from its own baseline to that of the training samples.

        A group's baseline is its mean, less the rhythm at its samples' likely times.
        """
        face_points = np.zeros((len(logs), 2))
        for _ in range(COHORT_ROUNDS):
            departures = logs - self.centre - self.rhythm_at(face_points)
            moved = logs - pd.DataFrame(departures).groupby(groups).transform("mean").to_numpy()
            points = self.locate(moved)
            # Samples of one time, which centring leaves near the middle, must not drift outwards.
            face_points = to_circle(points.time) * np.minimum(points.radius, 1)[:, None] ** 2
        return moved

    def rhythm_at(self, face_points: Array) -> Array:
        """Give the features' expected departures from `centre` at points (n, 2) on the face."""
        return (face_points - self.offset) @ self.waves.T

    @property
    def importance(self) -> Array:
        """How much each feature matters: the size of its weight, times how much it varies."""
        return np.hypot(*self.weights.T) * np.hypot(self.noise, np.hypot(*self.waves.T))

    def locate(self, logs: Array) -> FacePoints:
        """Place `logs` (samples, features) on the face. A gap counts as the feature's mean."""
        measured = ~np.isnan(logs)
        centred = logs - self.centre
        points = self._remove_sample_levels(centred) @ self.weights + self.offset
        time = from_circle(points)

        expected = self.rhythm_at(to_circle(time))
        residuals = self._remove_sample_levels(centred - expected) / self.noise
        misfit = (residuals**2).sum(axis=1) / np.maximum(measured.sum(axis=1), 1)
        weight_share = measured @ self.importance / self.importance.sum()
        return FacePoints(time, np.hypot(*points.T), misfit, weight_share)

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write the model as an .npz file. `made_by` records where it came from."""
        arrays = {name: value for name, value in vars(self).items() if name != "features"}
        arrays["trained_clock"] = TRAINED_CLOCK_FORMAT
        save_model(path, arrays, self.features.tolist(), made_by)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote, in this release or an earlier one."""
        arrays = load_model(path)
        version = arrays.get("trained_clock")
        if version not in (1, TRAINED_CLOCK_FORMAT):
            raise InputError(
                f"{path} is not a clock from `circakit train`, of format {TRAINED_CLOCK_FORMAT} or "
                "earlier."
            )
        stored: dict[str, Any] = {}
        for field in fields(cls):
            key = "inputs" if field.name == "features" else field.name
            if key in arrays:
                stored[field.name] = arrays[key] if arrays[key].ndim else arrays[key].item()
            elif version != 1 or key not in FIELDS_SINCE_FORMAT_2:
                raise InputError(f"{path} is damaged: it has no {key!r}. Train the clock again.")
        clock = cls(**stored)
        if not clock._is_consistent():
            raise InputError(f"{path} is damaged: its parts do not agree. Train the clock again.")
        return clock

    def _is_consistent(self) -> bool:
        """Say whether the arrays have the features' length, and the settings are known ones."""
        n_features = np.size(self.features)
        return (
            {np.shape(part) for part in (self.centre, self.noise, self.lowest)} == {(n_features,)}
            and np.shape(self.waves) == np.shape(self.weights) == (n_features, 2)
            and np.shape(self.offset) == (2,)
            and self.scale in SCALES
            and self.zeros in ZEROS
        )

    def _to_logs(self, values: Array, scale: str) -> Array:
        """Put values of the given scale on that of the model's logs."""
        if scale == "as-is":
            return values
        if scale == "ct":
            return -values
        logs = np.log2(np.where(values > 0, values, np.nan))
        if len(self.features) >= FEWEST_FOR_FREE_LEVEL:
            # A median of ratios brings each sample to the training samples' depth, at which the
            # pseudocount and the lowest levels were set.
            empty = np.isnan(logs).all(axis=1, keepdims=True)
            logs -= np.nanmedian(np.where(empty, 0, logs - self.centre), axis=1, keepdims=True)
        return np.where(values <= 0, self.lowest, np.log2(np.exp2(logs) + self.step))

    def _remove_sample_levels(self, centred: Array) -> Array:
        """Subtract each sample's precision-weighted mean, and put 0 in the gaps."""
        if len(self.features) >= FEWEST_FOR_FREE_LEVEL:
            precision = ~np.isnan(centred) / self.noise**2
            total = np.maximum(precision.sum(axis=1, keepdims=True), 1e-300)
            centred = centred - np.nansum(centred * precision, axis=1, keepdims=True) / total
        return np.nan_to_num(centred)
