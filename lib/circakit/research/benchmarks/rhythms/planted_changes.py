"""`compare` and its rival on changes that are planted in real counts.

Half of a study's replicates are set against the other half, so nothing differs but what is planted.
Thinning a count at random leaves it a count, with the study's own noise.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.api.compare import comparison
from circakit.preprocess.counts import count_size
from circakit.preprocess.scaling import scale_counts
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.benchmarks.rhythms.voom import compare_rhythms
from circakit.research.datasets.load import load
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.plan.power import CHANGES
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

# Each data set's tissue, and whether it had a say in the design of `compare`.
STUDIES = {
    "yang2016": ("liver", True),
    "wang2026": ("kidney", True),
    "aviram2021": ("liver", False),
    "basse2023": ("brown", False),
}
LEAST_MEAN_COUNT, LEAST_AMPLITUDE, PLANTED_SHARE = 10, 0.25, 0.5


class Counts(NamedTuple):
    values: Array
    times: Array


def control_counts(dataset: str, row_step: int = 1) -> Counts:
    """Counts that were published scaled, as FPKM are, are put back in units of one read."""
    study = load(dataset, STUDIES[dataset][0])[0].controls()
    values = study.values.dropna().to_numpy()
    values = (values / (count_size(values) or 1)).round().astype(int)
    values = values[values.mean(axis=1) >= LEAST_MEAN_COUNT]
    return Counts(values[::row_step], study.samples.time_h.to_numpy())


def null_split(times: Array, rng: np.random.Generator) -> Array:
    """Half of the replicates at each time."""
    ranks = pd.Series(rng.random(len(times))).groupby(times).rank()
    return (ranks % 2 == 0).to_numpy()


def planted(study: Counts, second: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The counts, and which genes changed. Both halves lose the same share of their reads."""
    wave = cosine_design(study.times, DAY_H)
    fit = regress(scale_counts(1.0 * study.values).values, wave)
    before = fit.coefficients @ [1, 1j]
    rhythmic = (q_values(fit.p_value) < DEFAULT_FDR) & (np.abs(before) > LEAST_AMPLITUDE)
    changed = rhythmic & (rng.random(len(before)) < PLANTED_SHARE)
    change = changed * before * (rng.choice(CHANGES, len(before)) - 1)
    logs = np.column_stack([change.real, change.imag]) @ wave * second
    return rng.binomial(study.values, np.exp2(logs - logs.max(axis=1, keepdims=True))), changed


def both_methods(counts: Array, times: Array, second: Array) -> dict[str, pd.DataFrame]:
    table, sheet = numbered_study(counts, times, condition=np.where(second, "B", "A"))
    ours = comparison(table, sheet, reference="A", scale="counts")
    return {
        "circakit": ours.results.assign(weight=ours.weights),
        "voom": compare_rhythms(counts, times, second),
    }


def calls(found: pd.DataFrame, changed: Array) -> dict[str, float]:
    """At the stated rate; and, with hindsight, down the ranking as far as that rate truly holds."""
    called = (found.q_value < DEFAULT_FDR).to_numpy()
    true = changed[np.lexsort([found.p_value, found.q_value])].cumsum()
    held = true >= (1 - DEFAULT_FDR) * np.arange(1, len(true) + 1)
    return {
        "planted": changed.sum(),
        "true_calls": (called & changed).sum(),
        "false_discovery_rate": (called & ~changed).sum() / max(called.sum(), 1),
        "true_calls_at_realised_rate": true[held].max(initial=0),
        "planted_called_same": np.mean(found.change[changed] == "same")
        if "change" in found
        else np.nan,
    }


def null_rates(found: pd.DataFrame) -> dict[str, float]:
    """If the weights are independent of the test, the two shares agree."""
    found = found.dropna(subset="p_value")
    small = found.p_value < DEFAULT_FDR
    return {
        "unplanted_calls": (found.q_value < DEFAULT_FDR).sum(),
        "unplanted_below_0.05": small.mean(),
        "weighted_below_0.05": (small * found.weight).sum() / max(found.weight.sum(), 1),
    }


def trials(study: Counts, splits: int, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each split and method."""
    rows = []
    for _ in range(splits):
        second = null_split(study.times, rng)
        counts, changed = planted(study, second, rng)
        nulls = both_methods(study.values, study.times, second)
        rows += [
            {"method": method, **calls(found, changed), **null_rates(nulls[method])}
            for method, found in both_methods(counts, study.times, second).items()
        ]
    return pd.DataFrame(rows)


def planted_table(
    dataset: str, splits: int, row_step: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Means over the splits, with their standard errors."""
    each = trials(control_counts(dataset, row_step), splits, rng).groupby("method")
    table = group_means_with_se(each)
    table = table[[f"{name}{end}" for name in each.mean() for end in ("", "_se")]].reset_index()
    table.insert(0, "study", f"{dataset} {STUDIES[dataset][0]}")
    table.insert(1, "role", "design" if STUDIES[dataset][1] else "held out")
    return table
