"""Turn rows of any sampling design into a fixed set of named inputs for the MLP.

The bare factors, offsets and caps only bring each input to about unit size. Trained weights
depend on them, so an input whose formula changes must change its name too.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from circakit.rhythms.detect.estimator.bank import (
    LOWEST_EXPONENT,
    MODEL_PRIOR,
    RHYTHM_STRENGTHS,
    average_models,
)
from circakit.rhythms.detect.estimator.bayes_factor import BayesFactor
from circakit.rhythms.detect.estimator.design import BANK_HARMONICS, SamplingDesign
from circakit.rhythms.detect.estimator.estimates import InitialEstimates, initial_estimates
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design

# Of a moderate and of a slow wander, either of which can pass for a rhythm.
AR1_AUTOCORRELATIONS = (0.5, 0.9)

# Arrays of shape (rows,), by name.
NamedInputs = dict[str, Array]


class SeriesDescription(NamedTuple):
    """The MLP's inputs for some rows, and the initial estimates that its outputs correct."""

    named_inputs: NamedInputs
    estimates: InitialEstimates

    @property
    def inputs(self) -> Array:
        """The inputs as the MLP takes them: (rows, inputs)."""
        return np.array(list(self.named_inputs.values()), np.float32).T


@cache
def input_names() -> tuple[str, ...]:
    """Return the inputs' names in order, from a made-up series, so that they stay in step."""
    times = np.linspace(0, 48, 13)
    description = describe_series(np.sqrt(times)[None], SamplingDesign(times, CIRCADIAN))
    return tuple(description.named_inputs)


def describe_series(values: Array, design: SamplingDesign) -> SeriesDescription:
    """Compute the MLP's inputs and the initial estimates for `values` (rows, samples)."""
    level = BayesFactor(values, design, drift=False)
    sloped = BayesFactor(values, design, drift=True)
    estimates = initial_estimates(level, sloped)
    n_values = level.present.sum(axis=1)
    log_ratios = {
        **{f"level.{name}": ratio for name, ratio in _bank_log_ratios(level).items()},
        **{f"sloped.{name}": ratio for name, ratio in _bank_log_ratios(sloped).items()},
        "log_bayes_factor": (sloped if design.can_tell_drift else level).log_bayes_factor,
        "drift_against_constant": (n_values - 2) * np.log(level.scale / sloped.scale),
        **_anova_inputs(level),
        **_ar1_log_ratios(level),
    }
    named_inputs = {
        **{name: np.arcsinh(ratio / 3, dtype=float) for name, ratio in log_ratios.items()},
        "log_period": np.log(estimates.period) * 5,
        "log_period_sd": np.log(estimates.period_sd + 1e-3) + 3,
        "log_peak_sd": np.log(estimates.peak_sd) + 3,
        **{name: np.arcsinh(2 * column) for name, column in estimates.shape.items()},
        **_design_inputs(level.present, design),
    }
    return SeriesDescription(named_inputs, estimates)


def _bank_log_ratios(factor: BayesFactor) -> NamedInputs:
    """Return the log likelihood ratio of each group of the bank's models against its null."""
    ratios = {"null_outliers": factor.null_with_outliers - factor.plain.null}
    for group, rhythm, null in (
        ("plain", factor.plain.rhythm, factor.plain.null),
        ("plain_means", factor.plain.rhythm_of_means, factor.plain.null_of_means),
        ("robust", factor.robust.rhythm, factor.robust.null),
        ("robust_means", factor.robust.rhythm_of_means, factor.robust.null_of_means),
    ):
        flat, central = _average_frequencies(rhythm, factor.design)
        for strength, harmonic in np.ndindex(MODEL_PRIOR.shape):
            name = f"{group}.strength_{RHYTHM_STRENGTHS[strength]:g}.harmonics_{harmonic + 1}"
            ratios[name] = flat[strength, harmonic] - null
        ratios[f"{group}.central"] = average_models(central - null, MODEL_PRIOR)
    without_outliers, with_outliers = factor.rhythm
    ratios["rhythm_outliers"] = with_outliers - without_outliers
    ratios["log_bayes_factor"] = factor.log_bayes_factor
    return ratios


def _average_frequencies(log_likelihoods: Array, design: SamplingDesign) -> tuple[Array, Array]:
    """Average the bank over its frequencies, under the flat prior and under the central one.

    Each result holds log likelihoods, of shape (strengths, harmonics, rows).
    """
    largest = log_likelihoods.max(axis=2)
    relative = np.exp(np.maximum(log_likelihoods - largest[:, :, None], LOWEST_EXPONENT))
    flat = largest + np.log(design.flat_prior.astype(np.float32) @ relative + 1e-30)
    central = largest + np.log(design.central_prior.astype(np.float32) @ relative + 1e-30)
    return flat, central


def _time_point_means(level: BayesFactor) -> tuple[Array, Array]:
    """Return the mean (0 if there is none) and the number of values at each time: (rows, times)."""
    replicates = level.design.sum_replicates(level.present.astype(float))
    return level.design.sum_replicates(level.values) / np.maximum(replicates, 1), replicates


def _anova_inputs(level: BayesFactor) -> NamedInputs:
    """Measure how far the time points differ, by one-way ANOVA. It is 0 without replicates."""
    means, replicates = _time_point_means(level)
    n_values = replicates.sum(axis=1)
    n_times = (replicates > 0).sum(axis=1)
    df_within = n_values - n_times
    ss_between = (replicates * means**2).sum(axis=1) + 1e-6
    ss_within = np.maximum(1 - ss_between, 0) + 1e-6  # The total is 1.
    log_f = np.log(ss_between / (n_times - 1)) - np.log(ss_within / np.maximum(df_within, 1))
    log_f = np.where(df_within > 0, log_f, 0)
    return {"anova_log_f": 3 * log_f, "anova_z": log_f * np.sqrt(n_times * df_within / n_values)}


def _ar1_log_ratios(level: BayesFactor) -> NamedInputs:
    """Return log likelihood ratios of AR(1) against white noise, for the time points' means."""
    means, replicates = _time_point_means(level)
    present = replicates > 0
    n_times = present.sum(axis=1)
    # Each time point is predicted from the last one before it that has a value.
    index = np.arange(present.shape[1])
    latest = np.maximum.accumulate(np.where(present, index, -1), axis=1)
    previous = np.pad(latest[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    has_previous = present & (previous >= 0)
    previous = np.maximum(previous, 0)
    previous_means = np.take_along_axis(means, previous, axis=1)

    def restricted_log_likelihood(autocorrelation: float) -> Array:
        correlation = np.where(has_previous, (autocorrelation**index)[index - previous], 0)
        precision = present / (1 - correlation**2)
        # Generalised least squares of the means (y) on a level (x), by their innovations.
        y = means - correlation * previous_means
        x = 1 - correlation
        yy = (precision * y * y).sum(axis=1)
        xy = (precision * y * x).sum(axis=1)
        xx = (precision * x * x).sum(axis=1)
        rss = np.maximum(yy - xy**2 / xx, 1e-6)
        log_det = np.log1p(-(correlation**2)).sum(axis=1) + np.log(xx)
        return -(log_det + (n_times - 1) * np.log(rss)) / 2

    white = restricted_log_likelihood(0)
    return {
        f"ar1_{autocorrelation:g}": restricted_log_likelihood(autocorrelation) - white
        for autocorrelation in AR1_AUTOCORRELATIONS
    }


def _design_inputs(present: Array, design: SamplingDesign) -> NamedInputs:
    """Describe when each row was measured: how often, how evenly round the cycle, and how long."""
    replicates = design.sum_replicates(present.astype(float))
    n_values = replicates.sum(axis=1)
    n_times = (replicates > 0).sum(axis=1)
    # An imbalance is the mean resultant length of the times, at one harmonic: 0 if they are even.
    # The products of two of the bank's harmonics reach twice the highest.
    sums = cosine_design(design.cycles, 1, harmonics=2 * BANK_HARMONICS) @ replicates.T
    imbalances = np.hypot(sums[0::2], sums[1::2]) / n_values
    same_for_all_rows = {
        "log_span": np.log(np.clip(np.ptp(design.cycles), 0.5, 10)),
        "can_tell_drift": float(design.can_tell_drift),
        "log_period_range": min(3 * np.log(design.periods.longest / design.periods.shortest), 3),
    }
    return {
        "log_samples": np.log(np.minimum(n_values, 400)) - 3,
        "log_times": np.log(n_times) - 2.5,
        "log_replicates": np.log(n_values / n_times),
        **{f"imbalance_{order}": imbalance for order, imbalance in enumerate(imbalances, 1)},
        **{name: np.full(len(present), value) for name, value in same_for_all_rows.items()},
    }
