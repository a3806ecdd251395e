"""The evidence for a rhythm against a constant, or against a straight drift."""

from functools import cached_property

import numpy as np

from circakit.rhythms.detect.estimator.bank import LEAST_RSS, MODEL_PRIOR, averaged, evidence
from circakit.rhythms.detect.estimator.design import SamplingDesign
from circakit.rhythms.detect.estimator.outliers import discount
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress

# A row whose residuals are a smaller share of it than this is an exact constant or line...
ROUNDING_SHARE = 1e-7
# ...and gets a log Bayes factor below that of any simulated null, so a p-value of 1.
FEATURELESS = -100


class BayesFactor:
    """Adding a constant to a row, or with `drift` a line, or scaling it, changes nothing here."""

    def __init__(self, values: Array, design: SamplingDesign, drift: bool) -> None:
        self.design, self.present = design, ~np.isnan(values)
        wave = cosine_design(design.sample_cycles, 1, intercept=True, drift=drift)
        background, plain = wave[:-2], self.present.astype(float)
        centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        residuals = plain * regress(centred, background, weights=plain, intercept=False).residuals
        # Rounding error about an exact line must not be blown up into a signal.
        self.scale = np.sqrt((residuals**2).sum(axis=1))
        self.featureless = self.scale <= ROUNDING_SHARE * np.sqrt((centred**2).sum(axis=1))
        self.scale[self.featureless] = 1
        self.values = np.where(self.featureless[:, None], 0, residuals / self.scale[:, None])

        self.weights, self.outlier_odds = discount(self.values, self.present, wave)
        self.plain = evidence(self.values, plain, design, drift)
        self.robust = evidence(self.values, self.weights, design, drift)

        weights, odds = discount(self.values, self.present, background)
        fit = regress(self.values, background, weights=weights, intercept=False)
        log_rss = np.log(np.maximum(fit.rss, LEAST_RSS))
        self.null_with_outliers = odds - (fit.log_det + fit.df_residual * log_rss) / 2
        self.null = np.logaddexp(self.plain.null, self.null_with_outliers)

    @cached_property
    def rhythm(self) -> tuple[Array, Array]:
        """The evidence for any rhythm in the bank, without outliers and with them."""
        prior = MODEL_PRIOR[:, :, None] * self.design.prior
        plain, robust = (averaged(each.rhythm, prior) for each in (self.plain, self.robust))
        return plain, robust + self.outlier_odds

    @property
    def log_bayes_factor(self) -> Array:
        return np.where(self.featureless, FEATURELESS, np.logaddexp(*self.rhythm) - self.null)
