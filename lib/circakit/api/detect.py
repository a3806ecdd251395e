"""`circakit detect`."""

import logging
from collections.abc import Sequence

from circakit.api.read import add_symbols
from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, check_choice, option, prefix_errors
from circakit.rhythms.detect.analysis import detect_study
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.detect.result import Detection
from circakit.rhythms.methods import DEFAULT_METHOD, METHODS
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.rhythms.result import DEFAULT_FDR
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import is_recording

log = logging.getLogger(__name__)


@fill_docstring
@records_provenance
def detection(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    period: tuple[float, float] = (CIRCADIAN.shortest, CIRCADIAN.longest),
    method: str = DEFAULT_METHOD,
    untimed: bool = False,
    species: str | None = None,
    hours: tuple[float, float] | None = None,
    subject: str | None = None,
    adjust: str | Sequence[str] | None = None,
    fdr: float = DEFAULT_FDR,
    min_amplitude: float = 0,
    scale: str = "auto",
    zeros: str = "auto",
    normalise: bool | None = None,
    normalise_to: str | Sequence[str] | None = None,
    symbols: str | None = None,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    layer: str | None = None,
    lights_on: str | None = None,
    model: RhythmDetector | None = None,
) -> Detection:
    """Test each feature for a rhythm, and give `detect`'s table with sample checks and a summary.

    Parameters
    ----------
    {table}
    {samples}
    {by}
    period : (float, float), default (20, 28)
        The shortest and the longest period to search, in hours.
    method : str, default "circakit"
        Our own detector; "biocycle", which is BIO_CYCLE as published, and needs the extra `train`
        to train its networks once for each set of times; or a baseline such as "jtk". A wrong name
        lists them all. Under `scale="auto"`, all but our own take the values as they are.
    untimed : bool, default False
        The samples have no times. These are inferred from the clock genes, as by `clock` with
        `cohort`, and the other rows are tested against them. `.stamps` then has the times.
    species : {"mouse", "human"}, optional
        With `untimed`. By default mouse, but symbols in capitals need it said.
    hours : (float, float), optional
        With `untimed`: the samples were all taken between these hours.
    {design}
    {scale}
    {zeros}
    {normalise}
    {symbols}
    {reading}
    model : RhythmDetector, optional
        In place of the shipped one.

    Returns
    -------
    Detection
        `.results` is `detect`'s table, and `.checks` has a row for each sample.

    Examples
    --------
    >>> found = circakit.detection(*circakit.example())
    >>> found
    <Detection: Rhythmic at q < 0.05, of the features tested: ... See .results and .summary()>
    >>> set(found.checks.status)
    {'ok'}

    References
    ----------
    Agostinelli et al. (2016) What time is it? Deep learning approaches for circadian rhythms.
    Bioinformatics 32:i8.
    """
    check_choice("method", method, METHODS)
    periods = arguments.period_range(period)
    options = arguments.prepare_options(scale, zeros, normalise, subject, adjust, normalise_to)
    fdr = arguments.false_discovery_rate("fdr", fdr)
    min_amplitude = arguments.non_negative("min_amplitude", min_amplitude)
    if options.named_columns and method != DEFAULT_METHOD:
        raise InputError(
            f"{option('method', method)} cannot adjust for {options.named_columns[0]!r}. Leave "
            "out the method, or the column."
        )
    if model is not None and method != DEFAULT_METHOD:
        raise InputError(f"{option('model')} is not for {option('method', method)}.")
    reading = ReadOptions(
        layout, id, value, sep, worksheet, layer, lights_on, by, options.named_columns
    )
    _check_untimed_options(arguments.flag("untimed", untimed), species, hours, method, periods)
    if untimed:
        # Imported here, since a timed study needs none of the clock.
        from circakit.api.untimed import read_untimed
        from circakit.timing.untimed import detect_untimed

        study, clock, timing = read_untimed(table, samples, reading, options, species, hours)
        with prefix_errors(file_names(table)):
            study = add_symbols(study, symbols)
            return detect_untimed(
                study, clock, timing, options, fdr=fdr, min_amplitude=min_amplitude, model=model
            )

    study = load_study(table, samples, reading)
    if is_recording(study):
        log.warning("For a reporter's recording, which damps and drifts, use `circakit period`.")
    with prefix_errors(file_names(table)):
        return detect_study(
            add_symbols(study, symbols),
            periods,
            options,
            method=method,
            fdr=fdr,
            min_amplitude=min_amplitude,
            model=model,
        )


detect = make_table_function(
    detection,
    "detect",
    """Test each feature for a rhythm, and estimate its period, peak and amplitude.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each feature and condition: `id`, `status`, `score`, `p_value`, `q_value`,
        `period_h`, `amplitude`, `mesor`, `peak_h` with its 90% interval, `n_values`,
        `period_note`, and the input's columns of text.
        `detection` also gives the sample checks, and feeds `circakit.plots`.

    Examples
    --------
    >>> table = pd.DataFrame(
    ...     [[7.0, 8.1, 9.0, 8.9, 8.0, 7.1]], ["Dbp"], ["ZT0", "ZT4", "ZT8", "ZT12", "ZT16", "ZT20"]
    ... )
    >>> round(circakit.detect(table).peak_h.item())
    10

    {References}
    """,
)


def _check_untimed_options(
    untimed: bool, species: object, hours: object, method: str, periods: PeriodRange
) -> None:
    """Refuse the options that need `untimed` without it, and those that it cannot obey with it."""
    for name, given in (("species", species), ("hours", hours)):
        if given is not None and not untimed:
            raise InputError(f"{option(name)} needs {option('untimed', True)}.")
    if untimed and method != DEFAULT_METHOD:
        raise InputError(
            f"{option('method', method)} cannot allow for inferred times, and most of its calls "
            f"could be false. Leave it out with {option('untimed', True)}."
        )
    if untimed and periods not in (CIRCADIAN, (24, 24)):
        raise InputError(
            f"inferred times show no period but 24 h. Leave out {option('period')} with "
            f"{option('untimed', True)}."
        )
