"""`circakit compare`."""

from collections.abc import Sequence

from circakit.api.read import add_symbols
from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import prefix_errors
from circakit.rhythms.compare.analysis import compare_study
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.circular import DAY_H
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions


@fill_docstring
@records_provenance
def comparison(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    reference: str | None = None,
    within: str | None = None,
    period: float = DAY_H,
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
) -> Comparison:
    """Test for changes of rhythm, and give `compare`'s table with checks and a summary.

    Parameters
    ----------
    {table}
    {samples}
    {by}
    reference : str, optional
        The condition that changes are from. By default the first, or an ordered Categorical's.
    within : str, optional
        A column of the sheet. The conditions are compared in each of its levels, and the changes
        are tested for an interaction.
    period : float, default 24
        The period at which the rhythms are compared, in hours.
    {design}
    {scale}
    {zeros}
    {normalise}
    {symbols}
    {reading}

    Returns
    -------
    Comparison
        `.results` is `compare`'s table, `.checks` has a row for each sample, and `.overall` has the
        shift of phase and the ratio of amplitude that the rhythmic features have in common.

    Examples
    --------
    >>> print(circakit.comparison(*circakit.example()).summary())
    Of ... tested features, from control: ... same, ... gained, ... lost, ...
    Over ... rhythmic features, treated peaks ...
    Values: taken as counts, ...

    References
    ----------
    Smyth (2004) Linear models and empirical Bayes methods for assessing differential expression
    in microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3.
    """
    period = arguments.positive("period", period, "hours")
    options = arguments.prepare_options(scale, zeros, normalise, subject, adjust, normalise_to)
    fdr = arguments.false_discovery_rate("fdr", fdr)
    min_amplitude = arguments.non_negative("min_amplitude", min_amplitude)
    reference = arguments.condition_name("reference", reference)
    columns = options.named_columns
    if within is not None:
        columns = [*columns, arguments.text("within", within)]
    study = load_study(
        table,
        samples,
        ReadOptions(layout, id, value, sep, worksheet, layer, lights_on, by, columns),
    )
    with prefix_errors(file_names(table)):
        return compare_study(
            add_symbols(study, symbols),
            period,
            options,
            reference=reference,
            within=within,
            fdr=fdr,
            min_amplitude=min_amplitude,
        )


compare = make_table_function(
    comparison,
    "compare",
    """Test whether each feature's rhythm differs between conditions, and say how.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each feature: `id`, `status`, `p_value`, `q_value`, `change`, `change_detail`, a
        test and a 90% interval for the change in each of amplitude, peak and mesor (and period,
        given a cycle and a half), each condition's own estimates, and the input's columns of text.
        A row that could not be tested has a `q_value` of 1.
        `comparison` also gives the study's overall change and the sample checks, and feeds
        `circakit.plots`.

    Examples
    --------
    >>> changes = circakit.compare(*circakit.example())
    >>> changes[changes.id.str.endswith("lost")].change.mode().item()
    'lost'

    {References}
    """,
)
