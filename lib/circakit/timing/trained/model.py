"""A clock fitted to a user's own samples: how it predicts a time, and the file that holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from circakit.errors import InputError
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.stats.circular import from_circle, to_circle
from circakit.timing.stamps import UNINFORMED_MARGIN_H, WIDEST_MARGIN_H, TimeEstimates
from circakit.timing.trained.ridge import FEWEST_FOR_FREE_LEVEL
from circakit.weights.files import load_model, save_model

# Users keep these files: raise this, and go on reading the old ones, if a field changes.
TRAINED_CLOCK_FORMAT = 1
# A prediction near the centre of the face is less sure, but one at the centre is not infinitely so.
SHORTEST_RADIUS = 0.25
# Unlogged values, read as logs, have a misfit of at least this many times the limit.
UNLOGGED_MISFIT_FACTOR = 10
# A sample needs the features that carry this share of the weights.
LEAST_WEIGHT_SHARE = 0.5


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

    def predict(self, values: Array, scale: str) -> TimeEstimates:
        """Predict the time of each row of `values`, which is (samples, features) as measured.

        The time is NaN for a sample that lacks too many of the features.
        """
        if scale == "auto":
            points = self._locate_on_likelier_scale(values)
        else:
            points = self.locate(self._to_logs(values, scale))
        margin = self.widening / np.maximum(points.radius, SHORTEST_RADIUS)
        reliable = (margin < WIDEST_MARGIN_H) & (points.misfit <= self.worst_misfit)
        time = np.where(points.weight_share >= LEAST_WEIGHT_SHARE, points.time, np.nan)
        return TimeEstimates(time, reliable, np.where(reliable, margin, UNINFORMED_MARGIN_H))

    def locate(self, logs: Array) -> FacePoints:
        """Place `logs` (samples, features) on the face. A gap counts as the feature's mean."""
        measured = ~np.isnan(logs)
        centred = logs - self.centre
        points = self._remove_sample_levels(centred) @ self.weights + self.offset
        time = from_circle(points)

        expected = (to_circle(time) - self.offset) @ self.waves.T
        residuals = self._remove_sample_levels(centred - expected) / self.noise
        misfit = (residuals**2).sum(axis=1) / np.maximum(measured.sum(axis=1), 1)
        # A feature matters by the size of its weight, times how much it varies.
        importance = np.hypot(*self.weights.T) * np.hypot(self.noise, np.hypot(*self.waves.T))
        weight_share = measured @ importance / importance.sum()
        return FacePoints(time, np.hypot(*points.T), misfit, weight_share)

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write the model as an .npz file. `made_by` records where it came from."""
        arrays = {name: value for name, value in vars(self).items() if name != "features"}
        arrays["trained_clock"] = TRAINED_CLOCK_FORMAT
        save_model(path, arrays, self.features.tolist(), made_by)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file that `save` wrote."""
        arrays = load_model(path)
        if arrays.get("trained_clock") != TRAINED_CLOCK_FORMAT:
            raise InputError(
                f"{path} is not a clock of format {TRAINED_CLOCK_FORMAT} from `circakit train`."
            )
        stored: dict[str, Any] = {}
        for field in fields(cls):
            array = arrays["inputs" if field.name == "features" else field.name]
            stored[field.name] = array if array.ndim else array.item()
        return cls(**stored)

    def _locate_on_likelier_scale(self, values: Array) -> FacePoints:
        """Read each sample on the training values' scale, unless only the other scale fits it."""
        points = self.locate(self._to_logs(values, self.scale))
        if self.scale == "ct":
            return points
        if self.scale == "as-is":
            # Taking logs of logs flattens any sample, which can then fit by accident.
            other_scale, limit = "log2", self.worst_misfit * UNLOGGED_MISFIT_FACTOR
        else:
            other_scale, limit = "as-is", self.worst_misfit
        other = self.locate(self._to_logs(values, other_scale))
        only_other_fits = (points.misfit > limit) & (other.misfit < self.worst_misfit)
        return FacePoints(*np.where(only_other_fits, other, points))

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
