"""Mouse studies with their rows named by gene symbol, so that studies can be matched by gene."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.remote.gene_names import gene_names
from circakit.research.datasets.load import load
from circakit.stats.arrays import Array, row_means

# Where a study sampled several parts of an organ, the one that stands for it.
ORGAN_PARTS = {("wang2026", "aorta"): "aorta_ta", ("wang2026", "heart"): "heart_lh"}


class GeneTable(NamedTuple):
    """The control samples of one tissue of one study, with a row for each gene."""

    table: pd.DataFrame  # (genes, samples), as published.
    times: Array  # (samples,) In hours.
    scale: str  # "linear", "log2" or "counts".

    @property
    def sheet(self) -> pd.DataFrame:
        """Make the sample sheet that the commands take with the table."""
        return pd.DataFrame({"sample": self.table.columns, "time_h": self.times})

    def logs(self) -> Array:
        """Give the log2 values. Counts are first divided by their size factors."""
        values = self.table.to_numpy()
        if self.scale == "log2":
            return values
        if self.scale == "counts":
            never_zero = (values > 0).all(axis=1)
            values = values / np.exp2(_log_size_factors(np.log2(values[never_zero])))
        pseudocount = 1 if (values <= 0).any() else 0
        return np.log2(values + pseudocount)

    def normalised_logs(self) -> Array:
        """Give the log2 values less each sample's log size factor, whatever the scale."""
        logs = self.logs()
        return logs - _log_size_factors(logs)


def gene_table(dataset: str, tissue: str, n_genes: int) -> GeneTable:
    """Load the `n_genes` most highly expressed genes of a tissue's control samples.

    Rows that are constant or have gaps are left out. A gene with several rows keeps its highest.
    """
    (study,) = load(dataset, ORGAN_PARTS.get((dataset, tissue), tissue))
    study = study.controls()
    table = _index_by_symbol(study.values)
    table = table[table.notna().all(axis=1) & (table.std(axis=1) > 0)]
    highest_first = np.argsort(-table.mean(axis=1).to_numpy(), kind="stable")
    table = table.iloc[highest_first]
    table = table[~table.index.duplicated()].head(n_genes).rename_axis("gene")
    table.columns = pd.Index([f"sample{number}" for number in range(table.shape[1])])
    return GeneTable(table, study.samples.time_h.to_numpy(), study.file.scale)


def _index_by_symbol(table: pd.DataFrame) -> pd.DataFrame:
    """Translate the rows' IDs to symbols. If most have none, they are symbols already."""
    unversioned_ids = table.index.str.replace(r"(?<=\d)\.\d+$", "", regex=True)
    symbols = unversioned_ids.map(gene_names("mouse"))
    if symbols.notna().mean() > 0.5:
        return table.set_axis(symbols)[symbols.notna()]
    return table


def _log_size_factors(logs: Array) -> Array:
    """Give each sample's median log ratio to the genes' means (Anders and Huber 2010)."""
    return np.median(logs - row_means(logs), axis=0)
