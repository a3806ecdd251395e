"""A public data set's samples, as log profiles of the panel genes."""

import pandas as pd

from circakit.research.datasets.load import load
from circakit.tables.genes import SYMBOLS, places_of
from circakit.timing.profiles import log_profiles, panel_levels


def gather_profiles(dataset: str) -> pd.DataFrame:
    parts = []
    for course in load(dataset):
        levels = panel_levels(course.values.to_numpy(), places_of(course.values.index))
        part = course.samples.assign(
            study=course.file.study, tissue=course.tissue, array=course.file.platform == "array"
        )
        part[SYMBOLS] = log_profiles(levels, linear=course.file.scale != "log2")
        parts.append(part)
    return pd.concat(parts, ignore_index=True)
