"""`circakit.read_study`, and what the commands add to a study or take from it."""

from dataclasses import replace

import pandas as pd

from circakit.api.manual import documented
from circakit.study import Study
from circakit.tables.identifiers import text_columns
from circakit.tables.load import Samples, Table, load
from circakit.tables.options import Options


@documented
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
    options = Options(layout, id, value, sep, worksheet, by)
    return with_symbols(load(table, samples, options), symbols)


def with_symbols(study: Study, species: str | None) -> Study:
    """A symbol that the table has already is kept."""
    if species is None:
        return study
    # Imported here, since a run that downloads nothing should not wait for an HTTP client.
    from circakit.remote.gene_names import symbols_of

    features = study.features.copy()
    found = symbols_of(features[["id", *text_columns(study)]], species)
    own = features.pop("symbol").replace("", None) if "symbol" in features else found
    features.insert(1, "symbol", own.fillna(found))
    return replace(study, features=features)


def with_text_columns(results: pd.DataFrame, study: Study) -> pd.DataFrame:
    """`results` has the same number of rows for each feature, in the study's order."""
    about = study.features[text_columns(study)]
    about = about.rename(columns=lambda name: f"input.{name}" if name in results else name)
    rows = results.index // (len(results) // len(about))
    return pd.concat([results, about.iloc[rows].set_axis(results.index)], axis=1)
