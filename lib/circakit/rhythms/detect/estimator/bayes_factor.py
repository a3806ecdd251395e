"""The Bayes factor of a rhythm against a constant, or against a straight line."""

from functools import cached_property

import numpy as np

from circakit.rhythms.detect.estimator.bank import (
    LEAST_RSS,
    MODEL_PRIOR,
    average_models,
    bank_likelihoods,
)
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.detect.estimator.outliers import downweight_outliers
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress

# A row whose residuals are a smaller share of it than this is an exact constant or line.
EXACT_FIT_SHARE = 1e-7
# Such a row gets this log Bayes factor, which is below that of any simulated null.
EXACT_FIT_LOG_BAYES_FACTOR = -100


class BayesFactor:
    """The evidence for a rhythm in each row of `values` (rows, samples), allowing for outliers.

    The null is a constant or, with `drift`, a straight line. Adding one of these to a row, or
    scaling the row, changes no likelihood here. Likelihoods and odds are logs, of shape (rows,).
    """

    def __init__(self, values: Array, design: SamplingDesign, drift: bool) -> None:
        self.design = design
        self.present = ~np.isnan(values)
        equal_weights = self.present.astype(float)
        cosinor_terms = cosine_design(design.sample_cycles, 1, intercept=True, drift=drift)
        null_terms = cosinor_terms[:-2]

        # Take each row's residuals from the null, and scale them to a sum of squares of 1.
        centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        null_fit = regress(centred, null_terms, weights=equal_weights, intercept=False)
        residuals = equal_weights * null_fit.residuals
        self.scale = np.sqrt((residuals**2).sum(axis=1))
        # Rounding error about an exact line must not be blown up into a signal.
        self.fits_null_exactly = self.scale <= EXACT_FIT_SHARE * np.sqrt((centred**2).sum(axis=1))
        self.scale[self.fits_null_exactly] = 1
        self.values = np.where(self.fits_null_exactly[:, None], 0, residuals / self.scale[:, None])

        # Run the bank twice: with every sample trusted, and with the cosinor's outliers discounted.
        self.robust_weights, self.outlier_log_odds = downweight_outliers(
            self.values, self.present, cosinor_terms
        )
        self.plain = bank_likelihoods(self.values, equal_weights, design, drift)
        self.robust = bank_likelihoods(self.values, self.robust_weights, design, drift)

        self.null_with_outliers = self._null_with_outliers(null_terms)
        self.null = np.logaddexp(self.plain.null, self.null_with_outliers)

    @cached_property
    def rhythm(self) -> tuple[Array, Array]:
        """The likelihood averaged over the bank: without outliers, and with them at their odds."""
        prior = MODEL_PRIOR[:, :, None] * self.design.prior
        plain = average_models(self.plain.rhythm, prior)
        robust = average_models(self.robust.rhythm, prior)
        return plain, robust + self.outlier_log_odds

    @property
    def log_bayes_factor(self) -> Array:
        """The log Bayes factor of any rhythm in the bank against the null."""
        log_ratio = np.logaddexp(*self.rhythm) - self.null
        return np.where(self.fits_null_exactly, EXACT_FIT_LOG_BAYES_FACTOR, log_ratio)

    def _null_with_outliers(self, null_terms: Array) -> Array:
        """Return the null's likelihood with its own outliers discounted, at their prior odds."""
        weights, log_odds = downweight_outliers(self.values, self.present, null_terms)
        fit = regress(self.values, null_terms, weights=weights, intercept=False)
        log_rss = np.log(np.maximum(fit.rss, LEAST_RSS))
        return log_odds - (fit.log_det + fit.df_residual * log_rss) / 2
