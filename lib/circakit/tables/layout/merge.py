"""Merging several tables into one study: a file for each condition, or for each sample."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names
from circakit.study import Study
from circakit.tables import cells

log = logging.getLogger(__name__)


def merge_studies(studies: Mapping[str, Study]) -> Study:
    """Put studies side by side, joined on their features. One that lacks a feature has gaps."""
    keys = {name: _feature_keys(study) for name, study in studies.items()}
    first_keys, *other_keys = keys.values()
    for name, table_keys in keys.items():
        if not first_keys.isin(table_keys).any():
            raise InputError(
                f"{name!r} has none of the first table's features. It has "
                f"{format_names(table_keys.get_level_values(0), 2)}, against "
                f"{format_names(first_keys.get_level_values(0), 2)}. Several tables are several "
                "conditions: put the plates of one study in one table."
            )
    all_keys = first_keys.append(other_keys).unique()

    values = []
    features = pd.DataFrame(index=all_keys)
    for name, study in studies.items():
        values.append(pd.DataFrame(study.values, keys[name]).reindex(all_keys).to_numpy())
        annotation = study.features.set_axis(keys[name]).reindex(all_keys).astype(object)
        column_order = list(dict.fromkeys([*features, *annotation]))
        features = features.combine_first(annotation)[column_order].reindex(all_keys)
        if n_lacking := len(all_keys) - len(keys[name]):
            log.warning("%r lacks %d of the %d features.", name, n_lacking, len(all_keys))
    return Study(
        np.hstack(values),
        _stack_samples(studies),
        features,
        scale=_shared_or_auto({study.scale for study in studies.values()}),
        zeros=_shared_or_auto({study.zeros for study in studies.values()}),
    )


def _feature_keys(study: Study) -> pd.MultiIndex:
    """Pair each identifier with its occurrence, so that repeated ones are matched in order."""
    ids = pd.Series(cells.clean_labels(study.ids))
    return pd.MultiIndex.from_arrays([ids, ids.groupby(ids).cumcount()])


def _stack_samples(studies: Mapping[str, Study]) -> pd.DataFrame:
    """Stack the samples. If two tables share a sample's name, prefix all with their table's."""
    samples = pd.concat([study.samples for study in studies.values()], ignore_index=True)
    if sum(len(set(study.names)) for study in studies.values()) > samples["sample"].nunique():
        tables = np.repeat(list(studies), [len(study.samples) for study in studies.values()])
        pairs = zip(tables, samples["sample"], strict=True)
        samples["sample"] = [f"{table}_{sample}" for table, sample in pairs]
    return samples


def _shared_or_auto(settings: set[str]) -> str:
    return settings.pop() if len(settings) == 1 else "auto"
