"""`compare`'s false positives where subjects differ, or noise is shared, and nothing changes."""

from math import tau
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.api.compare import compare
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.standard_errors import means_with_se
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

TESTS = ("p_value", "amplitude_p_value", "peak_p_value", "mesor_p_value", "period_p_value")


class NullDesign(NamedTuple):
    """Subjects differ by these SDs, and by half as much again from one condition to another."""

    sizes: tuple[int, ...]  # Each condition's subjects, or replicates.
    days: int = 1
    crossed: bool = False
    level: float = 0
    amplitude: float = 0  # As a share of it.
    peak_h: float = 0
    gaps: float = 0
    shared: float = 0  # The share of the noise's variance that a time's replicates have in common.
    carried: float = 0  # Each replicate's AR(1) coefficient.


DESIGNS = {
    "5 and 5 subjects, levels differ": NullDesign((5, 5), level=0.5),
    "5 and 5, amplitudes differ": NullDesign((5, 5), level=0.5, amplitude=0.3),
    "3 and 8, peaks differ too": NullDesign((3, 8), 1, False, 0.5, 0.3, 2),
    "3, 3 and 4, two days": NullDesign((3, 3, 4), 2, False, 0.5, 0.3, 1),
    "6 cross over, 10% missing": NullDesign((6, 6), 1, True, 0.5, 0.3, 1.5, 0.1),
    "5 cross over three conditions": NullDesign((5, 5, 5), 1, True, 0.5, 0.3, 1),
    "replicates share half their noise": NullDesign((3, 3), shared=0.5),
    "AR(1) of 0.5, two days": NullDesign((2, 2), 2, carried=0.5),
}


def null_study(
    design: NullDesign, features: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every feature has a rhythm, of 2 to 6 times the typical noise. Samples are every 4 h."""
    times, conditions = (
        np.arange(0, DAY_H * design.days, 4),
        np.repeat(range(len(design.sizes)), design.sizes),
    )
    subjects = (
        np.hstack([np.arange(size) for size in design.sizes])
        if design.crossed
        else np.arange(len(conditions))
    )
    shape = (features, len(subjects), len(times))

    def own(sd: float) -> Array:
        lasting, passing = rng.normal(0, sd, (2, *shape[:2], 1))
        return lasting[:, subjects] + passing / 2

    noise = rng.standard_normal(shape)
    for step in range(1, len(times)):
        noise[..., step] *= np.sqrt(1 - design.carried**2)
        noise[..., step] += design.carried * noise[..., step - 1]
    noise = (
        np.sqrt(1 - design.shared) * noise
        + np.sqrt(design.shared) * rng.standard_normal(shape)[:, conditions]
    )
    size, peak = rng.uniform([0.5, 0], [1.5, DAY_H], (features, 1, 1, 2)).transpose(3, 0, 1, 2)
    wave = np.cos(tau * (times - peak - own(design.peak_h)) / DAY_H)
    values = 8 + own(design.level) + size * (1 + own(design.amplitude)) * wave
    values += 0.25 * rng.lognormal(0, 0.3, (features, 1, 1)) * noise
    values[rng.random(shape) < design.gaps] = np.nan
    columns = {"condition": np.array(list("ABCDEFGH"))[conditions].repeat(len(times))}
    if design.level:
        columns["subject"] = subjects.repeat(len(times))
    return numbered_study(values.reshape(features, -1), np.tile(times, len(subjects)), **columns)


def false_positives(
    design: NullDesign, features: int, rows: int, rng: np.random.Generator
) -> dict[str, float]:
    """The share of each test's p-values under 0.05, in tables of so many `rows`."""
    found = pd.concat(
        compare(*null_study(design, rows, rng), scale="as-is") for _ in range(features // rows)
    )
    return means_with_se(
        {name: found[name].dropna() < DEFAULT_FDR for name in TESTS if name in found}
    )


def null_table(features: int, rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {"design": name} | false_positives(design, features, features, rng)
        for name, design in DESIGNS.items()
    )
