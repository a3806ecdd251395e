"""How often does `detect` call a row that is not circadian, and what do covariates gain it?

The data are simulated: awkward noise, shapes that resemble a circadian rhythm, and faint rhythms
in samples from several subjects or both sexes. The whole command runs, with its defaults.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from circakit.api.detect import detect
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.signals import impostors
from circakit.research.standard_errors import share_with_se
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design, cosine_wave
from circakit.stats.regression import regress

NULL_NOISES: dict[str, impostors.NoiseSimulator] = {
    "white": impostors.white_noise,
    "shared by replicates": impostors.shared_noise,
    "AR(1)": impostors.autocorrelated_noise,
    "low counts": impostors.low_counts,
    "coarse values": impostors.coarse_counts,
}
HARMONIC_SHAPES = {
    "12 h wave": impostors.cosine_simulator(12),
    "8 h wave": impostors.cosine_simulator(8),
}
# These can be told from a rhythm only if the samples reach well into a second cycle.
TREND_SHAPES = {
    "step between days": impostors.step_between_days,
    "curved trend": impostors.curved_trend,
}
# `detect` learns from all of a table's rows, so a small table is a case of its own.
SMALL_TABLE_ROWS = 25


def null_table(
    times: Array, detector: RhythmDetector, n_rows: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the shares of small p-values, with a row for each kind of null and kind of table.

    Each kind of null fills a table of `n_rows`. Each shape is also tried among other rows, and in
    small tables.
    """
    rows = []
    for null, table, p_values in _null_p_values(times, detector, n_rows, rng):
        row = {"null": null, "table": table, "rows": len(p_values)}
        for level in (0.05, 0.001):
            row |= share_with_se(f"below_{level}", p_values < level)
        rows.append(row)
    return pd.DataFrame(rows)


def covariate_table(
    detector: RhythmDetector, n_rows: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the power and false positives at p < 0.05, with a row for each covariate and method.

    The covariate is five subjects or two sexes, whose levels differ with an SD of 3 times the
    noise. A fifth of the rows have a faint rhythm.
    """
    one_day = np.arange(0, 24, 4.0)
    sheets = {
        "subject": (one_day.repeat(5), np.tile(np.arange(5), 6)),
        "sex": (one_day.repeat(4), np.tile(np.arange(2), 12)),
    }
    rhythmic = np.arange(n_rows) % 5 == 0
    n_small_tables = n_rows // 4 // SMALL_TABLE_ROWS
    rows = []
    for column, (times, groups) in sheets.items():
        waves = cosine_wave(times, np.full(n_rows, 24.0), rng.uniform(0, 24, n_rows))
        levels = rng.normal(0, 3, (n_rows, groups.max() + 1))[:, groups]
        values = (
            0.8 * rhythmic[:, None] * waves + levels + impostors.white_noise(times, n_rows, rng)
        )
        small_tables = np.split(values[: n_small_tables * SMALL_TABLE_ROWS], n_small_tables)
        covariate = {column: groups}
        methods = {
            OURS: _detect_p_values(values, times, detector, **covariate),
            f"{OURS}, small tables": np.concatenate(
                [_detect_p_values(table, times, detector, **covariate) for table in small_tables]
            ),
            f"{OURS}, no such column": _detect_p_values(values, times, detector),
            "cosinor with the terms": _adjusted_cosinor(values, times, groups),
        }
        for method, p_values in methods.items():
            truth = rhythmic[: len(p_values)]
            called = p_values < 0.05
            rows.append(
                {"column": column, "method": method}
                | share_with_se("power", called[truth])
                | share_with_se("false_positives", called[~truth])
            )
    return pd.DataFrame(rows)


def _null_p_values(
    times: Array, detector: RhythmDetector, n_rows: int, rng: np.random.Generator
) -> Iterator[tuple[str, str, Array]]:
    """Yield the kind of null, the kind of table, and the p-values, for each row of `null_table`."""

    def p_values(values: Array) -> Array:
        return _detect_p_values(values, times, detector)

    has_replicates = len(np.unique(times)) < len(times)
    for name, draw in NULL_NOISES.items():
        if has_replicates or name != "shared by replicates":
            yield name, "its own", p_values(draw(times, n_rows, rng))

    shapes = HARMONIC_SHAPES | TREND_SHAPES if CIRCADIAN.repeats(times) else HARMONIC_SHAPES
    n_small_tables = n_rows // 8 // SMALL_TABLE_ROWS
    rows_per_shape = n_small_tables * SMALL_TABLE_ROWS
    noise = impostors.white_noise(times, n_rows, rng)
    rhythms = impostors.cosine_simulator(24)(times, n_rows // 4, rng)
    shaped = np.vstack([draw(times, rows_per_shape, rng) for draw in shapes.values()])
    in_mixed_table = p_values(np.vstack([shaped, noise, rhythms]))[: len(shaped)]
    by_shape = in_mixed_table.reshape(-1, rows_per_shape)

    for (name, draw), among_others in zip(shapes.items(), by_shape, strict=True):
        yield name, "its own", p_values(draw(times, n_rows, rng))
        yield name, "among noise and rhythms", among_others
        small_tables = [draw(times, SMALL_TABLE_ROWS, rng) for _ in range(n_small_tables)]
        yield name, "small", np.concatenate([p_values(table) for table in small_tables])


def _detect_p_values(
    values: Array, times: Array, detector: RhythmDetector, **sheet_columns: Any
) -> Array:
    table, sheet = numbered_study(values, times, **sheet_columns)
    return detect(table, sheet, model=detector).p_value.dropna().to_numpy()


def _adjusted_cosinor(values: Array, times: Array, groups: Array) -> Array:
    """Give the F test's p-values for a 24 h cosine, in a model with a level for each group."""
    indicators = (groups == np.arange(1, groups.max() + 1)[:, None]).astype(float)
    null = regress(values, indicators)
    full = regress(values, np.vstack([indicators, cosine_design(times, 24)]))
    # With 2 degrees of freedom in the numerator, the F distribution's tail has this closed form.
    return (full.rss / null.rss) ** (full.df_residual / 2)
