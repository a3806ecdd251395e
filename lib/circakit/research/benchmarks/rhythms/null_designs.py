"""How often does `compare` find a change where there is none, when samples are not independent?

The data are simulated studies whose conditions have the same rhythms, but whose subjects differ
from one another, or whose noise is correlated.
"""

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

P_VALUE_COLUMNS = (
    "p_value",
    "amplitude_p_value",
    "peak_p_value",
    "mesor_p_value",
    "period_p_value",
)


class NullDesign(NamedTuple):
    """The design of a simulated study in which no condition differs from another.

    `level`, `amplitude` and `peak_h` are SDs between subjects. Within a subject, each also varies
    from one condition to another, with half that SD.
    """

    sizes: tuple[int, ...]  # Each condition's number of subjects, or of replicates.
    days: int = 1
    crossed: bool = False  # Whether the same subjects are in every condition.
    level: float = 0  # If 0, the sheet names no subjects.
    amplitude: float = 0  # As a share of the feature's amplitude.
    peak_h: float = 0
    gaps: float = 0  # The share of the values that are missing.
    shared_variance: float = 0  # The share of the noise that a time's replicates have in common.
    autocorrelation: float = 0  # The AR(1) coefficient of each replicate's noise.


NULL_DESIGNS = {
    "5 and 5 subjects, levels differ": NullDesign((5, 5), level=0.5),
    "5 and 5, amplitudes differ": NullDesign((5, 5), level=0.5, amplitude=0.3),
    "3 and 8, peaks differ too": NullDesign((3, 8), level=0.5, amplitude=0.3, peak_h=2),
    "3, 3 and 4, two days": NullDesign((3, 3, 4), days=2, level=0.5, amplitude=0.3, peak_h=1),
    "6 cross over, 10% missing": NullDesign(
        (6, 6), crossed=True, level=0.5, amplitude=0.3, peak_h=1.5, gaps=0.1
    ),
    "5 cross over three conditions": NullDesign(
        (5, 5, 5), crossed=True, level=0.5, amplitude=0.3, peak_h=1
    ),
    "replicates share half their noise": NullDesign((3, 3), shared_variance=0.5),
    "AR(1) of 0.5, two days": NullDesign((2, 2), days=2, autocorrelation=0.5),
}


def null_design_table(features: int, rng: np.random.Generator) -> pd.DataFrame:
    """Tabulate the share of each test's p-values that are under 0.05: a row for each design."""
    return pd.DataFrame(
        {"design": name} | false_positive_rates(design, features, features, rng)
        for name, design in NULL_DESIGNS.items()
    )


def false_positive_rates(
    design: NullDesign, features: int, table_rows: int, rng: np.random.Generator
) -> dict[str, float]:
    """Give each test's share of p-values under 0.05, over `features` in tables of `table_rows`."""
    results = pd.concat(
        compare(*null_study(design, table_rows, rng), scale="as-is")
        for _ in range(features // table_rows)
    )
    return means_with_se(
        {name: results[name].dropna() < DEFAULT_FDR for name in P_VALUE_COLUMNS if name in results}
    )


def null_study(
    design: NullDesign, features: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate a study's table and sheet, with samples every 4 h.

    Every feature has a rhythm of 2 to 6 times the typical noise. The values are made as (features,
    courses, times), where a course is one subject's samples in one condition.
    """
    times = np.arange(0, DAY_H * design.days, 4)
    # Each course's condition and subject.
    conditions = np.repeat(range(len(design.sizes)), design.sizes)
    if design.crossed:
        subjects = np.hstack([np.arange(size) for size in design.sizes])
    else:
        subjects = np.arange(len(conditions))
    shape = (features, len(subjects), len(times))

    def subject_effects(sd: float) -> Array:
        of_subject, of_course = rng.normal(0, sd, (2, features, len(subjects), 1))
        return of_subject[:, subjects] + of_course / 2

    noise = _correlated_noise(design, shape, conditions, rng)
    rhythms = rng.uniform([0.5, 0], [1.5, DAY_H], (features, 1, 1, 2))
    amplitude, peak = rhythms[..., 0], rhythms[..., 1]
    wave = np.cos(tau * (times - peak - subject_effects(design.peak_h)) / DAY_H)
    level = 8 + subject_effects(design.level)
    values = level + amplitude * (1 + subject_effects(design.amplitude)) * wave
    values += 0.25 * rng.lognormal(0, 0.3, (features, 1, 1)) * noise
    values[rng.random(shape) < design.gaps] = np.nan

    columns = {"condition": np.array(list("ABCDEFGH"))[conditions].repeat(len(times))}
    if design.level:
        columns["subject"] = subjects.repeat(len(times))
    return numbered_study(values.reshape(features, -1), np.tile(times, len(subjects)), **columns)


def _correlated_noise(
    design: NullDesign, shape: tuple[int, int, int], conditions: Array, rng: np.random.Generator
) -> Array:
    """Draw noise (features, courses, times) of unit variance, correlated as the design says."""
    noise = rng.standard_normal(shape)
    for step in range(1, shape[2]):
        noise[..., step] *= np.sqrt(1 - design.autocorrelation**2)
        noise[..., step] += design.autocorrelation * noise[..., step - 1]
    shared = rng.standard_normal(shape)[:, conditions]
    return np.sqrt(1 - design.shared_variance) * noise + np.sqrt(design.shared_variance) * shared
