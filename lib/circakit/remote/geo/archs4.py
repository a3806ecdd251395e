"""Mouse RNA-seq counts from an ARCHS4 file, which is far too large to read whole."""

import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from circakit.clock_genes import check_species, panel_indices
from circakit.errors import InputError, prefix_errors
from circakit.stats.arrays import Array
from circakit.tables.formats.series_matrix import SeriesHeader

# The names differ between versions.
GENE_COLUMNS = ("ensembl_gene", "ensembl_gene_id", "symbol", "gene_symbol")
RECORD_COLUMNS = ("geo_accession", "title", "source_name_ch1", "characteristics_ch1", "platform_id")
# A sample is taken for a single cell if ARCHS4 gives that at least this probability.
SINGLE_CELL_PROBABILITY = 0.5


class Archs4:
    """An open ARCHS4 file, of which only the clock genes' rows are ever read.

    `gene_indices` has the index in the panel of each row that `counts` returns.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with prefix_errors(path):
            try:
                self._file = h5py.File(path)
                genes = self._file["meta/genes"]
                self._samples = self._file["meta/samples"]
                self._counts = self._file["data/expression"]
                names = [_decode(genes[column][:]) for column in GENE_COLUMNS if column in genes]
                self._accessions = self._samples["geo_accession"][:].astype("S")
                self._series = self._samples["series_id"][:].astype("S")
            except (OSError, KeyError) as error:
                raise InputError("cannot be read as an ARCHS4 gene-level HDF5 file.") from error
            if not names:
                raise InputError("names no genes. Use ARCHS4's gene-level file for the mouse.")
            check_species(np.array(names[0]), "mouse", species_given=True)
        indices = np.max([panel_indices(column) for column in names], axis=0)
        self._rows = np.flatnonzero(indices >= 0)
        self.gene_indices = indices[self._rows]

    def header(self, series: str) -> SeriesHeader | None:
        """Return the file's own record of a series' samples, or None if it has none of them."""
        # A sample can be in several series, with any separator, and GSE7 also starts GSE70.
        wanted = series.encode()
        candidates = np.flatnonzero(np.strings.find(self._series, wanted) >= 0)
        columns = [
            column
            for column in candidates
            if wanted in re.findall(rb"GSE\d+", self._series[column])
        ]
        if not columns:
            return None
        keys = [key for key in (*RECORD_COLUMNS, "organism_ch1") if key in self._samples]
        lines = {"organism_ch1": [["Mus musculus"] * len(columns)]}
        return SeriesHeader(
            "", lines | {key: [_decode(self._samples[key][columns])] for key in keys}
        )

    def counts(self, samples: list[str]) -> tuple[pd.DataFrame, list[str]]:
        """Return the clock genes' counts in the bulk `samples`, and the single cells' names."""
        columns = np.flatnonzero(np.isin(self._accessions, np.array(samples, dtype="S")))
        names = np.array(_decode(self._accessions[columns]))
        single = np.zeros(len(columns), dtype=bool)
        if len(columns) and "singlecellprobability" in self._samples:
            single = self._samples["singlecellprobability"][columns] >= SINGLE_CELL_PROBABILITY
        bulk = columns[~single]
        values = np.zeros((len(self._rows), len(bulk)))
        if len(bulk):
            for index, row in enumerate(self._rows):
                values[index] = self._counts[row, bulk]
        table = pd.DataFrame(values, columns=names[~single])
        return table.loc[:, ~table.columns.duplicated()], names[single].tolist()


def _decode(cells: Array) -> list[str]:
    return [cell.decode(errors="replace") for cell in cells]
