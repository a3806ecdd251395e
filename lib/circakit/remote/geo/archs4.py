"""Mouse RNA-seq counts from an ARCHS4 file, which is far too large to read whole."""

import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from circakit.clock_genes import check_mouse, panel_indices
from circakit.errors import InputError, prefix_errors
from circakit.stats.arrays import Array
from circakit.tables.formats.series_matrix import SeriesHeader

# The names differ between versions.
GENE_COLUMNS = ("ensembl_gene", "ensembl_gene_id", "symbol", "gene_symbol")
RECORD_COLUMNS = ("geo_accession", "title", "source_name_ch1", "characteristics_ch1", "platform_id")
SINGLE_CELL_FROM = 0.5


class Archs4:
    def __init__(self, path: Path) -> None:
        self.path = path
        with prefix_errors(path):
            try:
                self._file = h5py.File(path)
                genes, self._samples = self._file["meta/genes"], self._file["meta/samples"]
                self._counts = self._file["data/expression"]
                names = [_text(genes[column][:]) for column in GENE_COLUMNS if column in genes]
                self._accessions = self._samples["geo_accession"][:].astype("S")
                self._series = self._samples["series_id"][:].astype("S")
            except (OSError, KeyError) as error:
                raise InputError("cannot be read as an ARCHS4 gene-level HDF5 file.") from error
            if not names:
                raise InputError("names no genes. Use ARCHS4's gene-level file for the mouse.")
            check_mouse(np.array(names[0]), declared=True)
        places = np.max([panel_indices(column) for column in names], axis=0)
        self._rows = np.flatnonzero(places >= 0)
        self.places = places[self._rows]

    def header(self, series: str) -> SeriesHeader | None:
        """The file's own record of a series. A sample can be in several, with any separator."""
        near = np.flatnonzero(np.strings.find(self._series, series.encode()) >= 0)
        columns = [c for c in near if series.encode() in re.findall(rb"GSE\d+", self._series[c])]
        if not columns:
            return None
        keys = [key for key in (*RECORD_COLUMNS, "organism_ch1") if key in self._samples]
        lines = {"organism_ch1": [["Mus musculus"] * len(columns)]}
        return SeriesHeader("", lines | {key: [_text(self._samples[key][columns])] for key in keys})

    def counts(self, samples: list[str]) -> tuple[pd.DataFrame, list[str]]:
        """The panel's rows for the bulk samples among these, and the single cells' names."""
        columns = np.flatnonzero(np.isin(self._accessions, np.array(samples, dtype="S")))
        names = np.array(_text(self._accessions[columns]))
        single = np.zeros(len(columns), dtype=bool)
        if len(columns) and "singlecellprobability" in self._samples:
            single = self._samples["singlecellprobability"][columns] >= SINGLE_CELL_FROM
        bulk = columns[~single]
        values = np.zeros((len(self._rows), len(bulk)))
        for place, row in enumerate(self._rows if len(bulk) else []):
            values[place] = self._counts[row, bulk]
        table = pd.DataFrame(values, columns=names[~single])
        return table.loc[:, ~table.columns.duplicated()], names[single].tolist()


def _text(cells: Array) -> list[str]:
    return [cell.decode(errors="replace") for cell in cells]
