"""The studies that `plan` simulates: from stated effects, or from those that a pilot shows."""

from dataclasses import dataclass
from math import tau
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.results import Result
from circakit.rhythms.compare.hypotheses import pooled
from circakit.rhythms.compare.waves import CosinorFit
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.mixtures import component_posteriors

# A third of the changes each: the rhythm is lost, doubled, or moved by 4 h.
CHANGES = np.array([0, 2, np.exp(1j * tau * 4 / DAY_H)])
CHANGED_SHARE = 0.3
# Amplitudes that a pilot's rows may have, as multiples of their noise. Fainter is no rhythm.
RATIOS = np.append(0, np.geomspace(0.5, 32, 19))
ROUNDS = 300
ENOUGH_POWER = 0.8


class Features(NamedTuple):
    """An amplitude of 0 is no rhythm."""

    amplitude: Array
    noise: Array


class Trial(NamedTuple):
    """Waves are cosine + i sine."""

    table: pd.DataFrame
    sheet: pd.DataFrame
    waves: Array  # Conditions by rows.


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """What `planning` gives."""

    results: pd.DataFrame
    sought: str  # Rhythms or changes.
    fdr: float
    assumed: list[str]

    @property
    def headline(self) -> str:
        enough = self.results[self.results.power >= ENOUGH_POWER]
        row = enough.iloc[0] if len(enough) else self.results.iloc[-1]
        return (
            f"{row.replicates:.0f} at each time ({row.samples:.0f} samples) would find "
            f"{row.power:.0%} of the {self.sought} at q < {self.fdr:g}"
            + ("." if len(enough) else f"; no design tried reaches {ENOUGH_POWER:.0%}.")
        )

    @property
    def details(self) -> list[str]:
        return self.assumed


def pilot_features(
    wave: CosinorFit, samples: int, count: int, rng: np.random.Generator
) -> Features:
    """Draws from the posterior, under the distribution of amplitudes that best explains the pilot.

    The fitted amplitudes themselves would promise too much: noise adds to every one.
    """
    from scipy.stats import ncf  # Slow to load, and only a pilot needs it.

    rows = np.resize(rng.permutation(len(wave.df)), count)
    own = wave.rows(rows)
    # The noise that would give this precision, were it independent and the times even.
    noise = np.sqrt(np.trace(own.wave_covariance, axis1=1, axis2=2) * samples / 4)
    centres = RATIOS[:, None] ** 2 * samples / 2
    ratio = np.clip(pooled([own]).wald / 2, 1e-6, centres.max() / 2)
    likelihoods = ncf.pdf(ratio, 2, own.df, centres + 1e-9) + 1e-300
    shares = np.append(0.5, np.full(len(RATIOS) - 1, 0.5 / (len(RATIOS) - 1)))
    for _ in range(ROUNDS):
        shares = shares * (likelihoods @ (1 / (shares @ likelihoods))) / count
    below = component_posteriors(np.log(likelihoods), shares).cumsum(axis=0)[:-1] < rng.random(
        count
    )
    return Features(RATIOS[below.sum(axis=0)] * noise, noise)


def trial(features: Features, times: Array, *, compare: bool, seed: int) -> Trial:
    """Cosines of 24 h in independent normal noise. A seed gives the same waves at any times."""
    rng, rows = np.random.default_rng(seed), len(features.noise)
    waves = features.amplitude * np.exp(1j * tau * rng.random((1, rows)))
    if compare:
        changed = rng.random(rows) < CHANGED_SHARE
        waves = waves * [np.ones(rows), np.where(changed, rng.choice(CHANGES, rows), 1)]
    values = np.hstack(np.stack([waves.real, waves.imag], axis=2) @ cosine_design(times, DAY_H))
    values += features.noise[:, None] * rng.standard_normal(values.shape)
    sheet = pd.DataFrame(
        {
            "sample": [f"s{number}" for number in range(values.shape[1])],
            "time_h": np.tile(times, len(waves)),
            "condition": np.repeat(["before", "after"][: len(waves)], len(times)),
        }
    )
    return Trial(
        pd.DataFrame(values, [f"g{row}" for row in range(rows)], sheet["sample"]), sheet, waves
    )


def judged(results: pd.DataFrame, waves: Array, fdr: float) -> pd.DataFrame:
    """For each row: whether it is sought, whether it was called, and the error of its peak."""
    if len(waves) == 1:
        sought, truth, estimate = waves[0] != 0, waves[0], results.peak_h
    else:
        sought, truth, estimate = (
            waves[0] != waves[1],
            waves[1] * waves[0].conj(),
            results.peak_shift_h,
        )
    error = (
        np.abs(np.angle(truth * np.exp(-1j * tau * estimate.to_numpy(float) / DAY_H))) * DAY_H / tau
    )
    return pd.DataFrame(
        {
            "sought": sought,
            "called": results.q_value.to_numpy() < fdr,
            "error": np.where(sought & (truth != 0), error, np.nan),
        }
    )
