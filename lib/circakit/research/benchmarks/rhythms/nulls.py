"""How often `detect` calls what is not circadian, and its power when the sheet has covariates."""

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

SHAPES = {
    "12 h wave": impostors.wave(12),
    "8 h wave": impostors.wave(8),
    "step between days": impostors.step,
    "curved trend": impostors.curve,
}
NOISES: dict[str, impostors.Draw] = {
    "white": impostors.white,
    "shared by replicates": impostors.shared_noise,
    "AR(1)": impostors.autocorrelated,
    "low counts": impostors.low_counts,
    "coarse values": impostors.coarse,
}
SMALL_TABLE = 25
ONE_DAY = np.arange(0, 24, 4.0)


def null_table(
    times: Array, detector: RhythmDetector, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Each kind fills a table. Each shape is also tried among other rows, and in small tables."""
    rows = []
    for null, table, p in _null_p_values(times, detector, count, rng):
        row = {"null": null, "table": table, "rows": len(p)}
        rows.append(
            row | share_with_se("below_0.05", p < 0.05) | share_with_se("below_0.001", p < 0.001)
        )
    return pd.DataFrame(rows)


def covariate_table(detector: RhythmDetector, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A fifth of the rows have a faint rhythm, and the groups' levels have an SD of 3."""
    sheets = {
        "subject": (ONE_DAY.repeat(5), np.tile(np.arange(5), 6)),
        "sex": (ONE_DAY.repeat(4), np.tile(np.arange(2), 12)),
    }
    rows, rhythmic = [], np.arange(count) % 5 == 0
    for column, (times, groups) in sheets.items():
        waves = cosine_wave(times, np.full(count, 24.0), rng.uniform(0, 24, count))
        levels = rng.normal(0, 3, (count, groups.max() + 1))[:, groups]
        values = 0.8 * rhythmic[:, None] * waves + levels + impostors.white(times, count, rng)
        terms = 1.0 * (groups == np.arange(1, groups.max() + 1)[:, None])
        without, full = (
            regress(values, terms),
            regress(values, np.vstack([terms, cosine_design(times, 24)])),
        )
        small = np.split(
            values[: count // 4 // SMALL_TABLE * SMALL_TABLE], count // 4 // SMALL_TABLE
        )
        p_values = {
            OURS: _p_values(values, times, detector, **{column: groups}),
            f"{OURS}, small tables": np.concatenate(
                [_p_values(each, times, detector, **{column: groups}) for each in small]
            ),
            f"{OURS}, no such column": _p_values(values, times, detector),
            "cosinor with the terms": (full.rss / without.rss) ** (full.df_residual / 2),
        }
        for method, p in p_values.items():
            true, called = rhythmic[: len(p)], p < 0.05
            shares = share_with_se("power", called[true]) | share_with_se(
                "false_positives", called[~true]
            )
            rows.append({"column": column, "method": method} | shares)
    return pd.DataFrame(rows)


def _null_p_values(
    times: Array, detector: RhythmDetector, count: int, rng: np.random.Generator
) -> Iterator[tuple[str, str, Array]]:
    for name, draw in NOISES.items():
        if name != "shared by replicates" or len(np.unique(times)) < len(times):
            yield name, "its own", _p_values(draw(times, count, rng), times, detector)
    shapes = {n: d for n, d in SHAPES.items() if "wave" in n or CIRCADIAN.repeats(times)}
    few = count // 8 // SMALL_TABLE * SMALL_TABLE
    others = [impostors.white(times, count, rng), impostors.wave(24)(times, count // 4, rng)]
    mixed = np.vstack([*(draw(times, few, rng) for draw in shapes.values()), *others])
    among = _p_values(mixed, times, detector)[: few * len(shapes)].reshape(-1, few)
    for (name, draw), p in zip(shapes.items(), among, strict=True):
        yield name, "its own", _p_values(draw(times, count, rng), times, detector)
        yield name, "among noise and rhythms", p
        small = [draw(times, SMALL_TABLE, rng) for _ in range(few // SMALL_TABLE)]
        yield name, "small", np.concatenate([_p_values(each, times, detector) for each in small])


def _p_values(values: Array, times: Array, detector: RhythmDetector, **columns: Any) -> Array:
    table, sheet = numbered_study(values, times, **columns)
    return detect(table, sheet, model=detector).p_value.dropna().to_numpy()
