"""`circakit clock`."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError, check_choice, some
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.genes import NOT_IN_PANEL, PANEL, SYMBOLS, check_mouse, places_of
from circakit.tables.sample_rows import row_names, turn
from circakit.timing.model import ClockModel
from circakit.timing.stamps import FEWEST_GENES, ROWS_THAT_SHOW_SCALE, stamp

log = logging.getLogger(__name__)

MOST_COVARIATES = 20
ANNOTATIONS = {"length", "gene_length", "width", "start", "end", "strand", "chr", "chromosome"}


def clock(
    table: pd.DataFrame,
    *,
    cohort: bool = False,
    tissue: str | None = None,
    species: str | None = None,
    model: ClockModel | None = None,
) -> pd.DataFrame:
    """Estimate the time of day (ZT) at which each mouse sample in `table` was taken.

    Genes are symbols, Entrez IDs or Ensembl IDs, in the index, the first column or a text column.
    `cohort` declares that the samples are one tissue, collected around the clock.
    """
    model = model or ClockModel.load()
    if tissue is not None:
        check_choice("tissue", tissue := tissue.lower(), model.tissues)
    if species is not None and species.lower() != "mouse":
        raise InputError(f"the model is for mouse only, not {species!r}.")
    table = table.to_frame() if isinstance(table, pd.Series) else table
    if len(set(places_of(table.columns)) - {NOT_IN_PANEL}) >= FEWEST_GENES:  # Samples in rows.
        table = _genes_from_columns(table)
    ids, columns = cells.split_ids(table)
    numeric = np.array([_is_sample(*item) for item in columns.items()], dtype=bool)
    if not numeric.any():
        raise InputError("no column holds numbers. Put genes in rows and samples in columns.")
    candidates = [ids, *columns.loc[:, ~numeric].to_numpy().T]
    matches = [places_of(names) for names in candidates]
    best = int(np.argmax([len(set(places)) for places in matches]))
    check_mouse(candidates[best], declared=species is not None)
    for names in candidates:
        if not _counts_rows(names):
            check_mouse(names, declared=True)  # Human IDs beside the symbols.
    places, samples = matches[best], columns.loc[:, numeric]
    if (places < 0).all() and (places_of(table.columns) >= 0).any():
        raise InputError(f"the genes are in columns, but under {FEWEST_GENES} are the model's.")
    absent = [symbol for place, symbol in enumerate(SYMBOLS) if place not in places]
    log.info(
        "Read %d samples, with %d of the model's %d genes%s%s.",
        samples.shape[1],
        len(PANEL) - len(absent),
        len(PANEL),
        f" (lacking {some(absent)})" if absent else "",
        "" if numeric.all() else f"; not samples: {some(columns.columns[~numeric])}",
    )
    stamps = stamp(cells.as_numbers(samples, ids), places, model, cohort=cohort, tissue=tissue)
    stamps.insert(0, "sample", cells.labels(samples))
    return stamps


def _genes_from_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Other genes serve only to show the scale, which a column such as read depth would upset."""
    features = turn(table, row_names(table)).features
    in_panel = places_of(features.index) >= 0
    others = features[~in_panel]
    if len(others) < ROWS_THAT_SHOW_SCALE + MOST_COVARIATES:
        return features[in_panel]
    highest = np.fmax.reduce(cells.as_numbers(others, others.index), axis=1, initial=-np.inf)
    return pd.concat([features[in_panel], others.iloc[np.argsort(highest)[:-MOST_COVARIATES]]])


def _is_sample(label: object, column: pd.Series) -> bool:
    described = cells.key(label) in ANNOTATIONS or cells.names_features(label)
    return not described and cells.mostly_numbers(column)


def _counts_rows(names: Array) -> bool:
    """Row numbers include every small Entrez ID, the human ones too."""
    return any(
        all(str(name) == str(number) for number, name in enumerate(names, first))
        for first in (0, 1)
    )
