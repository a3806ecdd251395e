"""The evidence for a rhythm against a constant, or against a straight drift."""

from functools import cached_property

import numpy as np

from circakit.rhythms.universal.bank import MODEL_PRIOR, averaged, evidence
from circakit.rhythms.universal.design import Design
from circakit.rhythms.universal.outliers import discount, weighted_fit
from circakit.stats.arrays import Array


class Weighing:
    """Adding a constant to a row, or with `drift` a line, or scaling it, changes nothing here."""

    def __init__(self, values: Array, design: Design, drift: bool) -> None:
        self.design, self.present = design, ~np.isnan(values)
        t, plain = design.sample_cycles, self.present.astype(float)
        background = np.array([np.ones_like(t), t])[: 1 + drift]
        centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        residuals = weighted_fit(centred, plain, background).residuals
        # Rounding error about an exact line must not be blown up into a signal.
        self.size = np.sqrt((residuals**2).sum(axis=1))
        self.featureless = self.size <= 1e-7 * np.sqrt((centred**2).sum(axis=1))
        self.size[self.featureless] = 1
        self.values = np.where(self.featureless[:, None], 0, residuals / self.size[:, None])

        wave = np.vstack([background, np.cos(2 * np.pi * t), np.sin(2 * np.pi * t)])
        self.weights, self.outlier_odds = discount(self.values, self.present, wave)
        self.plain = evidence(self.values, plain, design, drift)
        self.robust = evidence(self.values, self.weights, design, drift)

        weights, odds = discount(self.values, self.present, background)
        fit, freedom = weighted_fit(self.values, weights, background), plain.sum(axis=1) - 1 - drift
        squares = np.maximum((weights * fit.residuals**2).sum(axis=1), 1e-6)
        self.null_with_outliers = odds - (fit.log_size + freedom * np.log(squares)) / 2
        self.null = np.logaddexp(self.plain.null, self.null_with_outliers)

    @cached_property
    def rhythm(self) -> tuple[Array, Array]:
        """The evidence for any rhythm in the bank, without outliers and with them."""
        prior = MODEL_PRIOR[:, :, None] * self.design.prior
        plain, robust = (averaged(each.rhythm, prior) for each in (self.plain, self.robust))
        return plain, robust + self.outlier_odds

    @property
    def centrality(self) -> Array:
        """The log likelihood ratio of a period at the middle of the range, against any in it."""
        both = np.array([self.plain.rhythm, self.robust.rhythm + self.outlier_odds])
        central, flat = (
            averaged(both, np.array([MODEL_PRIOR[:, :, None] * prior] * 2))
            for prior in (self.design.central_prior, self.design.flat_prior)
        )
        return central - flat

    @property
    def log_bayes_factor(self) -> Array:
        return np.where(self.featureless, -100, np.logaddexp(*self.rhythm) - self.null)
