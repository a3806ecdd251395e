"""`circakit pathways`."""

from collections.abc import Sequence

from circakit.api.read import add_symbols
from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, option, prefix_errors, wrong_type
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.pathways.analysis import DEFAULT_SIZE, analyse_pathways
from circakit.rhythms.pathways.result import Pathways
from circakit.rhythms.result import DEFAULT_FDR
from circakit.tables.gene_sets import GeneSets, load_gene_sets
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions


@fill_docstring
@records_provenance
def pathway_analysis(
    table: Table,
    samples: Samples = None,
    *,
    sets: GeneSets,
    size: tuple[int, int] = DEFAULT_SIZE,
    by: str | None = None,
    period: tuple[float, float] = (CIRCADIAN.shortest, CIRCADIAN.longest),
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
) -> Pathways:
    """Test sets of genes for rhythms, and give `pathways`' table with sample checks and a summary.

    Parameters
    ----------
    {table}
    {samples}
    sets : path or dict
        A GMT file, or lists of names by set. They match identifiers or symbols, in any letter case.
    size : (int, int), default (10, 500)
        The fewest and the most members that a set may have, among the genes that can be tested.
    {by}
    period : (float, float), default (20, 28)
        The shortest and the longest period to search, in hours.
    {design}
    {scale}
    {zeros}
    {normalise}
    {symbols}
    {reading}

    Returns
    -------
    Pathways
        `.results` is `pathways`' table, and `.checks` has a row for each sample.

    Examples
    --------
    >>> table, sheet = circakit.example()
    >>> circakit.pathway_analysis(table, sheet, sets={"first": table.iloc[:20, 0]})
    <Pathways: In control, of 1 sets, ... See .results and .summary()>
    """
    periods = arguments.period_range(period)
    options = arguments.prepare_options(scale, zeros, normalise, subject, adjust, normalise_to)
    fdr = arguments.false_discovery_rate("fdr", fdr)
    min_amplitude = arguments.non_negative("min_amplitude", min_amplitude)
    size = _size_range(size)
    members = load_gene_sets(sets)
    reading = ReadOptions(
        layout, id, value, sep, worksheet, layer, lights_on, by, options.named_columns
    )
    study = load_study(table, samples, reading)
    with prefix_errors(file_names(table)):
        study = add_symbols(study, symbols)
        return analyse_pathways(
            study, members, periods, options, size=size, fdr=fdr, min_amplitude=min_amplitude
        )


def _size_range(given: object) -> tuple[int, int]:
    """Check `size` for two whole numbers, the smaller first."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise wrong_type("size", given, "the fewest and the most members, as in (10, 500)")
    fewest, most = (arguments.whole_number("size", end) for end in given)
    if not 1 <= fewest <= most:
        raise InputError(f"{option('size')} takes two numbers of 1 or more, the smaller first.")
    return fewest, most


pathways = make_table_function(
    pathway_analysis,
    "pathways",
    """Test each set of genes for a rhythm as a whole, and for being more in step than other genes.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each set and condition: `set`, `condition`, `features`, `p_value`, `q_value`,
        `peak_h` with its 90% interval, `amplitude`, `enrichment_p_value`, `enrichment_q_value`,
        and the `leading` members. `pathway_analysis` also gives the sample checks, and feeds
        `circakit.plots`.

    Examples
    --------
    >>> table, sheet = circakit.example()
    >>> sets = {"first": table.iloc[:20, 0], "second": table.iloc[20:50, 0]}
    >>> circakit.pathways(table, sheet, sets=sets).features.tolist()
    [20, 20, 30, 30]
    """,
)
