"""`circakit period`."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from circakit.api.support import arguments
from circakit.api.support.docstrings import as_table, fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, format_names, option, prefix_errors
from circakit.progress import track
from circakit.recordings.doses import in_order
from circakit.recordings.groups import compare_groups
from circakit.recordings.result import Periodicity, tabulate_traces
from circakit.recordings.trace import FEWEST_PER_CYCLE, fit_trace, longest_span
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.load import Samples, Table, file_names
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording


@fill_docstring
@records_provenance
def periodicity(
    traces: Table,
    wells: Samples = None,
    *,
    by: str | None = None,
    reference: str | float | None = None,
    from_: float | None = None,
    to: float | None = None,
    period: tuple[float, float] = (16, 36),
    fdr: float = 0.05,
    interval: float | None = None,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
) -> Periodicity:
    """As `period`, with a summary, the comparison of conditions, and the fits for `circakit.plots`.

    Parameters
    ----------
    traces : DataFrame, path, list of paths, AnnData or Study
        A column of times and one for each well, dish or cell; or a file of BioDare2, LumiCycle or
        BioTek Gen5.
    wells : DataFrame or path, optional
        `well` and `condition`, or the plate's grid. By default, a header that repeats is a
        condition, and so is each of several files.
    by : str, optional
        The sheet's column of conditions, or several with commas between. "none" pools all traces.
    reference : str or number, optional
        The condition that changes are from. By default one named as a control, a dose of 0, or
        the first.
    from_, to : float, optional
        The stretch to analyse, in hours. The opening transient need not be cut off.
    period : (float, float), default (16, 36)
        The shortest and the longest period, in hours.
    fdr : float, default 0.05
        The false-discovery rate at which traces are called rhythmic.
    interval : float, optional
        The minutes between frames, for a table without times.
    layout : {"columns", "rows", "long"}, optional
        Traces in columns, traces in rows, or a reading in each row. This and the next four are
        found unaided where the table has one reading.
    id : str, optional
        The column that names the traces, in rows or in a long table.
    value : str, optional
        A long table's column of readings, or one of a Gen5 export's reads.
    sep : str, optional
        A text file's separator.
    worksheet : str, optional
        By default, a workbook's first visible worksheet that holds a table.

    Returns
    -------
    Periodicity
        `.results` is `period`'s table. `.groups` has a row for each condition: its mean period,
        first peak, amplitude and damping, and each one's change with a 90% interval and a p-value.

    Examples
    --------
    >>> import numpy as np
    >>> hours = np.arange(0, 120, 0.5)
    >>> waves = 100 + 30 * np.cos(2 * np.pi * hours[:, None] / [23.9, 24.1, 30.9, 31.1])
    >>> traces = pd.DataFrame(waves, hours, ["WT", "WT", "mutant", "mutant"]).rename_axis("time_h")
    >>> circakit.periodicity(traces).groups[["condition", "period_h", "period_change_h"]].round(1)
      condition  period_h  period_change_h
    0        WT      24.0              NaN
    1    mutant      31.0              7.0
    """
    shortest, longest = arguments.period_range(period)
    if shortest == longest:
        raise InputError(f"{option('period')} is the range to search, so its ends must differ.")
    fdr = arguments.rate("fdr", fdr)
    start = -np.inf if from_ is None else arguments.number("from_", from_, "a number of hours")
    end = np.inf if to is None else arguments.number("to", to, "a number of hours")
    interval = None if interval is None else arguments.positive("interval", interval, "minutes")
    study = load_recording(
        traces, wells, ReadOptions(layout, id, value, sep, worksheet, by), interval
    )
    conditions = study.features["condition"]
    order = in_order(conditions, _reference(reference, list(conditions.unique())))
    with prefix_errors(file_names(traces)):
        study = _stretch(study, start, end, shortest)

    times = study.times
    with threadpool_limits(1):  # On matrices this small, more threads only spin.
        fits = [fit_trace(times, y, shortest, longest, fdr) for y in track(study.values, "Traces")]
    table = study.features[["id", "condition"]].join(
        tabulate_traces(fits, (shortest, longest), fdr)
    )
    rhythms = [f.rhythm if s == "ok" else None for f, s in zip(fits, table.status, strict=True)]
    others = [name for name in study.features if name not in (*table, "well")]
    results = table.join(pd.DataFrame({name: cells.typed(study.features[name]) for name in others}))
    return Periodicity(results, compare_groups(table, order), study, rhythms, (shortest, longest))


period = as_table(
    periodicity,
    "period",
    """Give the period, first peak, amplitude and damping of each trace of a reporter recording.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each trace: `id`, `condition`, `status`, `p_value`, `q_value`, then `period_h`,
        `first_peak_h`, `amplitude` and `half_life_h` with their 90% intervals, and the sheet's
        other columns. `periodicity` also compares the conditions.

    Examples
    --------
    >>> import numpy as np
    >>> hours = np.arange(0, 120, 0.5)
    >>> wave = 0.4 * 0.5 ** (hours / 48) * np.cos(2 * np.pi * (hours - 6) / 31)
    >>> traces = pd.DataFrame({"time_h": hours, "A1": 900 * np.exp(-hours / 90) * (1 + wave)})
    >>> circakit.period(traces)[["period_h", "first_peak_h", "amplitude"]].round(1)
       period_h  first_peak_h  amplitude
    0      31.0           6.0        0.4
    """,
)


def _reference(given: object, conditions: list[str]) -> str | None:
    """A dose may be written 0 in one place and 0.0 in another."""
    if given is None:
        return None
    (name,) = cells.tidied([given])
    if name in conditions:
        return name
    for own in conditions:
        if pd.to_numeric(own, errors="coerce") == pd.to_numeric(name, errors="coerce"):
            return own
    if conditions == [""]:
        raise InputError(
            f"{option('reference')} needs conditions. Give them with {option('wells')}."
        )
    raise InputError(
        f"{option('reference')} is {name!r}, but the conditions are {format_names(conditions, 20)}."
    )


def _stretch(study: Study, start: float, end: float, shortest: float) -> Study:
    times = study.times
    if not (kept := (start <= times) & (times <= end)).any():
        raise InputError(
            f"no frame lies from {start:g} to {end:g} h: "
            f"they run from {times[0]:g} to {times[-1]:g} h."
        )
    unit = "If the times are not in hours, name their column time_min, time_s or time_days"
    if kept.sum() > 1 and (step := np.median(np.diff(times[kept]))) > shortest / FEWEST_PER_CYCLE:
        raise InputError(
            f"there is a frame every {step:g} h, too few for a period of {shortest:g} h. {unit}; "
            f"or else raise the shortest period ({option('period')})."
        )
    if (span := np.ptp(times[kept])) > longest_span(shortest):
        raise InputError(
            f"the frames span {span:g} h, past the limit of {longest_span(shortest):g} h. {unit}; "
            f"or else analyse a part ({option('to')})."
        )
    return study if kept.all() else study.take(np.flatnonzero(kept))
