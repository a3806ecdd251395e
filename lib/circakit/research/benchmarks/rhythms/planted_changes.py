"""How many real-looking changes of rhythm does `compare` find, beside compareRhythms with voom?

The data are the control samples of RNA-seq studies. Half of a study's replicates are set against
the other half, so nothing differs but what is planted. Changes are planted by binomial thinning,
which leaves a count a count, with the study's own noise.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.api.compare import comparison
from circakit.preprocess.counts import value_of_one_count
from circakit.preprocess.scaling import scale_counts
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.benchmarks.rhythms.voom import compare_rhythms
from circakit.research.datasets.load import load
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.plan.trials import WAVE_CHANGES
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values
from circakit.stats.regression import regress

# The tissue that is used of each data set.
COUNT_TISSUES = {
    "yang2016": "liver",
    "wang2026": "kidney",
    "aviram2021": "liver",
    "basse2023": "brown",
}
# These had a say in the design of `compare`. The others are held out.
DESIGN_DATASETS = ("yang2016", "wang2026")
LEAST_MEAN_COUNT = 10
# A change is planted in this share of the significant rhythms that have this log2 amplitude.
PLANTED_SHARE = 0.5
LEAST_PLANTED_AMPLITUDE = 0.25


class CountStudy(NamedTuple):
    """A study's control samples, as whole numbers of reads."""

    values: Array  # (genes, samples)
    times: Array  # (samples,)


def planted_change_table(
    dataset: str, splits: int, row_step: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Average one study's trials over its random splits, with a row for each method."""
    methods = planted_trials(control_counts(dataset, row_step), splits, rng).groupby("method")
    # Put each standard error beside its mean.
    columns = [name + suffix for name in methods.mean() for suffix in ("", "_se")]
    table = group_means_with_se(methods)[columns].reset_index()
    table.insert(0, "study", f"{dataset} {COUNT_TISSUES[dataset]}")
    table.insert(1, "role", "design" if dataset in DESIGN_DATASETS else "held out")
    return table


def planted_trials(study: CountStudy, splits: int, rng: np.random.Generator) -> pd.DataFrame:
    """Run both methods with and without planted changes: a row for each split and method."""
    rows = []
    for _ in range(splits):
        in_second = half_of_replicates(study.times, rng)
        counts, changed = plant_changes(study, in_second, rng)
        without_changes = _run_methods(study.values, study.times, in_second)
        with_changes = _run_methods(counts, study.times, in_second)
        for method, results in with_changes.items():
            rows.append(
                {"method": method}
                | power_measures(results, changed)
                | _null_measures(without_changes[method])
            )
    return pd.DataFrame(rows)


def control_counts(dataset: str, row_step: int = 1) -> CountStudy:
    """Load every `row_step`th well-expressed gene of a study's controls.

    Counts that were published scaled, as FPKM are, are put back in units of one read.
    """
    study = load(dataset, COUNT_TISSUES[dataset])[0].controls()
    values = study.values.dropna().to_numpy()
    counts = (values / (value_of_one_count(values) or 1)).round().astype(int)
    counts = counts[counts.mean(axis=1) >= LEAST_MEAN_COUNT]
    return CountStudy(counts[::row_step], study.samples.time_h.to_numpy())


def half_of_replicates(times: Array, rng: np.random.Generator) -> Array:
    """Mark a random half of the replicates at each time, rounded down."""
    ranks = pd.Series(rng.random(len(times))).groupby(times).rank()
    return (ranks % 2 == 0).to_numpy()


def plant_changes(
    study: CountStudy, in_second: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Thin the counts so that some rhythms are lost, doubled or moved in the second condition.

    Gives the new counts (genes, samples), and marks the genes that changed.
    """
    design = cosine_design(study.times, DAY_H)
    fit = regress(scale_counts(study.values.astype(float)).values, design)
    # As a complex number, a rhythm is changed in amplitude or in phase by one multiplication.
    rhythm = fit.coefficients @ [1, 1j]
    clear = (q_values(fit.p_value) < DEFAULT_FDR) & (np.abs(rhythm) > LEAST_PLANTED_AMPLITUDE)
    changed = clear & (rng.random(len(rhythm)) < PLANTED_SHARE)
    difference = changed * rhythm * (rng.choice(WAVE_CHANGES, len(rhythm)) - 1)
    log_ratios = np.column_stack([difference.real, difference.imag]) @ design * in_second
    # Thinning can only remove reads, so both conditions lose enough to make room for the rises.
    share_kept = np.exp2(log_ratios - log_ratios.max(axis=1, keepdims=True))
    return rng.binomial(study.values, share_kept), changed


def _run_methods(counts: Array, times: Array, in_second: Array) -> dict[str, pd.DataFrame]:
    """Give each method's results, with each gene's `weight` in its multiple-testing correction."""
    table, sheet = numbered_study(counts, times, condition=np.where(in_second, "B", "A"))
    ours = comparison(table, sheet, reference="A", scale="counts")
    return {
        OURS: ours.results.assign(weight=ours.weights),
        "voom": compare_rhythms(counts, times, in_second),
    }


def power_measures(results: pd.DataFrame, changed: Array) -> dict[str, float]:
    """Count the true calls at the stated false-discovery rate, and at the realised one.

    The second goes down the ranking, with hindsight, as far as that rate truly holds. So a method
    gains nothing there by understating its rate.
    """
    called = (results.q_value < DEFAULT_FDR).to_numpy()
    ranking = np.lexsort([results.p_value, results.q_value])
    true_so_far = changed[ranking].cumsum()
    rate_holds = true_so_far >= (1 - DEFAULT_FDR) * np.arange(1, len(ranking) + 1)
    has_classes = "change" in results
    called_same = np.mean(results.change[changed] == "same") if has_classes else np.nan
    return {
        "planted": changed.sum(),
        "true_calls": (called & changed).sum(),
        "false_discovery_rate": (called & ~changed).sum() / max(called.sum(), 1),
        "true_calls_at_realised_rate": true_so_far[rate_holds].max(initial=0),
        "planted_called_same": called_same,
    }


def _null_measures(results: pd.DataFrame) -> dict[str, float]:
    """Count the false positives where nothing was planted.

    The plain and the weighted shares agree if the weights are independent of the p-values, as a
    weighted correction requires.
    """
    results = results.dropna(subset="p_value")
    small = results.p_value < DEFAULT_FDR
    return {
        "unplanted_calls": (results.q_value < DEFAULT_FDR).sum(),
        "unplanted_below_0.05": small.mean(),
        "weighted_below_0.05": (small * results.weight).sum() / max(results.weight.sum(), 1),
    }
