"""One condition's fitted cosines, and the quantities that are read from them."""

from math import tau
from typing import NamedTuple, Self

import numpy as np

from circakit.stats.arrays import Array
from circakit.stats.sandwich import ClusterInfluence

# The order of a fit's terms.
MESOR = 0  # The level at the middle of the condition's span of times.
WAVE = slice(1, 3)  # The cosine and the sine.
FREQUENCY = 3  # In radians an hour. Only a fit whose period is free has it.


class Quantity(NamedTuple):
    """A number read from each row's coefficients, such as its mesor or its amplitude."""

    value: Array  # (rows,)
    gradient: Array  # (rows, terms) In the first terms, to give its error by the delta method.


class CosinorFit(NamedTuple):
    """A mesor and a wave for each row of one condition, with their errors.

    Without subjects, the tests take the errors from `covariance` and `shared_errors`. With
    subjects, they take them from `influence`.
    """

    coefficients: Array  # (rows, terms)
    covariance: Array  # (rows, terms, terms) From the condition's own residual noise.
    # (rows, terms, sources) Errors that the conditions share, from fitting latent factors to them
    # all. With S for this array, the coefficients of conditions a and b covary by S_a S_b'.
    shared_errors: Array
    noise_variance: Array  # (rows,) Moderated.
    df: Array  # (rows,) Those of `noise_variance`, with the prior's.
    slope: Array  # (rows,) The drift in an hour, or 0 if the times span less than a cycle.
    influence: ClusterInfluence | None  # Each subject's, on the coefficients.

    @property
    def wave(self) -> Array:
        """The coefficients of the cosine and the sine, (rows, 2)."""
        return self.coefficients[:, WAVE]

    @property
    def wave_covariance(self) -> Array:
        """The covariance of `wave`, (rows, 2, 2)."""
        return self.covariance[:, WAVE, WAVE]

    @property
    def amplitude(self) -> Array:
        """Half the swing from trough to peak, (rows,)."""
        return np.hypot(*self.wave.T)

    @property
    def angle(self) -> Array:
        """The time of the peak in radians, from -pi to pi, (rows,)."""
        cosine, sine = self.wave.T
        return np.arctan2(sine, cosine)

    @property
    def n_sources(self) -> int:
        """The number of sources in `shared_errors`."""
        return self.shared_errors.shape[2]

    def coefficient(self, term: int) -> Quantity:
        """Give one term's coefficient, such as `MESOR`'s."""
        gradient = np.zeros((len(self.df), term + 1))
        gradient[:, term] = 1
        return Quantity(self.coefficients[:, term], gradient)

    def component(self, angle: Array) -> Quantity:
        """Project each row's wave on the direction `angle` (rows,)."""
        gradient = np.column_stack([np.zeros(len(angle)), np.cos(angle), np.sin(angle)])
        return Quantity((gradient * self.coefficients[:, : WAVE.stop]).sum(axis=1), gradient)

    def radial(self) -> Quantity:
        """Give the component along the wave itself, which is the amplitude."""
        return self.component(self.angle)

    def tangential(self) -> Quantity:
        """Give the component across the wave. It is 0, and its error is what moves the peak."""
        return self.component(self.angle + tau / 4)

    def variance(self, quantity: Quantity) -> Array:
        """Give a quantity's variance, (rows,), from `covariance` alone."""
        gradient = quantity.gradient
        n_terms = gradient.shape[1]
        return np.einsum("ri,rij,rj->r", gradient, self.covariance[:, :n_terms, :n_terms], gradient)

    def shared_error(self, quantity: Quantity) -> Array:
        """Give a quantity's error from each shared source, (rows, sources)."""
        n_terms = quantity.gradient.shape[1]
        return np.einsum("rt,rts->rs", quantity.gradient, self.shared_errors[:, :n_terms])

    def rows(self, chosen: Array) -> Self:
        """Keep only these rows, given as positions or as a mask."""
        influence = None
        if self.influence is not None:
            influence = ClusterInfluence(*(array[chosen] for array in self.influence))
        return type(self)._make([*(array[chosen] for array in self[:-1]), influence])

    def pad_sources(self, n_sources: int, start: int = 0) -> Self:
        """Widen `shared_errors` with zeros to `n_sources`, keeping its sources from `start` on."""
        padding = [(0, 0), (0, 0), (start, n_sources - start - self.n_sources)]
        return self._replace(shared_errors=np.pad(self.shared_errors, padding))

    def replace_rows(self, chosen: Array, other: Self) -> Self:
        """Put `other`'s rows in place of the chosen ones, without any terms that this fit lacks."""

        def merge(old: Array, new: Array) -> Array:
            terms_kept = (slice(size) for size in old.shape[1:])
            merged = old.copy()
            merged[chosen] = new[:, *terms_kept]
            return merged

        influence = None
        if self.influence is not None and other.influence is not None:
            influence = ClusterInfluence(*map(merge, self.influence, other.influence))
        n_sources = max(self.n_sources, other.n_sources)
        old_arrays = self.pad_sources(n_sources)[:-1]
        new_arrays = other.pad_sources(n_sources)[:-1]
        return type(self)._make([*map(merge, old_arrays, new_arrays), influence])
