"""Inferring a network from traces: choose a method, score every ordered pair, and call edges."""

import logging

import numpy as np
import pandas as pd
from scipy.special import expit

from circakit.errors import InputError, format_names
from circakit.networks import afgc
from circakit.networks.learned import model as learned
from circakit.networks.result import Inference
from circakit.networks.traces import Traces, find_live_cells, interpolate_gaps
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

log = logging.getLogger(__name__)

NETWORK_METHODS = ("auto", *afgc.ESTIMATORS, "learned")
SLOWEST_FOR_AFGC_MIN = 5


def infer_network(
    traces: Traces, method: str, fdr: float, model: learned.PairScorer | None
) -> Inference:
    """Score every ordered pair of cells, and call edges at the false-discovery rate `fdr`."""
    is_live = _checked_live_cells(traces)
    values = traces.values[:, is_live]
    chosen = _choose_method(traces) if method == "auto" else method
    if chosen == "learned":
        _check_learned_applies(traces)
        scores = _learned_scores(values, traces.interval_min, model)
    else:
        scores = _afgc_scores(values, traces.interval_min, chosen)

    # AFGC's calls do not hold their rate, so they are made only if it was asked for by name.
    make_calls = method != "auto" or chosen == "learned"
    pairs = _tabulate_pairs(traces.cells, is_live, scores, fdr, make_calls=make_calls)
    result = Inference(pairs, chosen, fdr)
    for alert in result.alerts:
        log.warning(alert)
    return result


def _checked_live_cells(traces: Traces) -> Array:
    """Mark the live cells, and tell the user of dead ones and of gaps."""
    is_live = find_live_cells(traces)
    dead = format_names(np.array(traces.cells)[~is_live])
    if is_live.sum() < 2:
        raise InputError(f"fewer than two cells change over time: {dead} do not.")
    if not is_live.all():
        log.warning("Left out as dead: %s.", dead)
    if share_missing := np.isnan(traces.values[:, is_live]).mean():
        log.warning("%.2g%% of the values are missing.", 100 * share_missing)
    return is_live


def _days(traces: Traces) -> float:
    return len(traces.values) * traces.interval_min / 60 / 24


def _learned_applies(traces: Traces) -> bool:
    return (
        traces.interval_min <= learned.LONGEST_INTERVAL_MIN and _days(traces) >= learned.FEWEST_DAYS
    )


def _choose_method(traces: Traces) -> str:
    """Prefer the learned method. AFGC stands in where a recording is fast, but too short for it."""
    if traces.interval_min <= SLOWEST_FOR_AFGC_MIN and not _learned_applies(traces):
        return "afgc"
    return "learned"


def _check_learned_applies(traces: Traces) -> None:
    if not _learned_applies(traces):
        raise InputError(
            f"there are {_days(traces):.3g} days with a frame every {traces.interval_min:g} min, "
            f"but the learned method needs {learned.FEWEST_DAYS} days, at "
            f"{learned.LONGEST_INTERVAL_MIN} min or faster."
        )


def _learned_scores(
    values: Array, interval_min: float, model: learned.PairScorer | None
) -> dict[str, Array]:
    """Score `values` (frames, cells) by log odds and probability, each as (sources, targets)."""
    model = model or learned.PairScorer.load()
    log_odds = model.log_odds(interpolate_gaps(values), interval_min)
    return {"score": log_odds, "probability": expit(log_odds)}


def _afgc_scores(values: Array, interval_min: float, method: str) -> dict[str, Array]:
    """Score `values` (frames, cells) by F statistic and p-value, each as (sources, targets).

    The tests are for Granger causality (Pourzanjani, Herzog and Petzold 2015). A pair whose cells
    never rise together gets NaN.
    """
    if interval_min > SLOWEST_FOR_AFGC_MIN:
        raise InputError(
            f"there is a frame every {interval_min:g} min, but AFGC is near chance unless there is "
            f"one every {SLOWEST_FOR_AFGC_MIN} min or faster. Use the method 'learned'."
        )
    n_cells = values.shape[1]
    groups = afgc.usable_groups(values, interval_min)
    if not groups:
        raise InputError(
            f"AFGC needs {afgc.frames_needed(n_cells)} frames without a gap in which "
            "these cells rise together, at 5 h a cycle. Record for longer, or analyse fewer cells."
        )
    try:
        statistics, p_values = afgc.granger_tests_by_group(groups, n_cells, method)
    except np.linalg.LinAlgError as error:
        raise InputError("some cells are copies or sums of others. Remove them.") from error
    return {"score": statistics, "p_value": p_values}


def _tabulate_pairs(
    cells: list[str], is_live: Array, scores: dict[str, Array], fdr: float, *, make_calls: bool
) -> pd.DataFrame:
    """Make a row for each ordered pair of cells, from the matrices of the live cells' scores."""
    names = np.array(cells)
    source, target = np.nonzero(~np.eye(len(names), dtype=bool))
    pairs = pd.DataFrame({"source": names[source], "target": names[target]})
    both_live = is_live[source] & is_live[target]
    for column, matrix in scores.items():
        pairs.loc[both_live, column] = matrix[~np.eye(len(matrix), dtype=bool)]

    scored = pairs.score.notna()
    pairs["q_value"] = np.nan
    if "probability" in scores:
        probabilities = pairs.probability[scored].to_numpy()
        pairs.loc[scored, "q_value"] = learned.false_discovery_rates(probabilities)
    elif make_calls:
        pairs.loc[scored, "q_value"] = q_values(pairs.p_value[scored].to_numpy())
    pairs.insert(3, "called", pairs.q_value <= fdr)
    status_if_scored = "ok" if make_calls else "too_short"
    pairs["status"] = np.select(
        [scored, both_live], [status_if_scored, "out_of_phase"], "dead_cell"
    )
    return pairs
