"""`circakit period`."""

import math

from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, option, prefix_errors
from circakit.recordings.analysis import analyse_recording
from circakit.recordings.result import Periodicity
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
    within: str | None = None,
    treatment: float | None = None,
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
    layer: str | None = None,
    lights_on: str | None = None,
) -> Periodicity:
    """Run `period`, and also compare the conditions, sum them up, and keep the fits for plots.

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
        The condition that the others are compared with. By default one named as a control, a
        dose of 0, or the first.
    within : str, optional
        The sheet's column of plates or experiments. Each has its own reference.
    treatment : float, optional
        The hour of a pulse or a change of medium. Each trace gets its step of phase at that hour,
        and its periods before and after.
    from_, to : float, optional
        The stretch to analyse, in hours. The opening transient need not be cut off.
    period : (float, float), default (16, 36)
        The shortest and the longest period, in hours.
    fdr : float, default 0.05
        The false-discovery rate at which traces are called rhythmic.
    interval : float, optional
        The minutes between frames, for a table without times, or whose times name no unit.
    layout : {"columns", "rows", "long"}, optional
        Traces in columns, traces in rows, or a reading in each row. This and the next four are
        needed only if the table could be read in more than one way.
    id : str, optional
        The column that names the traces, in rows or in a long table.
    value : str, optional
        A long table's column of readings, or one of a Gen5 export's reads.
    sep : str, optional
        A text file's separator.
    worksheet : str, optional
        By default, a workbook's first visible worksheet that holds a table.
    layer : str, optional
        An AnnData's layer. By default `counts` if there is one, and otherwise `X`.
    lights_on : str, optional
        Such as "07:00". Dates and clock times become hours since lights-on of the first day.

    Returns
    -------
    Periodicity
        `.results` is `period`'s table. `.groups` has a row for each condition: its mean period,
        first peak, amplitude, damping and phase shift, each one's change with a 90% interval and a
        p-value, and a test of its share of rhythmic traces.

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
    fdr = arguments.false_discovery_rate("fdr", fdr)
    start = -math.inf if from_ is None else arguments.number("from_", from_, "a number of hours")
    end = math.inf if to is None else arguments.number("to", to, "a number of hours")
    interval = None if interval is None else arguments.positive("interval", interval, "minutes")
    if treatment is not None:
        treatment = arguments.number("treatment", treatment, "a number of hours")
    reference = arguments.condition_name("reference", reference)
    within = None if within is None else arguments.text("within", within)

    options = ReadOptions(
        layout=layout,
        id=id,
        value=value,
        sep=sep,
        worksheet=worksheet,
        layer=layer,
        lights_on=lights_on,
        by=by,
    )
    study = load_recording(traces, wells, options, interval)
    with prefix_errors(file_names(traces)):
        return analyse_recording(
            study,
            window=(start, end),
            period_range=(shortest, longest),
            fdr=fdr,
            treatment=treatment,
            reference=reference,
            within=within,
        )


period = make_table_function(
    periodicity,
    "period",
    """Give the period, first peak, amplitude and damping of each trace of a reporter recording.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each trace: `id`, `condition`, `status`, `p_value`, `q_value`, then `period_h`,
        `first_peak_h`, `amplitude`, `half_life_h` and `phase_shift_h` with their 90% intervals,
        `reset_h` or `period_before_h`, and the sheet's other columns. `periodicity` also compares
        the conditions.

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
