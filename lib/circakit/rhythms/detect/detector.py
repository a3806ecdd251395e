"""The default method of `detect`, as a list of steps.

The p-value comes from a linear model alone. A neural network gives the period, the peak and the
amplitude, and has a share in the score that ranks the rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from circakit.files import PathLike
from circakit.rhythms.detect.estimator.features import input_names
from circakit.rhythms.detect.estimator.network import RhythmEstimator
from circakit.rhythms.detect.out_of_range import OutOfRangeFit, fit_out_of_range, none_out_of_range
from circakit.rhythms.detect.score import ranking_score
from circakit.rhythms.detect.significance import Significance, rhythm_p_values, typical_period
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.noise import NoiseModel, NoiseSummary, fit_noise_model
from circakit.rhythms.model.nuisance import no_nuisance, nuisance_models, usual_shapes
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.model.shared_noise import candidate_correlations
from circakit.rhythms.model.terms import (
    NO_SAMPLE_TERMS,
    SampleTerms,
    independent_noise_model,
    shrink_outliers_from_cosinor,
)
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.mlp import MLP
from circakit.weights.files import SHIPPED_FOLDER, load_model, save_model

# A 90% interval for a peak that could be anywhere reaches this far each way, in cycles.
WIDEST_MARGIN = 0.45


class RhythmTest(NamedTuple):
    """The outcome of testing every row of one condition."""

    significance: Significance
    out_of_range: OutOfRangeFit
    noise: NoiseModel
    n_tested: Array  # (rows,) The values that were tested: gross outliers count as missing.


def run_rhythm_test(
    values: Array,
    times: Array,
    periods: PeriodRange,
    sample_terms: SampleTerms,
    settings: ModelSettings = FULL_MODEL,
) -> RhythmTest:
    """Test each row of `values` (rows, samples) against no rhythm with a period in the range."""
    level = np.nanmean(values, axis=1)
    # 1. Pull gross outliers back towards each row's cosine.
    if settings.shrink_outliers:
        values = shrink_outliers_from_cosinor(values, times, periods, sample_terms)
    # 2. Start from a linear model of a level and the covariates, and list what else a row may do.
    model = independent_noise_model(values, sample_terms)
    nuisance = (
        nuisance_models(times, periods) if settings.nuisance_terms else no_nuisance(len(times))
    )
    # 3. Learn the noise from all the rows together.
    period = typical_period(model, times, periods) if settings.free_period else periods.cycle
    cosine = cosine_design(times, period)
    one_series = np.zeros(len(times), dtype=int)
    candidates = candidate_correlations(times, periods, one_series, sample_terms.subjects)
    shapes = usual_shapes(times, periods, len(model.fixed))
    noise = fit_noise_model(model, level, cosine, shapes, nuisance, candidates, settings)
    # 4. In that noise, test a cosine against the other things that a row may do.
    significance = rhythm_p_values(noise, nuisance, times, periods, settings)
    # 5. Raise the p-value of a row whose rhythm really has a period outside the range.
    out_of_range = none_out_of_range(significance.p_value)
    if settings.out_of_range:
        out_of_range = fit_out_of_range(model, times, periods, significance.p_value)
    significance = significance._replace(p_value=out_of_range.p_value)
    return RhythmTest(significance, out_of_range, noise, (model.weights > 0).sum(axis=1))


@dataclass(frozen=True)
class RhythmDetector:
    """The default `Detector`: `run_rhythm_test`, with estimates from a trained network."""

    estimator: RhythmEstimator

    def __call__(self, values: Array, times: Array, periods: PeriodRange) -> Fits:
        """Test and describe each row, with no covariates or weights, as any `Detector` does."""
        return self.fit(values, times, periods)[0]

    def fit(
        self,
        values: Array,
        times: Array,
        periods: PeriodRange,
        sample_terms: SampleTerms = NO_SAMPLE_TERMS,
        settings: ModelSettings = FULL_MODEL,
    ) -> tuple[Fits, NoiseSummary]:
        """Test and describe each row of `values` (rows, samples), as `prepare` has left them."""
        test = run_rhythm_test(values, times, periods, sample_terms, settings)
        noise = test.noise.summary
        estimate = self.estimator.estimate(values, times, periods)

        # The network does not know that the covariates took degrees of freedom.
        df = test.n_tested - 2
        margin = estimate.peak_margin * np.sqrt(df / np.maximum(df - sample_terms.n_covariates, 1))
        # It knows no periods outside the range either, so those rows keep their own fit.
        outside = ~np.isnan(test.out_of_range.period)
        score = -np.log(test.significance.p_value)
        if settings.network_score:
            score = ranking_score(test.significance, noise.prior_df, estimate.log_odds)
        fits = Fits(
            score=score,
            p_value=test.significance.p_value,
            period=np.where(outside, test.out_of_range.period, estimate.period),
            peak=np.where(outside, test.out_of_range.peak, estimate.peak),
            amplitude=np.where(outside, test.out_of_range.amplitude, estimate.amplitude),
            peak_margin=np.minimum(
                np.where(outside, np.inf, margin), WIDEST_MARGIN * periods.cycle
            ),
        )
        return fits, noise

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write the network's weights, with a record of what made them."""
        save_model(path, self.estimator.mlp.to_arrays("detector"), input_names(), made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED_FOLDER / "detector.npz") -> Self:
        """Read a detector whose network was saved at `path`; by default, the shipped one."""
        return cls(RhythmEstimator(MLP.from_arrays(load_model(path, input_names()), "detector")))
