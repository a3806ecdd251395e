"""AFGC against the true network of a simulation."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from circakit.networks.afgc import ESTIMATORS, granger_tests
from circakit.networks.rises import differenced_rises
from circakit.networks.simulation import Simulation
from circakit.research.benchmarks.roc import GRID, true_positive_rates

CASE = ["network", "hours_observed", "method"]


def pair_scores(name: str, recording: Simulation, hours_observed: Sequence[float]) -> pd.DataFrame:
    """Every ordered pair's test, in each run, from the first `hours_observed` of rises."""
    return pd.concat(_scored(recording, hours_observed), ignore_index=True).assign(network=name)


def _scored(recording: Simulation, hours_observed: Sequence[float]) -> Iterator[pd.DataFrame]:
    source, target = np.nonzero(~np.eye(recording.counts.shape[2], dtype=bool))
    pairs = pd.DataFrame(
        {"source": source, "target": target, "edge": recording.adjacency[source, target]}
    )
    for run, traces in enumerate(recording.mrna):
        changes = differenced_rises(traces, recording.interval_min)
        for hours in hours_observed:
            frames = round(hours * 60 / recording.interval_min)
            if frames > len(changes):
                raise ValueError(f"run {run} has fewer than {hours} h of rises")
            for method in ESTIMATORS:
                score, p_value = granger_tests(changes[:frames], method)
                yield pairs.assign(
                    run=run,
                    hours_observed=hours,
                    method=method,
                    score=score[source, target],
                    p_value=p_value[source, target],
                )


def auc_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Means and standard deviations over runs."""
    by_run = scores.groupby([*CASE, "run"], sort=False).apply(
        lambda own: pd.Series(
            {
                "auc": roc_auc_score(own.edge, own.score),
                "precision": average_precision_score(own.edge, own.score),
                "false_alarms": (own.p_value[~own.edge] < 0.05).mean(),
            }
        )
    )
    return (
        by_run.groupby(CASE, sort=False)
        .agg(
            runs=("auc", "size"),
            auc=("auc", "mean"),
            auc_sd=("auc", "std"),
            average_precision=("precision", "mean"),
            average_precision_sd=("precision", "std"),
            non_edges_below_5_percent=("false_alarms", "mean"),
        )
        .reset_index()
    )


def roc_curves(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean curve over runs."""
    curves = []
    for case, own in scores.groupby(CASE, sort=False):
        rates = [true_positive_rates(run.edge, run.score) for _, run in own.groupby("run")]
        curves.append(
            pd.DataFrame(
                dict(zip(CASE, case, strict=True)) | {"fpr": GRID, "tpr": np.mean(rates, axis=0)}
            )
        )
    return pd.concat(curves, ignore_index=True)


def p_value_table(scores: pd.DataFrame) -> pd.DataFrame:
    """The paper's Tables 1 and 2 (4 cells or fewer), with the median and range over runs."""
    small = scores.groupby("network").source.transform("nunique") <= 4
    pairs = scores[small & (scores.method == "afgc")].groupby(
        ["network", "hours_observed", "source", "target", "edge"], sort=False
    )
    return pairs.p_value.agg(median_p="median", lowest_p="min", highest_p="max").reset_index()


def published_cases(aucs: pd.DataFrame, sweeps: pd.DataFrame) -> pd.DataFrame:
    """AUCs in per cent, with their standard errors, under the names in published.yaml."""
    slowed = sweeps[sweeps.sweep == "interval_min"]
    rows = pd.concat(
        [
            aucs.assign(
                case=aucs.network + aucs.hours_observed.map(", {:g} h".format),
                auc_se=aucs.auc_sd / np.sqrt(aucs.runs),
            ),
            slowed.assign(case=slowed.network + slowed.x.map(", every {:g} min".format)),
        ]
    )
    wide = 100 * rows.pivot_table(["auc", "auc_se"], "case", "method", sort=False, dropna=False)
    return wide.auc.join(wide.auc_se.add_suffix("_se")).reset_index()
