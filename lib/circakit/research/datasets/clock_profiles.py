"""A public data set's samples, as the log profiles of clock genes that the clocks learn from."""

import pandas as pd

from circakit.clock_genes import SYMBOLS, panel_indices
from circakit.research.datasets.load import load
from circakit.timing.inputs.profiles import log_profiles, panel_levels

# bjarnason's rows are probes of GPL570. These are the panel's, by Affymetrix's annotation.
GPL570_SYMBOLS = {
    "202861_at": "Per1",
    "205251_at": "Per2",
    "221045_s_at": "Per3",
    "209750_at": "Nr1d2",
    "209782_s_at": "Dbp",
    "209824_s_at": "Arntl",
    "210971_s_at": "Arntl",
    "213462_at": "Npas2",
    "39549_at": "Npas2",
    "217563_at": "Clock",
    "227531_at": "Clock",
}


def gather_profiles(dataset: str) -> pd.DataFrame:
    """Make a table with a row for each sample: its description, then a column for each gene."""
    tables = []
    for study in load(dataset):
        levels = panel_levels(
            study.values.to_numpy(), panel_indices(study.values.rename(GPL570_SYMBOLS).index)
        )
        table = study.samples.assign(
            dataset=dataset,
            study=study.file.study,
            tissue=study.tissue,
            array=study.file.platform == "array",
        )
        table[SYMBOLS] = log_profiles(levels, linear=study.file.scale != "log2")
        tables.append(table)
    return pd.concat(tables, ignore_index=True)
