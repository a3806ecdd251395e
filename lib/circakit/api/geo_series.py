"""One series' rows: a time for each sample, or the reason why it has none."""

import logging
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from circakit.errors import option, some
from circakit.remote.geo import addresses, matrix
from circakit.remote.geo.annotation import panel_probes
from circakit.remote.geo.archs4 import Archs4
from circakit.remote.sources import DownloadError, NotFoundError, UnreachableError
from circakit.tables.genes import NOT_IN_PANEL
from circakit.tables.series_matrix import Header
from circakit.tables.stated_time import stated_times
from circakit.timing.model import ClockModel
from circakit.timing.stamps import ROWS_THAT_SHOW_SCALE, stamp

log = logging.getLogger(__name__)

COLUMNS = [
    *("series", "sample", "title", "platform", "status"),
    *("time_h", "low_h", "high_h", "genes_found", "stated_time_h"),
]
STAMPABLE = ""


class Stamper:
    """With `keep` off, each matrix that has to be fetched is deleted once it has been read."""

    def __init__(
        self,
        model: ClockModel,
        probe_maps: Path | None,
        archs4: Archs4 | None,
        *,
        keep: bool = True,
    ) -> None:
        self.model, self.probe_maps, self.archs4, self.keep = model, probe_maps, archs4, keep
        self._failed: list[str] = []
        self._probes = lru_cache(maxsize=None)(lambda platform: panel_probes(platform, probe_maps))

    def __call__(self, series: str) -> pd.DataFrame:
        """Only the loss of the connection raises, since that is no fault of one series."""
        try:
            rows = pd.concat(self._parts(series), ignore_index=True)
        except UnreachableError:
            raise
        except Exception as error:
            statuses = {
                NotFoundError: "not_found",
                DownloadError: "download_failed",
                Exception: "unreadable",
            }
            status = next(name for kind, name in statuses.items() if isinstance(error, kind))
            log.warning("%s is %s: %s", series, status, error)
            self._failed += [series] if status == "download_failed" else []
            rows = pd.DataFrame({"status": [status]})
        return rows.assign(series=series).reindex(columns=COLUMNS).astype({"genes_found": "Int64"})

    def check_downloads(self) -> None:
        if self._failed:
            raise DownloadError(
                f"{some(self._failed)} could not be downloaded. Run again to retry."
            )

    def _parts(self, series: str) -> list[pd.DataFrame]:
        try:
            with matrix.fetched(series, keep=self.keep) as paths:
                return [self._from_matrix(path) for path in paths]
        except DownloadError:
            if not self.archs4 or (header := self.archs4.header(series)) is None:
                raise
        return [self._with_counts(_records(header, has_rows=False))]

    def _from_matrix(self, path: Path) -> pd.DataFrame:
        records = self._with_counts(_records(matrix.read_header(path), matrix.has_rows(path)))
        waiting = records["sample"][records.status == STAMPABLE]
        if waiting.empty:
            return records
        platform = addresses.checked(records.platform[waiting.index[0]], "GPL")
        if (probes := self._probes(platform)) is None:
            log.warning("%s has no gene annotation. Give %s.", platform, option("probe_maps"))
            return records.replace({"status": {STAMPABLE: "no_annotation"}})
        rows = matrix.read_rows(path, probes, background=ROWS_THAT_SHOW_SCALE)
        places = np.array([probes.get(probe, NOT_IN_PANEL) for probe in rows.index])
        stamps = stamp(rows.reindex(columns=waiting).to_numpy(), places, self.model)
        return stamps.set_axis(waiting.index).combine_first(records)

    def _with_counts(self, records: pd.DataFrame) -> pd.DataFrame:
        waiting = records["sample"][records.status == "empty_table"]
        if self.archs4 is None or waiting.empty:
            return records
        counts, single_cells = self.archs4.counts(waiting.tolist())
        records.loc[records["sample"].isin(single_cells), "status"] = "single_cell"
        if (found := waiting[waiting.isin(counts.columns)]).empty:
            return records
        stamps = stamp(counts[found].to_numpy(), self.archs4.places, self.model, scale="counts")
        return stamps.set_axis(found.index).combine_first(records)


def _records(header: Header, has_rows: bool) -> pd.DataFrame:
    kinds = zip(header.first("type"), header.first("library_strategy"), strict=True)
    obstacles = {
        "not_mouse": [own != {"Mus musculus"} for own in header.species],
        "two_colour": [count not in ("", "1") for count in header.first("channel_count")],
        "not_expression": [
            kind in ("genomic", "protein") or assay not in ("", "RNA-Seq", "ssRNA-seq")
            for kind, assay in kinds
        ],
        "empty_table": [not has_rows or count == "0" for count in header.first("data_row_count")],
    }
    return pd.DataFrame(
        {
            "sample": header.samples,
            "title": header.first("title"),
            "platform": header.first("platform_id"),
            "stated_time_h": stated_times(header),
            "status": np.select(
                list(np.array(list(obstacles.values()))), list(obstacles), STAMPABLE
            ),
        }
    )
