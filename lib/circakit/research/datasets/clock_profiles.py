"""A public data set's samples, as log profiles of the panel genes."""

import pandas as pd

from circakit.clock_genes import SYMBOLS, panel_indices
from circakit.research.datasets.load import load
from circakit.timing.profiles import log_profiles, panel_levels

# bjarnason's rows are probes of GPL570. These are the panel's, by Affymetrix's annotation.
PROBES = {
    "202861_at": "Per1",
    "205251_at": "Per2",
    "221045_s_at": "Per3",
    "209750_at": "Nr1d2",
    "209782_s_at": "Dbp",
    **dict.fromkeys(["209824_s_at", "210971_s_at"], "Arntl"),
    **dict.fromkeys(["213462_at", "39549_at"], "Npas2"),
    **dict.fromkeys(["217563_at", "227531_at"], "Clock"),
}


def gather_profiles(dataset: str) -> pd.DataFrame:
    parts = []
    for course in load(dataset):
        names = (PROBES.get(name, name) for name in course.values.index)
        levels = panel_levels(course.values.to_numpy(), panel_indices(names))
        part = course.samples.assign(
            dataset=dataset,
            study=course.file.study,
            tissue=course.tissue,
            array=course.file.platform == "array",
        )
        part[SYMBOLS] = log_profiles(levels, linear=course.file.scale != "log2")
        parts.append(part)
    return pd.concat(parts, ignore_index=True)
