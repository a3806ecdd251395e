"""A series of any design, as a fixed set of named inputs for the MLP.

The bare factors, offsets and caps only bring each input to about unit size. Trained weights
depend on them, so an input whose formula changes must change its name too.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from circakit.rhythms.detect.estimator.bank import LOWEST_EXPONENT, MODEL_PRIOR, STRENGTHS, averaged
from circakit.rhythms.detect.estimator.bayes_factor import BayesFactor
from circakit.rhythms.detect.estimator.design import HARMONICS, SamplingDesign
from circakit.rhythms.detect.estimator.estimates import Estimates, estimate
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design

# Of a moderate and of a slow wander, either of which can pass for a rhythm.
AUTOCORRELATIONS = (0.5, 0.9)

Columns = dict[str, Array]


class Description(NamedTuple):
    columns: Columns
    estimates: Estimates

    @property
    def inputs(self) -> Array:
        return np.array(list(self.columns.values()), np.float32).T


@cache
def input_names() -> tuple[str, ...]:
    """Read off a made-up series, so that they cannot fall out of step with the columns."""
    times = np.linspace(0, 48, 13)
    return tuple(describe_series(np.sqrt(times)[None], SamplingDesign(times, CIRCADIAN)).columns)


def describe_series(values: Array, design: SamplingDesign) -> Description:
    level, sloped = BayesFactor(values, design, False), BayesFactor(values, design, True)
    tested, estimates = (sloped if design.drifts else level), estimate(level, sloped)
    count = level.present.sum(axis=1)
    ratios = {
        **{f"level.{name}": ratio for name, ratio in _bank_ratios(level).items()},
        **{f"sloped.{name}": ratio for name, ratio in _bank_ratios(sloped).items()},
        "log_bayes_factor": tested.log_bayes_factor,
        "drift_against_constant": (count - 2) * np.log(level.scale / sloped.scale),
        **_aperiodic_ratios(level),
    }
    columns = {
        **{name: np.arcsinh(ratio / 3, dtype=float) for name, ratio in ratios.items()},
        "log_period": np.log(estimates.period) * 5,
        "log_period_sd": np.log(estimates.period_sd + 1e-3) + 3,
        "log_peak_sd": np.log(estimates.peak_sd) + 3,
        **{name: np.arcsinh(2 * column) for name, column in estimates.shape.items()},
        **_about_design(level.present, design),
    }
    return Description(columns, estimates)


def _bank_ratios(factor: BayesFactor) -> Columns:
    """Log likelihood ratios of groups of the bank's models, against the null."""
    design, ratios = factor.design, {"null_outliers": factor.null_with_outliers - factor.plain.null}
    for group, rhythm, null in (
        ("plain", factor.plain.rhythm, factor.plain.null),
        ("plain_means", factor.plain.rhythm_of_means, factor.plain.null_of_means),
        ("robust", factor.robust.rhythm, factor.robust.null),
        ("robust_means", factor.robust.rhythm_of_means, factor.robust.null_of_means),
    ):
        top = rhythm.max(axis=2)
        by_period = np.exp(np.maximum(rhythm - top[:, :, None], LOWEST_EXPONENT))
        flat, central = (
            top + np.log(prior.astype(np.float32) @ by_period + 1e-30) - null
            for prior in (design.flat_prior, design.central_prior)
        )
        for i, j in np.ndindex(MODEL_PRIOR.shape):
            ratios[f"{group}.strength_{STRENGTHS[i]:g}.harmonics_{j + 1}"] = flat[i, j]
        ratios[f"{group}.central"] = averaged(central, MODEL_PRIOR)
    plain, robust = factor.rhythm
    return ratios | {"rhythm_outliers": robust - plain, "log_bayes_factor": factor.log_bayes_factor}


def _aperiodic_ratios(level: BayesFactor) -> Columns:
    """How the time points' means differ, and how well AR(1) explains them against white noise."""
    counts = level.design.by_time(level.present.astype(float))
    means, seen = level.design.by_time(level.values) / np.maximum(counts, 1), counts > 0
    n, k = counts.sum(axis=1), seen.sum(axis=1)
    between = (counts * means**2).sum(axis=1) + 1e-6
    log_f = np.log(between / (k - 1)) - np.log(
        (np.maximum(1 - between, 0) + 1e-6) / np.maximum(n - k, 1)
    )
    log_f = np.where(n > k, log_f, 0)
    ratios = {"anova_log_f": 3 * log_f, "anova_z": log_f * np.sqrt(k * (n - k) / n)}

    slots = np.arange(seen.shape[1])
    latest = np.maximum.accumulate(np.where(seen, slots, -1), axis=1)
    before = np.pad(latest[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    earlier = np.take_along_axis(means, np.maximum(before, 0), axis=1)

    def likelihood(autocorrelation: float) -> Array:
        carried = np.where(
            seen & (before >= 0), (autocorrelation**slots)[slots - np.maximum(before, 0)], 0
        )
        precision = seen / (1 - carried**2)
        y, one = means - carried * earlier, 1 - carried
        yy, y1, ones = ((precision * a * b).sum(axis=1) for a, b in ((y, y), (y, one), (one, one)))
        rss = np.maximum(yy - y1**2 / ones, 1e-6)
        return -(np.log1p(-(carried**2)).sum(axis=1) + np.log(ones) + (k - 1) * np.log(rss)) / 2

    white = likelihood(0)
    return ratios | {f"ar1_{each:g}": likelihood(each) - white for each in AUTOCORRELATIONS}


def _about_design(present: Array, design: SamplingDesign) -> Columns:
    counts = design.by_time(present.astype(float))
    n, k = counts.sum(axis=1), (counts > 0).sum(axis=1)
    # The products of two of the bank's harmonics reach twice the highest.
    sums = cosine_design(design.cycles, 1, 2 * HARMONICS) @ counts.T
    imbalances = np.hypot(sums[0::2], sums[1::2]) / n
    whole = {
        "log_span": np.log(np.clip(np.ptp(design.cycles), 0.5, 10)),
        "can_tell_drift": float(design.drifts),
        "log_period_range": min(3 * np.log(design.periods.longest / design.periods.shortest), 3),
    }
    return {
        "log_samples": np.log(np.minimum(n, 400)) - 3,
        "log_times": np.log(k) - 2.5,
        "log_replicates": np.log(n / k),
        **{f"imbalance_{order}": each for order, each in enumerate(imbalances, 1)},
        **{name: np.full(len(n), value) for name, value in whole.items()},
    }
