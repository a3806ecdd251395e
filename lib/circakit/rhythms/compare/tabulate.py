"""`compare`'s table: the changes in each level of a second factor, and their interaction."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.rhythms.compare.changes import Changes, changes_among
from circakit.rhythms.compare.groups import Groups, statuses
from circakit.rhythms.compare.hypotheses import all_equal, p_of_waves, promise
from circakit.rhythms.compare.mesors import offsets_of
from circakit.rhythms.compare.waves import CosinorFit, series_of
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.noise import NO_SAMPLE_TERMS, SampleTerms
from circakit.stats.arrays import Array
from circakit.stats.sandwich import Clusters
from circakit.stats.weighting import hypothesis_weights, weighted_q_values


class Tabulated(NamedTuple):
    """The curves, and the rows of `rhythmic` and `peaks`, follow the groups."""

    results: pd.DataFrame
    overall: pd.DataFrame
    within: str | None
    curves: list[list[Array]]
    rhythmic: Array
    peaks: Array
    weights: Array


def tabulate(
    groups: Groups,
    conditions: list[Condition],
    subjects: list[Clusters | None],
    values: Array,
    adjust: tuple[str, ...],
    period: float,
    fdr: float,
    min_amplitude: float,
) -> Tabulated:
    names, tables, levels = groups.conditions, [], []
    for start in range(0, len(conditions), len(names)):
        own, units = conditions[start : start + len(names)], subjects[start : start + len(names)]
        status = statuses(own, units, period)
        ok = status == "ok"
        inputs = [
            (c.values[ok], c.times, c.sample_terms.rows(ok), u)
            for c, u in zip(own, units, strict=True)
        ]
        series = series_of(inputs if ok.any() else _stand_in(own, units), period)
        sheet = groups.study.samples
        offsets = offsets_of(values[ok], sheet, adjust, own, units, period) if ok.any() else None
        changes = changes_among(dict(zip(names, series, strict=True)), fdr, min_amplitude, offsets)
        columns = {name: _spread(column, ok) for name, column in changes.columns.items()}
        columns["q_value"][~ok] = 1
        tables.append(pd.DataFrame({"id": groups.study.ids, "status": status} | columns))
        levels.append((changes, ok))
    overall = pd.DataFrame([own for changes, _ in levels for own in changes.overall])
    overall.insert(0, "condition", names[1:] * len(levels))
    if within := groups.within:
        within = f"input.{within}" if within in tables[0] or within in overall else within
        interaction = _interaction(levels, len(names))
        for table, level in zip(tables, groups.levels, strict=True):
            table.insert(1, within, level)
            for place, (name, column) in enumerate(interaction.items(), 6):
                table.insert(place, name, column)
        overall.insert(0, within, np.repeat(groups.levels, len(names) - 1))
    results = pd.concat(tables).sort_index(kind="stable")
    weights = np.column_stack([_spread(changes.weights, ok) for changes, ok in levels]).ravel()
    return Tabulated(
        results.reset_index(drop=True).astype({"status": str}),
        overall,
        within,
        [[_spread(c, ok) for c in own] for changes, ok in levels for own in changes.curves],
        np.array([_spread(own, ok, False) for c, ok in levels for own in c.classes.rhythmic]),
        np.array([table[f"{name}.peak_h"] for table in tables for name in names]),
        weights,
    )


def _interaction(levels: list[tuple[Changes, Array]], conditions: int) -> dict[str, Array]:
    """Against the same change of wave in every level, for the rows that all of them tested."""
    everywhere = np.all([ok for _, ok in levels], axis=0)
    p_value = q_value = np.empty(0)
    if everywhere.any():
        waves = _unshared(
            [[w.rows(everywhere[ok]) for w in changes.waves] for changes, ok in levels]
        )
        p_value = p_of_waves(waves, np.kron(all_equal(len(levels)), all_equal(conditions)))
        plain = [wave.rows(everywhere[ok]) for changes, ok in levels for wave in changes.plain]
        q_value = weighted_q_values(p_value, hypothesis_weights(p_value, promise(plain)))
    return {
        "interaction_p_value": _spread(p_value, everywhere),
        "interaction_q_value": _spread(q_value, everywhere, 1),
    }


def _unshared(levels: list[list[CosinorFit]]) -> list[CosinorFit]:
    """The levels were fitted apart, so each gets sources of error of its own."""
    ends = np.cumsum([0, *(waves[0].shared.shape[2] for waves in levels)])
    return [
        wave.with_sources(start, ends[-1])
        for waves, start in zip(levels, ends, strict=False)
        for wave in waves
    ]


def _stand_in(
    conditions: list[Condition], subjects: list[Clusters | None]
) -> list[tuple[Array, Array, SampleTerms, Clusters | None]]:
    """A row of zeros, to give a table with no testable row its columns."""
    return [
        (np.zeros((1, len(own.times))), own.times, NO_SAMPLE_TERMS, units)
        for own, units in zip(conditions, subjects, strict=True)
    ]


def _spread(column: Array, ok: Array, blank: object = np.nan) -> Array:
    whole = np.full(len(ok), blank, dtype=object if column.dtype.kind == "U" else column.dtype)
    whole[ok] = column[: ok.sum()]
    return whole
