"""Several tables as one study: a file for each condition, or for each sample."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.files import PathLike
from circakit.study import Study
from circakit.tables import cells

log = logging.getLogger(__name__)


def names_of(paths: Sequence[PathLike]) -> list[str]:
    """The files' names without their endings, or else their folders' names."""
    files = [Path(path).absolute() for path in paths]
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    folders = [file.parent.name for file in files]
    for names in (stems, folders, list(map("{}_{}".format, folders, stems))):
        if len(set(names)) == len(names):
            return names
    raise InputError(f"two of the tables have one name, among {format_names(stems)}. Rename one.")


def side_by_side(studies: Mapping[str, Study]) -> Study:
    """Joined on their identifiers. A feature that a table lacks has gaps there."""
    keys = {name: _keys(study) for name, study in studies.items()}
    first, *others = keys.values()
    for name, own in keys.items():
        if not first.isin(own).any():
            raise InputError(
                f"{name!r} has none of the first table's features. It has "
                f"{format_names(own.get_level_values(0), 2)}, against {format_names(first.get_level_values(0), 2)}."
            )
    every = first.append(others).unique()
    values, features = [], pd.DataFrame(index=every)
    for name, study in studies.items():
        values.append(pd.DataFrame(study.values, keys[name]).reindex(every).to_numpy())
        own = study.features.set_axis(keys[name]).reindex(every).astype(object)
        features = features.combine_first(own)[[*dict.fromkeys([*features, *own])]].reindex(every)
        if lacking := len(every) - len(keys[name]):
            log.warning("%r lacks %d of the %d features.", name, lacking, len(every))
    samples = pd.concat([study.samples for study in studies.values()], ignore_index=True)
    tables = np.repeat(list(studies), [len(study.samples) for study in studies.values()])
    if sum(len(set(study.names)) for study in studies.values()) > samples["sample"].nunique():
        samples["sample"] = [f"{a}_{b}" for a, b in zip(tables, samples["sample"], strict=True)]
    scales, zeros = (
        {getattr(own, name) for own in studies.values()} for name in ("scale", "zeros")
    )
    return Study(np.hstack(values), samples, features, _agreed(scales), _agreed(zeros))


def _keys(study: Study) -> pd.MultiIndex:
    """A repeated identifier is matched by its order."""
    ids = pd.Series(cells.tidied(study.ids))
    return pd.MultiIndex.from_arrays([ids, ids.groupby(ids).cumcount()])


def _agreed(statements: set[str]) -> str:
    return statements.pop() if len(statements) == 1 else "auto"
