"""`circakit network`."""

import logging

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from circakit.arrays import Array
from circakit.errors import InputError, check_choice, some
from circakit.networks.afgc import ESTIMATORS, granger_tests
from circakit.networks.granger import LAGS
from circakit.networks.rises import WINDOW_H, differenced_rises
from circakit.networks.traces import Traces, parse_traces

log = logging.getLogger(__name__)

METHODS = ("auto", *ESTIMATORS)
SLOWEST_MIN = 5
MOST_CELLS = 500


def network(
    traces: pd.DataFrame,
    *,
    interval: float | None = None,
    method: str = "auto",
    fdr: float = 0.1,
) -> pd.DataFrame:
    """Test every ordered pair of cells for a direct influence of `source` on `target`.

    `traces` has `time_h` and a column for each cell, or only cells, with `interval` in minutes.
    Pairs are `called` at the false-discovery rate `fdr`.
    """
    check_choice("method", method, METHODS)
    if not 0 < fdr < 1:
        raise InputError("the false-discovery rate must be between 0 and 1.")
    recording = parse_traces(traces, interval)
    changes = _usable_changes(recording)
    # The LASSO's p-values rest on an approximation, so it is never chosen for the user.
    method = "afgc" if method == "auto" else method
    try:
        statistics, p_values = granger_tests(changes, method)
    except np.linalg.LinAlgError as error:
        raise InputError("some cells are copies or sums of others. Remove them.") from error
    source, target = np.nonzero(~np.eye(len(recording.cells), dtype=bool))
    q_values = false_discovery_control(p_values[source, target])
    log.info(
        "%s on %d cells and %.3g h of rises: %d pairs called at a false-discovery rate of %g. "
        "The method is validated on simulated mRNA only.",
        method,
        len(recording.cells),
        len(changes) * recording.interval_min / 60,
        (q_values <= fdr).sum(),
        fdr,
    )
    return pd.DataFrame(
        {
            "source": np.take(recording.cells, source),
            "target": np.take(recording.cells, target),
            "score": statistics[source, target],
            "called": q_values <= fdr,
            "p_value": p_values[source, target],
            "q_value": q_values,
        }
    )


def _usable_changes(recording: Traces) -> Array:
    cells = len(recording.cells)
    if recording.interval_min > SLOWEST_MIN:
        raise InputError(
            f"there is a frame every {recording.interval_min:g} min, but AFGC is near chance "
            f"unless there is one every {SLOWEST_MIN} min or faster."
        )
    if cells > MOST_CELLS:
        raise InputError(
            f"{cells} cells are past the limit of {MOST_CELLS}. Analyse them in groups."
        )
    changes = differenced_rises(recording.values, recording.interval_min)
    needed = 2 * LAGS * (cells + 1)
    if len(changes) < needed:
        raise InputError(
            f"the recording has {len(changes)} frames in rises of {WINDOW_H:g} h or more, but "
            f"{cells} cells need {needed}. Record for longer, or analyse fewer cells."
        )
    if (flat := np.flatnonzero(np.ptp(changes, axis=0) == 0)).size:
        raise InputError(
            f"{some(np.take(recording.cells, flat))}: no fluctuation. Remove these cells."
        )
    return changes
