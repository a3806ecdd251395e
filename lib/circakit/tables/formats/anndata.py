"""Reading AnnData, which has samples in rows, `obs` for their sheet and `var` for the features."""

import logging
from typing import Any

import numpy as np

from circakit.errors import InputError, format_names, option, require_extra
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import identify_features
from circakit.tables.options import ReadOptions

log = logging.getLogger(__name__)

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
    except Exception as error:  # A damaged file can fail anywhere in anndata or h5py.
        raise InputError(f"cannot be read as AnnData: {error}.") from error
    try:
        return from_anndata(data, options)
    finally:
        data.file.close()


def from_anndata(data: Any, options: ReadOptions) -> Study:
    """Make a Study of an AnnData's layer. Features are named by `var_names` or by `options.id`."""
    if data.n_obs * data.n_vars > MOST_ANNDATA_VALUES:
        raise InputError(
            f"{data.n_obs:,} by {data.n_vars:,} is past the limit of {MOST_ANNDATA_VALUES:,} "
            "values. Sum single cells into samples first."
        )
    values, scale = _read_layer(data, options.layer)
    samples = data.obs.rename(columns={"sample": "obs_sample"}).rename_axis(None)
    annotation = data.var.rename_axis(None).reset_index(names="")
    annotation.columns = cells.number_repeats(annotation.columns.astype(str))
    if options.id:
        cells.get_column(annotation, options.id)  # This refuses a column that is not there.
        features, _ = identify_features(annotation.rename(columns={"": "var_names"}), options)
    else:
        features = annotation.rename(columns={"": "id", "id": "id.1"})
    return Study(values.T, samples, features, scale=scale)


def _read_layer(data: Any, name: str | None) -> tuple[Array, str]:
    """Return the values (samples, features) of a layer or of `X`, and their scale if known."""
    has_x = "X" in data.file if data.isbacked else data.X is not None
    layers = [*(["X"] if has_x else []), *filter(None, data.layers)]
    name = name or ("counts" if "counts" in layers else "X")
    if name not in layers:
        cure = f"Name one of {format_names(layers)} with {option('layer')}."
        raise InputError(f"has no values under {name!r}. {cure if layers else 'It has no layers.'}")
    if len(layers) > 1:
        others = format_names(layer for layer in layers if layer != name)
        log.info("Read the layer %r. For %s, give %s.", name, others, option("layer"))
    matrix = data.X if name == "X" else data.layers[name]
    if hasattr(matrix, "to_memory"):
        matrix = matrix.to_memory()
    values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)

    # scanpy's note of its log1p outlives the values: X may since have been scaled, or put back.
    if name == "X" and "log1p" in data.uns and not (values < 0).any() and (values % 1 > 0).any():
        log.info("X holds scanpy's log1p, which was converted to log2.")
        return values * np.log2(data.uns["log1p"].get("base") or np.e), "as-is"
    return values, "auto"
