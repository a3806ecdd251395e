"""Scoring AFGC against the true network of a simulation, as in the paper's Results."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from circakit.networks.afgc import ESTIMATORS, granger_tests
from circakit.networks.simulation import Simulation
from circakit.research.benchmarks.roc import FALSE_POSITIVE_RATES, true_positive_rates
from circakit.research.papers.afgc.recordings import paper_rises

CASE_COLUMNS = ["network", "hours_observed", "method"]


def pair_scores(name: str, simulation: Simulation, hours_observed: Sequence[float]) -> pd.DataFrame:
    """Test every ordered pair of cells, in each run of the network `name`, by each method.

    The tests are repeated for each entry of `hours_observed`, on the first so many hours of rises.
    """
    cells = simulation.counts.shape[2]
    source, target = np.nonzero(~np.eye(cells, dtype=bool))
    pairs = pd.DataFrame(
        {"source": source, "target": target, "edge": simulation.adjacency[source, target]}
    )
    tables = []
    for run, traces in enumerate(simulation.mrna):
        changes = paper_rises(name, traces, simulation.interval_min)
        for hours in hours_observed:
            frames = round(hours * 60 / simulation.interval_min)
            if frames > len(changes):
                raise ValueError(f"run {run} has fewer than {hours} h of rises")
            for method in ESTIMATORS:
                score, p_value = granger_tests(changes[:frames], method)
                tables.append(
                    pairs.assign(
                        run=run,
                        hours_observed=hours,
                        method=method,
                        score=score[source, target],
                        p_value=p_value[source, target],
                    )
                )
    return pd.concat(tables, ignore_index=True).assign(network=name)


def auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Summarise `pair_scores` for each case, by means and standard deviations over runs."""
    by_run = scores.groupby([*CASE_COLUMNS, "run"], sort=False).apply(_score_run)
    return (
        by_run.groupby(CASE_COLUMNS, sort=False)
        .agg(
            runs=("auc", "size"),
            auc=("auc", "mean"),
            auc_sd=("auc", "std"),
            average_precision=("precision", "mean"),
            average_precision_sd=("precision", "std"),
            non_edges_below_5_percent=("false_positive_rate", "mean"),
        )
        .reset_index()
    )


def _score_run(pairs: pd.DataFrame) -> pd.Series:
    return pd.Series(
        {
            "auc": roc_auc_score(pairs.edge, pairs.score),
            "precision": average_precision_score(pairs.edge, pairs.score),
            "false_positive_rate": (pairs.p_value[~pairs.edge] < 0.05).mean(),
        }
    )


def roc_curves(scores: pd.DataFrame) -> pd.DataFrame:
    """Average each case's ROC curve over its runs (the paper's Figures 6, 12 and 14)."""
    curves = []
    for case, pairs in scores.groupby(CASE_COLUMNS, sort=False):
        rates = [true_positive_rates(run.edge, run.score) for _, run in pairs.groupby("run")]
        labels = dict(zip(CASE_COLUMNS, case, strict=True))
        curves.append(
            pd.DataFrame(labels | {"fpr": FALSE_POSITIVE_RATES, "tpr": np.mean(rates, axis=0)})
        )
    return pd.concat(curves, ignore_index=True)


def p_value_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Give the median and range over runs of each pair's p-value, in networks of up to 4 cells.

    These are the paper's Tables 1 and 2.
    """
    small = scores.groupby("network").source.transform("nunique") <= 4
    pairs = scores[small & (scores.method == "afgc")].groupby(
        ["network", "hours_observed", "source", "target", "edge"], sort=False
    )
    return pairs.p_value.agg(median_p="median", lowest_p="min", highest_p="max").reset_index()


def published_cases(aucs: pd.DataFrame, sweeps: pd.DataFrame) -> pd.DataFrame:
    """List our AUCs in per cent, with standard errors, under the names in published.yaml."""
    by_length = aucs.assign(
        case=aucs.network + aucs.hours_observed.map(", {:g} h".format),
        auc_se=aucs.auc_sd / np.sqrt(aucs.runs),
    )
    intervals = sweeps[sweeps.sweep == "interval_min"]
    by_interval = intervals.assign(
        case=intervals.network + intervals.x.map(", every {:g} min".format)
    )
    wide = 100 * pd.concat([by_length, by_interval]).pivot_table(
        values=["auc", "auc_se"], index="case", columns="method", sort=False, dropna=False
    )
    return wide.auc.join(wide.auc_se.add_suffix("_se")).reset_index()
