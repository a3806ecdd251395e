"""AnnData, which has samples in rows, `obs` for their sheet and `var` for the features."""

from typing import Any

import numpy as np

from circakit.errors import InputError, require_extra
from circakit.files import PathLike
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import distinct, features_of
from circakit.tables.options import ReadOptions

# About as many as a text file of the largest size holds.
MOST_VALUES = 100_000_000


def is_anndata(table: object) -> bool:
    """Told without importing anndata, which is slow to load and may not be installed."""
    return any(kind.__name__ == "AnnData" for kind in type(table).__mro__)


def read_h5ad(path: PathLike, options: ReadOptions) -> Study:
    require_extra("anndata", "anndata", "An .h5ad file")
    import anndata

    try:
        data = anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot be read as AnnData: {error}.") from error
    try:
        return from_anndata(data, options)
    finally:
        data.file.close()


def from_anndata(data: Any, options: ReadOptions) -> Study:
    if data.n_obs * data.n_vars > MOST_VALUES:
        raise InputError(
            f"{data.n_obs:,} by {data.n_vars:,} is past the limit of {MOST_VALUES:,} values. "
            "Sum single cells into samples first."
        )
    if (matrix := data.to_memory().X if data.isbacked else data.X) is None:
        raise InputError("X is empty. Put the layer to analyse there.")
    values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float).T
    samples = data.obs.rename(columns={"sample": "obs_sample"}).rename_axis(None)
    about = data.var.rename_axis(None).reset_index(names="")
    about.columns = distinct(about.columns.astype(str))
    if options.id:
        cells.column(about, cells.normalise_header(options.id))
        features, _ = features_of(about.rename(columns={"": "var_names"}), options)
    else:
        features = about.rename(columns={"": "id", "id": "id.1"})
    return Study(values, samples, features)
