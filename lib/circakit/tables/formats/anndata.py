"""Reading AnnData, which has samples in rows, `obs` for their sheet and `var` for the features."""

from typing import Any

import numpy as np

from circakit.errors import InputError, require_extra
from circakit.files import PathLike
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import identify_features
from circakit.tables.options import ReadOptions

# This is about as many as a text file of the largest size holds.
MOST_ANNDATA_VALUES = 100_000_000


def is_anndata(table: object) -> bool:
    """Recognise an AnnData without importing anndata, which is slow and may not be installed."""
    return any(base.__name__ == "AnnData" for base in type(table).__mro__)


def read_h5ad(path: PathLike, options: ReadOptions) -> Study:
    """Read an .h5ad file as a Study. Its size is checked before its values are loaded."""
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
    """Make a Study of an AnnData's `X`. Features are named by `var_names` or by `options.id`."""
    if data.n_obs * data.n_vars > MOST_ANNDATA_VALUES:
        raise InputError(
            f"{data.n_obs:,} by {data.n_vars:,} is past the limit of {MOST_ANNDATA_VALUES:,} "
            "values. Sum single cells into samples first."
        )
    matrix = data.to_memory().X if data.isbacked else data.X
    if matrix is None:
        raise InputError("X is empty. Put the layer to analyse there.")
    if hasattr(matrix, "toarray"):
        matrix = matrix.toarray()
    samples = data.obs.rename(columns={"sample": "obs_sample"}).rename_axis(None)
    annotation = data.var.rename_axis(None).reset_index(names="")
    annotation.columns = cells.number_repeats(annotation.columns.astype(str))
    if options.id:
        cells.get_column(annotation, options.id)  # This refuses a column that is not there.
        features, _ = identify_features(annotation.rename(columns={"": "var_names"}), options)
    else:
        features = annotation.rename(columns={"": "id", "id": "id.1"})
    return Study(np.asarray(matrix, dtype=float).T, samples, features)
