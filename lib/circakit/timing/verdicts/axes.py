"""What the fits of a group's clock share: their coordinates, and the form of their answer.

Each fit describes a group as its tissue's usual rhythm, moved by a shift and scaled by a strength.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from circakit.stats.arrays import Array, row_means
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.timing.shipped.mixture import CLOCK_HARMONICS, FREE_LEVEL_VARIANCE
from circakit.timing.shipped.model import ClockModel

# The quantile at the top of a 90% interval.
UPPER_QUANTILE = 0.95
# A gene is used if each group has it in this share of its samples.
LEAST_MEASURED_SHARE = 0.75
# These are enough to tell a group's tissue.
SAMPLES_FOR_TISSUE = 12
# The model's noise includes the misfit of its rhythm. This share of it counts as one more sample.
PRIOR_NOISE_SHARE = 0.3


class ShiftAndStrength(NamedTuple):
    """A group's clock against another, with 90% intervals. The fields are columns of the output.

    A positive shift is a clock that is ahead. A strength of 1 is a rhythm of the same size.
    """

    shift_h: float = np.nan
    shift_low_h: float = np.nan
    shift_high_h: float = np.nan
    strength: float = np.nan
    strength_low: float = np.nan
    strength_high: float = np.nan


class ClockAxes(NamedTuple):
    """A tissue's rhythm, in whitened coordinates: those in which the model's noise is white."""

    tissue: str
    genes: Array  # Whether each gene of the panel is used.
    whitening: Array  # (used genes, used genes)
    rhythm: Array  # (terms, used genes), whitened.

    @classmethod
    def for_groups(
        cls, model: ClockModel, groups: Sequence[Array], tissue: str | None
    ) -> Self | None:
        """Build the axes of the first group's likeliest tissue, on the genes that all groups have.

        Each group is (samples, genes). Returns None if they share too few genes.
        """
        shares = np.array([(~np.isnan(profiles)).mean(axis=0) for profiles in groups])
        genes = model.alone.genes & (shares >= LEAST_MEASURED_SHARE).all(axis=0)
        if genes.sum() < model.fewest_genes:
            return None
        # Sorted by their levels, the same samples are taken whatever the table's order.
        first = groups[0][np.lexsort(groups[0].T[genes][::-1])]
        evenly_spaced = np.unique(np.linspace(0, len(first) - 1, SAMPLES_FOR_TISSUE).astype(int))
        tissue, rhythm = model.detailed_mixture(tissue).likeliest_context(first[evenly_spaced])
        covariance = model.cohort.covariances[0][np.ix_(genes, genes)] + FREE_LEVEL_VARIANCE
        whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
        return cls(tissue, genes, whitening, rhythm[:, genes] @ whitening)

    def whiten(self, profiles: Array) -> Array:
        """Put `profiles` in these coordinates. A gap is filled from its gene's mean."""
        levels = profiles[:, self.genes]
        gene_means = np.nanmean(levels, axis=0)
        filled = np.where(np.isnan(levels), gene_means + row_means(levels - gene_means), levels)
        return (filled - row_means(filled)) @ self.whitening

    def cycle_plane(self) -> Array:
        """Return an orthonormal basis (used genes, 2) of the plane of the first harmonic."""
        return np.linalg.qr(self.rhythm[:2].T)[0]

    def rhythm_at(self, times: Array) -> Array:
        """Return the whitened rhythm at `times` of any shape, with genes along a new last axis."""
        return harmonic_terms(times) @ self.rhythm


def harmonic_terms(times: Array) -> Array:
    """Return each harmonic's cosine and sine at `times` of any shape, along a new last axis."""
    return cosine_design(times.ravel(), DAY_H, CLOCK_HARMONICS).T.reshape(*times.shape, -1)


def moderate_covariance(residuals: Array, df: int) -> Array:
    """Estimate the covariance of whitened residuals (samples, axes), shrunk towards the model's.

    The prior has one degree of freedom, which keeps the estimate usable with few residuals or none.
    """
    prior = PRIOR_NOISE_SHARE * np.eye(residuals.shape[1])
    return (residuals.T @ residuals + prior) / (df + 1)
