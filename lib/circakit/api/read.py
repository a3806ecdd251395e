"""`circakit.read_study`, and the gene symbols that the commands add on request."""

from dataclasses import replace

from circakit.api.support.docstrings import fill_docstring
from circakit.study import Study
from circakit.tables.layout.identifiers import text_columns
from circakit.tables.load import Samples, Table, load_study
from circakit.tables.options import ReadOptions


@fill_docstring
def read_study(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    layer: str | None = None,
    lights_on: str | None = None,
    symbols: str | None = None,
) -> Study:
    """Read a time course as `detect` and `compare` do, to look at it or change it first.

    Parameters
    ----------
    {table}
    {samples}
    {by}
    {reading}
    {symbols}

    Returns
    -------
    Study
        Its samples are in order of time, with `time_h`, `condition` and the sheet's other columns.

    Examples
    --------
    >>> table, sheet = circakit.example()
    >>> study = circakit.read_study(table, sheet.assign(batch=1))
    >>> study.values.shape, list(study.samples)
    ((1000, 48), ['sample', 'time_h', 'condition', 'batch'])
    """
    options = ReadOptions(layout, id, value, sep, worksheet, layer, lights_on, by)
    return add_symbols(load_study(table, samples, options), symbols)


def add_symbols(study: Study, species: str | None) -> Study:
    """Look up the features' gene symbols, given a species. Those in the table are kept."""
    if species is None:
        return study
    # Imported here, since a run that downloads nothing should not wait for an HTTP client.
    from circakit.remote.gene_names import look_up_symbols

    features = study.features.copy()
    symbols = look_up_symbols(features[["id", *text_columns(study)]], species)
    if "symbol" in features:
        symbols = features.pop("symbol").replace("", None).fillna(symbols)
    features.insert(1, "symbol", symbols)
    return replace(study, features=features, symbol_column="symbol")
