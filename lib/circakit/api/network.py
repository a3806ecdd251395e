"""`circakit network`."""

import logging

import numpy as np
import pandas as pd
from scipy.special import expit

from circakit.api.support import arguments
from circakit.api.support.docstrings import as_table, fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, check_choice, format_names, prefix_errors
from circakit.networks import afgc
from circakit.networks.learned import model as learned
from circakit.networks.result import Inference
from circakit.networks.traces import Traces, alive, bridged, traces_of
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values
from circakit.tables.load import Table, file_names, load_study
from circakit.tables.options import ReadOptions

log = logging.getLogger(__name__)

METHODS = ("auto", *afgc.ESTIMATORS, "learned")
SLOWEST_FOR_AFGC_MIN = 5


@fill_docstring
@records_provenance
def inference(
    traces: Table,
    *,
    interval: float | None = None,
    method: str = "auto",
    fdr: float = 0.1,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    model: learned.PairScorer | None = None,
) -> Inference:
    """As `network`, with a summary and the method that was used.

    Parameters
    ----------
    traces : DataFrame, path, AnnData or Study
        `time_h` and a column for each cell; or only cells, with `interval`.
    interval : float, optional
        The minutes between frames.
    method : {"auto", "afgc", "lasso-afgc", "learned"}, default "auto"
        "auto" takes "learned". With under three days of fast frames, it ranks the pairs by AFGC
        and calls none.
    fdr : float, default 0.1
        The false-discovery rate at which pairs are `called`.
    {reading}
    model : PairScorer, optional
        In place of the shipped one.

    Returns
    -------
    Inference
        `.results` is `network`'s table.

    Examples
    --------
    >>> circakit.inference(circakit.simulate("chain3", hours=120, interval=30))
    <Inference: learned: ... pairs called among 3 cells, ...>

    References
    ----------
    Pourzanjani, Herzog and Petzold (2015) On the inference of functional circadian networks using
    Granger causality. PLoS ONE 10:e0137540.
    """
    check_choice("method", method, METHODS)
    fdr = arguments.rate("fdr", fdr)
    interval = None if interval is None else arguments.positive("interval", interval, "minutes")
    options = ReadOptions(layout, id, value, sep, worksheet, timed=False, frames=True)
    study = load_study(traces, None, options)
    with prefix_errors(file_names(traces)):
        return _pairs(traces_of(study, interval), method, fdr, model)


network = as_table(
    inference,
    "network",
    """Score every ordered pair of cells for a direct influence of `source` on `target`.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each ordered pair: `source`, `target`, `score`, `called`, `p_value` or
        `probability`, `q_value` and `status`.

    Examples
    --------
    >>> pairs = circakit.network(circakit.simulate("chain3", hours=150))
    >>> sorted(pairs.nlargest(2, "score")[["source", "target"]].agg(" to ".join, axis=1))
    ['m0 to m1', 'm1 to m2']

    {References}
    """,
)


def _pairs(
    recording: Traces, method: str, fdr: float, model: learned.PairScorer | None
) -> Inference:
    names, living = np.array(recording.cells), alive(recording)
    if living.sum() < 2:
        raise InputError(
            f"fewer than two cells change over time: {format_names(names[~living])} do not."
        )
    if not living.all():
        log.warning("Left out as dead: %s.", format_names(names[~living]))
    if gaps := np.isnan(recording.values[:, living]).mean():
        log.warning("%.2g%% of the values are missing.", 100 * gaps)
    used, found = _infer(recording.values[:, living], recording.interval_min, method, model)

    source, target = np.nonzero(~np.eye(len(names), dtype=bool))
    table = pd.DataFrame({"source": names[source], "target": names[target]})
    both = living[source] & living[target]
    for name, matrix in found.items():
        table.loc[both, name] = matrix[~np.eye(len(matrix), dtype=bool)]
    tested = table.score.notna()
    # AFGC's calls do not hold their rate, so they are made only on request.
    withheld = method == "auto" and used != "learned"
    table["q_value"] = np.nan
    if used == "learned":
        rates = learned.false_discovery_rates(table.probability[tested].to_numpy())
        table.loc[tested, "q_value"] = rates
    elif not withheld:
        table.loc[tested, "q_value"] = q_values(table.p_value[tested].to_numpy())
    table.insert(3, "called", table.q_value <= fdr)
    scored = "too_short" if withheld else "ok"
    table["status"] = np.select([tested, both], [scored, "out_of_phase"], "dead_cell")
    result = Inference(table, used, fdr)
    for alert in result.alerts:
        log.warning(alert)
    return result


def _infer(
    values: Array, interval: float, method: str, model: learned.PairScorer | None
) -> tuple[str, dict[str, Array]]:
    """The method that is used, and its columns as [source, target]."""
    fast = interval <= SLOWEST_FOR_AFGC_MIN
    days = len(values) * interval / 60 / 24
    learnable = interval <= learned.SLOWEST_MIN and days >= learned.FEWEST_DAYS
    if method == "auto":
        method = "afgc" if fast and not learnable else "learned"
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
    if not (groups := afgc.usable_groups(values, interval)):
        raise InputError(
            f"AFGC needs {afgc.frames_needed(values.shape[1])} frames without a gap in which "
            "these cells rise together, at 5 h a cycle. Record for longer, or analyse fewer cells."
        )
    try:
        statistics, p_values = afgc.tests_by_group(groups, values.shape[1], method)
    except np.linalg.LinAlgError as error:
        raise InputError("some cells are copies or sums of others. Remove them.") from error
    return method, {"score": statistics, "p_value": p_values}
