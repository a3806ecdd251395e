"""A mouse study's control samples, with a row for each of its brightest genes, by symbol."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.remote.gene_names import gene_names
from circakit.research.datasets.load import load
from circakit.stats.arrays import Array, row_means

# Where a study sampled several parts of an organ, the one that stands for it.
PARTS = {("wang2026", "aorta"): "aorta_ta", ("wang2026", "heart"): "heart_lh"}


class GeneTable(NamedTuple):
    """`table` is on its published `scale`: linear, log2 or counts."""

    table: pd.DataFrame
    times: Array
    scale: str

    @property
    def sheet(self) -> pd.DataFrame:
        return pd.DataFrame({"sample": self.table.columns, "time_h": self.times})

    def logs(self) -> Array:
        """Counts are divided by their library sizes, without which they mean nothing."""
        values = self.table.to_numpy()
        if self.scale == "counts":
            values = values / np.exp2(_offsets(np.log2(values[(values > 0).all(axis=1)])))
        return values if self.scale == "log2" else np.log2(values + (values <= 0).any())

    def normalised_logs(self) -> Array:
        logs = self.logs()
        return logs - _offsets(logs)


def gene_table(dataset: str, tissue: str, genes: int) -> GeneTable:
    """A gene with several rows is represented by its brightest."""
    (study,) = load(dataset, PARTS.get((dataset, tissue), tissue))
    study = study.controls()
    table, ids = study.values, study.values.index.str.replace(r"(?<=\d)\.\d+$", "", regex=True)
    if (symbols := ids.map(gene_names("mouse"))).notna().mean() > 0.5:
        table = table.set_axis(symbols)[symbols.notna()]
    table = table[table.notna().all(axis=1) & (table.std(axis=1) > 0)]
    table = table.iloc[np.argsort(-table.mean(axis=1).to_numpy(), kind="stable")]
    table = table[~table.index.duplicated()].head(genes).rename_axis("gene")
    table.columns = pd.Index([f"sample{number}" for number in range(table.shape[1])])
    return GeneTable(table, study.samples.time_h.to_numpy(), study.file.scale)


def _offsets(logs: Array) -> Array:
    return np.median(logs - row_means(logs), axis=0)
