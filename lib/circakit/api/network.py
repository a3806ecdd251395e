"""`circakit network`."""

import logging

import numpy as np
import pandas as pd
from scipy.special import expit

from circakit.errors import InputError, check_choice, some
from circakit.networks import afgc
from circakit.networks.learned import model as learned
from circakit.networks.traces import alive, bridged, parse_traces
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

log = logging.getLogger(__name__)

METHODS = ("auto", *afgc.ESTIMATORS, "learned")
SLOWEST_FOR_AFGC_MIN = 5
CAVEAT = (
    "The methods are validated on simulated mRNA only, and fail on simulated protein. "
    "An edge from a luminescence recording is a hypothesis."
)


def network(
    traces: pd.DataFrame,
    *,
    interval: float | None = None,
    method: str = "auto",
    fdr: float = 0.1,
    model: learned.PairScorer | None = None,
) -> pd.DataFrame:
    """Score every ordered pair of cells for a direct influence of `source` on `target`.

    `traces` has `time_h` and a column for each cell, or only cells, with `interval` in minutes.
    Pairs are `called` at the false-discovery rate `fdr`.
    """
    check_choice("method", method, METHODS)
    if not 0 < fdr < 1:
        raise InputError("the false-discovery rate must be between 0 and 1.")
    recording = parse_traces(traces, interval)
    names, living = np.array(recording.cells), alive(recording)
    if living.sum() < 2:
        raise InputError(f"fewer than two cells change over time: {some(names[~living])} do not.")
    if not living.all():
        log.warning("Left out as dead: %s.", some(names[~living]))
    if gaps := np.isnan(recording.values[:, living]).mean():
        log.warning("%.2g%% of the values are missing.", 100 * gaps)
    method, found = _infer(recording.values[:, living], recording.interval_min, method, model)

    source, target = np.nonzero(~np.eye(len(names), dtype=bool))
    table = pd.DataFrame({"source": names[source], "target": names[target]})
    both = living[source] & living[target]
    for name, matrix in found.items():
        table.loc[both, name] = matrix[~np.eye(len(matrix), dtype=bool)]
    tested = table.score.notna()
    table.loc[tested, "q_value"] = (
        learned.false_discovery_rates(table.probability[tested].to_numpy())
        if method == "learned"
        else q_values(table.p_value[tested].to_numpy())
    )
    table.insert(3, "called", table.q_value <= fdr)
    table["status"] = np.select([tested, both], ["ok", "out_of_phase"], "dead_cell")
    called = table.called.sum()
    log.warning("%s: %d pairs called at a false-discovery rate of %g.", method, called, fdr)
    log.warning(CAVEAT)
    return table


def _infer(
    values: Array, interval: float, method: str, model: learned.PairScorer | None
) -> tuple[str, dict[str, Array]]:
    """`auto` takes AFGC if it can test every cell. The LASSO's p-values are only approximate."""
    fast = interval <= SLOWEST_FOR_AFGC_MIN and method != "learned"
    groups = afgc.usable_groups(values, interval) if fast else []
    days = len(values) * interval / 60 / 24
    learnable = interval <= learned.SLOWEST_MIN and days >= learned.FEWEST_DAYS
    if method == "auto":
        whole = sum(len(cells) for cells, _ in groups) == values.shape[1]
        method = "afgc" if whole or (fast and not learnable) else "learned"
    if method == "learned":
        if not learnable:
            raise InputError(
                f"there are {days:.3g} days with a frame every {interval:g} min, but the learned "
                f"method needs {learned.FEWEST_DAYS} days, at {learned.SLOWEST_MIN} min or faster."
            )
        odds = (model or learned.PairScorer.load()).log_odds(bridged(values), interval)
        return method, {"score": odds, "probability": expit(odds)}
    if not fast:
        raise InputError(
            f"there is a frame every {interval:g} min, but AFGC is near chance unless there is one "
            f"every {SLOWEST_FOR_AFGC_MIN} min or faster. Use the method 'learned'."
        )
    if not groups:
        raise InputError(
            f"AFGC needs {afgc.frames_needed(values.shape[1])} frames without a gap in which "
            "these cells rise together, at 5 h a cycle. Record for longer, or analyse fewer cells."
        )
    try:
        statistics, p_values = afgc.tests_by_group(groups, values.shape[1], method)
    except np.linalg.LinAlgError as error:
        raise InputError("some cells are copies or sums of others. Remove them.") from error
    return method, {"score": statistics, "p_value": p_values}
