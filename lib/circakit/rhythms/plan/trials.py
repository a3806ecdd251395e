"""One trial of a design: simulate a study, run the real analysis, and set it against the truth.

A wave is a complex number here: the cosine's coefficient, plus i times the sine's.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import tau

import numpy as np
import pandas as pd

from circakit.rhythms.compare.analysis import compare_study
from circakit.rhythms.detect.analysis import detect_study
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.plan.assumptions import SimulatedFeatures
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.study import Study

# In a comparison, this share of the waves is multiplied by one of the changes.
CHANGED_SHARE = 0.3
# What a simulated change multiplies a wave by: the rhythm is lost, doubled, or moved by 4 h.
WAVE_CHANGES = np.array([0, 2, np.exp(1j * tau * 4 / DAY_H)])


def run_trial(
    features: SimulatedFeatures,
    times: Array,
    seed: int,
    *,
    compare: bool,
    fdr: float,
    model: RhythmDetector | None,
) -> pd.DataFrame:
    """Simulate a study with a sample at each of `times`, and analyse it.

    Returns a row for each feature: whether it `has_effect` (a rhythm, or with `compare` a change),
    whether it was `called`, and the `peak_error_h` of its peak or its shift, if it has one.
    """
    rng = np.random.default_rng(seed)
    # The waves are drawn first, so that a seed gives the same ones at any times.
    waves = _draw_waves(features.amplitude, compare, rng)
    study = _simulate_study(waves, features.noise, times, rng)
    options = PrepareOptions(scale="as-is")
    with _only_errors_logged():
        if compare:
            results = compare_study(study, DAY_H, options, fdr=fdr).results
        else:
            results = detect_study(study, CIRCADIAN, options, fdr=fdr, model=model).results

    # The angle of `truth` is the true peak, or the true shift. It has none if it is 0.
    if compare:
        before, after = waves
        has_effect = before != after
        truth = after * before.conj()
        estimate_h = results.peak_shift_h.to_numpy(float)
    else:
        truth = waves[0]
        has_effect = truth != 0
        estimate_h = results.peak_h.to_numpy(float)
    error_h = np.abs(np.angle(truth * np.exp(-1j * tau * estimate_h / DAY_H))) * DAY_H / tau
    return pd.DataFrame(
        {
            "has_effect": has_effect,
            "called": results.q_value.to_numpy() < fdr,
            "peak_error_h": np.where(has_effect & (truth != 0), error_h, np.nan),
        }
    )


def _draw_waves(amplitudes: Array, compare: bool, rng: np.random.Generator) -> Array:
    """Give each row a peak at random, and with `compare` a second condition: (conditions, rows)."""
    n_rows = len(amplitudes)
    waves = amplitudes * np.exp(1j * tau * rng.random(n_rows))
    if not compare:
        return waves[None]
    changed = rng.random(n_rows) < CHANGED_SHARE
    return np.array([waves, waves * np.where(changed, rng.choice(WAVE_CHANGES, n_rows), 1)])


def _simulate_study(waves: Array, noise: Array, times: Array, rng: np.random.Generator) -> Study:
    """Sample cosines of 24 h in independent normal noise, at the same times in each condition."""
    n_conditions, n_rows = waves.shape
    curves = np.stack([waves.real, waves.imag], axis=2) @ cosine_design(times, DAY_H)
    values = np.hstack(list(curves))
    values += noise[:, None] * rng.standard_normal(values.shape)

    names = ["before", "after"][:n_conditions]
    samples = pd.DataFrame(
        {
            "sample": [f"s{number}" for number in range(values.shape[1])],
            "time_h": np.tile(times, n_conditions),
            "condition": pd.Categorical(np.repeat(names, len(times)), names, ordered=True),
        }
    )
    study = Study(values, samples, pd.DataFrame({"id": [f"g{row}" for row in range(n_rows)]}))
    # The analyses take their samples in order of time, as the reader of tables leaves them.
    return study.take(np.argsort(study.times, kind="stable"))


@contextmanager
def _only_errors_logged() -> Iterator[None]:
    """Silence the analyses, since what they say of a simulated table is of no use to the user."""
    logger = logging.getLogger("circakit")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
