"""How well does each detector separate real genes that are labelled periodic from the aperiodic?

The data are public time courses, under two sets of labels. "recipe" is the BIO_CYCLE paper's
recipe for BioCycle_Real, which takes its aperiodic genes from the baselines' own p-values. "wu" is
Wu 2012's lists of liver genes. A label is 1 for periodic, 0 for aperiodic, and NaN for neither.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.clock_genes import SYMBOLS, panel_indices
from circakit.preprocess.scaling import scale_counts
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS, compare_aucs
from circakit.research.datasets.load import TissueStudy
from circakit.research.papers.biocycle.baselines import PAPER_BASELINES, paper_baselines
from circakit.rhythms.conditions import row_statuses
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array

# The genes that the recipe labels periodic.
RECIPE_GENES = (
    "Clock",
    "Per1",
    "Per2",
    "Per3",
    "Cry1",
    "Cry2",
    "Nr1d1",
    "Nr1d2",
    "Bhlhe40",
    "Bhlhe41",
    "Dbp",
    "Npas2",
    "Tef",
)
# CCA1, LHY, TOC1, PRR9, PRR7, PRR5, PRR3, GI, ELF3, ELF4 and LUX on the ATH1 array.
ARABIDOPSIS_PROBES = (
    "266719_at",
    "261569_at",
    "247525_at",
    "266720_s_at",
    "250971_at",
    "249741_at",
    "247668_at",
    "264211_at",
    "266839_at",
    "267364_at",
    "252475_s_at",
)
# The recipe labels a row aperiodic only if none of these baselines sees even a hint of a rhythm.
RECIPE_BASELINES = ("ls", "arser", "jtk")
APERIODIC_P = 0.95
# This leaves 25 resamples beyond each end of a 95% interval.
GENE_RESAMPLES = 1000


class ControlSeries(NamedTuple):
    """The rows of a study's control samples that can be tested, on a log scale."""

    ids: Array  # (rows,)
    values: Array  # (rows, samples)
    times: Array  # (samples,)


def control_series(study: TissueStudy) -> ControlSeries:
    """Take logs of a study's controls, and drop the rows that are constant or unexpressed."""
    study = study.controls()
    values = study.values.to_numpy()
    times = study.samples.time_h.to_numpy()
    expressed = np.ones(len(values), dtype=bool)
    if study.file.scale == "counts":
        scaled = scale_counts(values)
        values, expressed = scaled.values, scaled.expressed
    elif study.file.scale == "linear":
        # The usual transform, since the paper's methods are not tied to our reading of zeros.
        pseudocount = 1 if (values <= 0).any() else 0
        values = np.log2(np.maximum(values, 0) + pseudocount)
    keep = expressed & (row_statuses(values, times) == "ok")
    return ControlSeries(study.values.index.to_numpy()[keep], values[keep], times)


def recipe_labels(series: ControlSeries, baselines: Mapping[str, Detector]) -> Array:
    """Label the core clock genes 1, and 0 the rows to which all three baselines give p >= 0.95."""
    aperiodic = np.arange(len(series.ids))
    for method in RECIPE_BASELINES:
        # Each baseline is run only on the rows that are still candidates.
        if aperiodic.size:
            fits = baselines[method](series.values[aperiodic], series.times, CIRCADIAN)
            aperiodic = aperiodic[fits.p_value >= APERIODIC_P]
    labels = np.full(len(series.ids), np.nan)
    labels[aperiodic] = 0
    labels[np.isin(panel_indices(series.ids), [SYMBOLS.index(gene) for gene in RECIPE_GENES])] = 1
    labels[np.isin(series.ids, ARABIDOPSIS_PROBES)] = 1
    return labels


def wu_labels(
    series: ControlSeries, labels: pd.Series, load_symbols: Callable[[], pd.Series]
) -> Array:
    """Give each row its gene's label from `labels`. Of a gene's several rows, the highest gets it.

    `load_symbols` gives symbols by Ensembl ID, and is called only if the rows have such IDs.
    """
    names = pd.Series(series.ids)
    if names.str.startswith("ENSMUSG").any():
        names = names.str.partition(".")[0].map(load_symbols())
    highest_first = np.argsort(-np.nanmean(series.values, axis=1))
    one_per_gene = names.iloc[highest_first].drop_duplicates()
    return one_per_gene.map(labels).reindex(names.index).to_numpy(dtype=float)


def example_series(series: ControlSeries, labels: Array, rng: np.random.Generator) -> pd.DataFrame:
    """Choose one series of each label at random, for a figure. A row is one of their samples."""
    rows = [rng.choice(np.flatnonzero(labels == label)) for label in (1, 0) if label in labels]
    return pd.concat(
        pd.DataFrame(
            {
                "id": series.ids[row],
                "label": labels[row],
                "time_h": series.times,
                "level": series.values[row],
            }
        )
        for row in rows
    )


def score_labelled_rows(
    series: ControlSeries, labels: Mapping[str, Array], detectors: Mapping[str, Detector]
) -> pd.DataFrame:
    """Tabulate every row that has a label of either kind, with each detector's score.

    The baselines are also run in the paper's way, in columns that start with `paper_`.
    """
    table = pd.DataFrame({"id": series.ids, **labels}).dropna(subset=list(labels), how="all")
    values = series.values[table.index]
    for method, detector in detectors.items():
        table[method] = detector(values, series.times, CIRCADIAN).score
    for method, fit in paper_baselines(values, series.times, CIRCADIAN).items():
        table[f"paper_{method}"] = fit.score
    return table


def recipe_table(scores: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Make the paper's Table 2: AUCs on the recipe's labels, with a row for each design."""
    rows = []
    for design, genes in scores.dropna(subset="recipe").groupby("design", sort=False):
        truth = genes.recipe.to_numpy() == 1
        sizes = {"dataset": f"real_{design}", "periodic": truth.sum(), "aperiodic": (~truth).sum()}
        by_method = {method: genes[f"paper_{method}"].to_numpy() for method in PAPER_BASELINES}
        by_method |= {method: genes[method].to_numpy() for method in PAPER_MLPS}
        rows.append(sizes | compare_aucs(truth, by_method, PAPER_MLPS, rng))
    return pd.DataFrame(rows)


def label_count_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Count the recipe's labels, with a row for each data set and one for all."""
    labels = pd.DataFrame({"periodic": scores.recipe == 1, "aperiodic": scores.recipe == 0})
    counts = labels.groupby(scores.dataset, sort=False).sum()
    total = counts.sum().to_frame("all").T
    return pd.concat([counts, total]).reset_index(names="dataset")


def wu_table(scores: pd.DataFrame, methods: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Give AUCs on Wu's labels, with 95% intervals: a row for each data set and method.

    The intervals are from a bootstrap of the genes of each class, with the same resamples for every
    method. A resample's AUC is a weighted sum of one table of wins (positives, negatives), so a
    matrix product gives them all. scipy.stats.bootstrap would rank each resample anew.
    """
    rows = []
    for dataset, genes in scores.dropna(subset="wu").groupby("dataset", sort=False):
        truth = genes.wu.to_numpy() == 1
        n_positive, n_negative = truth.sum(), (~truth).sum()
        positive_weights = _bootstrap_weights(n_positive, rng)
        negative_weights = _bootstrap_weights(n_negative, rng)
        for method in methods:
            score = genes[method].to_numpy()
            wins = (np.sign(score[truth][:, None] - score[~truth]) + 1) / 2
            resampled_aucs = ((positive_weights @ wins) * negative_weights).sum(axis=1)
            low, high = np.quantile(resampled_aucs, [0.025, 0.975])
            auc = roc_auc_score(truth, score)
            rows.append((dataset, n_positive, n_negative, method, auc, low, high))
    columns = ["dataset", "circadian", "non_circadian", "method", "auc", "auc_low", "auc_high"]
    return pd.DataFrame(rows, columns=columns)


def _bootstrap_weights(n_genes: int, rng: np.random.Generator) -> Array:
    """Draw each gene's share of each resample, as (resamples, genes)."""
    return rng.multinomial(n_genes, np.full(n_genes, 1 / n_genes), GENE_RESAMPLES) / n_genes
