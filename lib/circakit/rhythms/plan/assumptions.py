"""The features that `plan` simulates: as the user states, as a pilot shows, or by default."""

from typing import NamedTuple, Self

import numpy as np

from circakit.rhythms.plan.pilot import Pilot
from circakit.stats.arrays import Array

DEFAULT_AMPLITUDE = 0.5
DEFAULT_NOISE_SD = 0.25
DEFAULT_RHYTHMIC_SHARE = 0.2
DEFAULT_FEATURES = 15_000


class SimulatedFeatures(NamedTuple):
    """The truth about each simulated feature, on the scale analysed."""

    amplitude: Array  # (rows,) 0 is no rhythm.
    noise: Array  # (rows,) The standard deviation of a replicate.

    @property
    def description(self) -> str:
        """A sentence on what the features are like, for the user."""
        amplitudes = self.amplitude[self.amplitude > 0]
        share = len(amplitudes) / len(self.amplitude)
        median_amplitude = np.median(amplitudes) if amplitudes.size else 0
        return (
            f"Assumed: {share:.0%} of the features are rhythmic, with a median amplitude of "
            f"{median_amplitude:.2g}; the median noise is {np.median(self.noise):.2g}."
        )

    def split(self, n_tables: int) -> list[Self]:
        """Divide the features evenly among several tables."""
        parts = zip(np.split(self.amplitude, n_tables), np.split(self.noise, n_tables), strict=True)
        return [type(self)(amplitude, noise) for amplitude, noise in parts]


class Assumptions(NamedTuple):
    """The user's options of the same names. None leaves one to the pilot, or to its default."""

    pilot: Pilot | None = None
    amplitude: float | None = None
    noise: float | None = None
    rhythmic: float | None = None
    features: int | None = None

    @property
    def n_features(self) -> int:
        """The number of rows in the table that is planned."""
        if self.features is not None:
            return self.features
        return DEFAULT_FEATURES if self.pilot is None else self.pilot.n_rows

    def draw_features(self, count: int, rng: np.random.Generator) -> SimulatedFeatures:
        """Draw `count` features. Stating either `amplitude` or `rhythmic` replaces both."""
        if self.pilot is None:
            amplitude, noise = self._stated_amplitudes(count, rng), np.full(count, DEFAULT_NOISE_SD)
        else:
            amplitude, noise = self.pilot.draw_amplitudes_and_noise(count, rng)
            if self.amplitude is not None or self.rhythmic is not None:
                amplitude = self._stated_amplitudes(count, rng)
        if self.noise is not None:
            noise = np.full(count, self.noise)
        return SimulatedFeatures(amplitude, noise)

    def _stated_amplitudes(self, count: int, rng: np.random.Generator) -> Array:
        """Give one amplitude to a random share of the features, and 0 to the rest."""
        amplitude = DEFAULT_AMPLITUDE if self.amplitude is None else self.amplitude
        share = DEFAULT_RHYTHMIC_SHARE if self.rhythmic is None else self.rhythmic
        return np.where(rng.permutation(count) < share * count, amplitude, 0)
