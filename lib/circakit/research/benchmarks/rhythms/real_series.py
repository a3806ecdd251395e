"""Real series with labels: BioCycle_Real by the paper's recipe, and Wu 2012's liver genes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from circakit.clock_genes import SYMBOLS, panel_indices
from circakit.preprocess.scaling import scale_counts
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS, auc_contrast
from circakit.research.datasets.load import TissueStudy
from circakit.rhythms.conditions import row_statuses
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array

CORE_GENES = (
    *("Clock", "Per1", "Per2", "Per3", "Cry1", "Cry2", "Nr1d1", "Nr1d2"),
    *("Bhlhe40", "Bhlhe41", "Dbp", "Npas2", "Tef"),
)
# CCA1, LHY, TOC1, PRR9, PRR7, PRR5, PRR3, GI, ELF3, ELF4 and LUX on the ATH1 array.
ARABIDOPSIS_PROBES = (
    *("266719_at", "261569_at", "247525_at", "266720_s_at", "250971_at", "249741_at"),
    *("247668_at", "264211_at", "266839_at", "267364_at", "252475_s_at"),
)
LABELLERS = ("jtk", "arser", "ls")
# A row is labelled aperiodic only if no baseline sees even a hint of a rhythm.
APERIODIC_P = 0.95
# Leaves 25 resamples beyond each end of an interval.
BOOTSTRAPS = 1000


class Series(NamedTuple):
    ids: Array
    values: Array
    times: Array


def usable_series(course: TissueStudy) -> Series:
    """The control samples on a log scale, without rows that are constant or unexpressed."""
    course = course.controls()
    values, times = course.values.to_numpy(), course.samples.time_h.to_numpy()
    expressed = np.ones(len(values), dtype=bool)
    if course.file.scale == "counts":
        values, expressed, *_ = scale_counts(values)
    elif course.file.scale == "linear":
        # The usual transform, since the paper's methods are not tied to our reading of zeros.
        values = np.log2(np.maximum(values, 0) + (values <= 0).any())
    keep = expressed & (row_statuses(values, times) == "ok")
    return Series(course.values.index.to_numpy()[keep], values[keep], times)


def recipe_labels(series: Series, baselines: Mapping[str, Detector]) -> Array:
    """1 for a core clock gene, 0 where all three baselines give p >= 0.95, and NaN otherwise."""
    aperiodic = np.arange(len(series.ids))
    for method in reversed(LABELLERS):
        if aperiodic.size:
            fits = baselines[method](series.values[aperiodic], series.times, CIRCADIAN)
            aperiodic = aperiodic[fits.p_value >= APERIODIC_P]
    labels = np.full(len(series.ids), np.nan)
    labels[aperiodic] = 0
    labels[np.isin(panel_indices(series.ids), [SYMBOLS.index(gene) for gene in CORE_GENES])] = 1
    labels[np.isin(series.ids, ARABIDOPSIS_PROBES)] = 1
    return labels


def wu_labels(series: Series, labels: pd.Series, symbols: Callable[[], pd.Series]) -> Array:
    """A gene with several rows is represented by its brightest. `symbols` maps Ensembl IDs."""
    names = pd.Series(series.ids)
    if names.str.startswith("ENSMUSG").any():
        names = names.str.partition(".")[0].map(symbols())
    brightest = names.iloc[np.argsort(-np.nanmean(series.values, axis=1))].drop_duplicates()
    return brightest.map(labels).reindex(names.index).to_numpy(dtype=float)


def examples(series: Series, labels: Array, rng: np.random.Generator) -> pd.DataFrame:
    """One series of each label, at random."""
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


def score_labelled(
    series: Series, labels: Mapping[str, Array], detectors: Mapping[str, Detector]
) -> pd.DataFrame:
    """Each detector's score for every row that has a label of any kind."""
    table = pd.DataFrame({"id": series.ids, **labels}).dropna(subset=list(labels), how="all")
    values = series.values[table.index]
    scores = {name: fit(values, series.times, CIRCADIAN).score for name, fit in detectors.items()}
    return table.assign(**scores)


def recipe_table(
    scores: pd.DataFrame, methods: list[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Table 2."""
    rows = []
    for design, own in scores.dropna(subset="recipe").groupby("design", sort=False):
        truth = own.recipe.to_numpy() == 1
        sizes = {"dataset": f"real_{design}", "periodic": truth.sum(), "aperiodic": (~truth).sum()}
        rows.append(
            sizes | auc_contrast(truth, {m: own[m].to_numpy() for m in methods}, PAPER_MLPS, rng)
        )
    return pd.DataFrame(rows)


def size_table(scores: pd.DataFrame) -> pd.DataFrame:
    labels = pd.DataFrame({"periodic": scores.recipe == 1, "aperiodic": scores.recipe == 0})
    sizes = labels.groupby(scores.dataset, sort=False).sum()
    return pd.concat([sizes, sizes.sum().to_frame("all").T]).reset_index(names="dataset")


def wu_table(scores: pd.DataFrame, methods: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """AUCs with 95% intervals, from resampling the genes of each class.

    A resample's AUC is a weighted sum of one table of wins, so a matrix product gives them all,
    and every method gets the same resamples. scipy.stats.bootstrap would rank each one anew.
    """
    rows = []
    for dataset, own in scores.dropna(subset="wu").groupby("dataset", sort=False):
        truth = own.wu.to_numpy() == 1
        sizes = truth.sum(), (~truth).sum()
        up, down = (rng.multinomial(n, np.full(n, 1 / n), BOOTSTRAPS) / n for n in sizes)
        for method in methods:
            score = own[method].to_numpy()
            wins = (np.sign(score[truth][:, None] - score[~truth]) + 1) / 2
            low, high = np.quantile(((up @ wins) * down).sum(axis=1), [0.025, 0.975])
            rows.append((dataset, *sizes, method, roc_auc_score(truth, score), low, high))
    columns = ["dataset", "circadian", "non_circadian", "method", "auc", "auc_low", "auc_high"]
    return pd.DataFrame(rows, columns=columns)
