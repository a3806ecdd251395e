"""One series' rows: a time for each sample, or the reason why it has none."""

import logging
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from circakit.clock_genes import NOT_IN_PANEL
from circakit.errors import InputError, format_names, option
from circakit.remote.geo import addresses, matrix
from circakit.remote.geo.annotation import panel_probes
from circakit.remote.geo.archs4 import Archs4
from circakit.remote.geo.matrix import UnreadableError
from circakit.remote.sources import DownloadError, NotFoundError, UnreachableError
from circakit.tables.formats.series_matrix import SeriesHeader
from circakit.tables.samples.sheet import Sheet
from circakit.tables.samples.stated_time import stated_times
from circakit.timing.model import ClockModel
from circakit.timing.stamps import ROWS_THAT_SHOW_SCALE, stamp

log = logging.getLogger(__name__)

COLUMNS = [
    *("series", "sample", "title", "platform", "status"),
    *("time_h", "low_h", "high_h", "genes_found", "stated_time_h"),
]
STAMPABLE = ""
# These say nothing lasting about a series, so the next run tries again.
UNSETTLED = ("download_failed", "not_found", "unreadable")


class Stamper:
    """With `keep` off, each matrix that has to be fetched is deleted once it has been read.

    `local` are the stamps of the user's own tables of a series' values, by their headers. What
    GEO gets wrong becomes a status. A lost connection, or a fault on this side, raises.
    """

    def __init__(
        self,
        model: ClockModel,
        probe_maps: Path | None,
        archs4: Archs4 | None,
        *,
        keep: bool = True,
        local: pd.DataFrame | None = None,
    ) -> None:
        self.model, self.probe_maps, self.archs4, self.keep = model, probe_maps, archs4, keep
        self.local = local
        self.failed: set[str] = set()
        self.kept: list[Path] = []  # The matrices read, for a report's checksums.
        self._probes: dict[str, dict[str, int] | DownloadError | None] = {}

    def __call__(self, series: str) -> pd.DataFrame:
        parts = []
        try:
            with closing(matrix.each_matrix(series, keep=self.keep)) as matrices:
                for found in matrices:
                    parts.append(self._part(series, found))
        except DownloadError as error:
            parts = self._without_matrices(series, error)
        rows = pd.concat(parts, ignore_index=True)
        rows = rows if self.local is None else _with_local(rows, self.local)
        return rows.assign(series=series).reindex(columns=COLUMNS).astype({"genes_found": "Int64"})

    def check_downloads(self) -> None:
        if self.failed:
            raise DownloadError(
                f"{format_names(sorted(self.failed))} could not be downloaded whole. Run again to retry."
            )

    def _failure(self, series: str, error: Exception) -> str:
        status = "download_failed" if isinstance(error, DownloadError) else "unreadable"
        log.warning("%s: %s", series, error)
        self.failed |= {series} if status == "download_failed" else set()
        return status

    def _without_matrices(self, series: str, error: DownloadError) -> list[pd.DataFrame]:
        """ARCHS4 has a record of the sequenced samples, but the series may have arrays too."""
        header = self.archs4.header(series) if self.archs4 else None
        parts = [] if header is None else [self._with_counts(_records(header, has_rows=False))]
        if isinstance(error, NotFoundError):
            log.warning("%s: %s", series, error)
            return parts or [pd.DataFrame({"status": ["not_found"]})]
        if not parts and isinstance(error, UnreachableError):
            raise error
        failed = pd.DataFrame({"status": [self._failure(series, error)]})
        return parts if isinstance(error, UnreachableError) else [*parts, failed]

    def _part(self, series: str, found: Path | DownloadError) -> pd.DataFrame:
        """One platform's samples, whose failure costs the other platforms nothing."""
        if isinstance(found, DownloadError):
            return pd.DataFrame({"status": [self._failure(series, found)]})
        self.kept += [found] * self.keep
        records = self._with_counts(_records(matrix.read_header(found), matrix.has_rows(found)))
        try:
            return self._from_matrix(found, records)
        except UnreachableError:
            raise
        except (DownloadError, UnreadableError) as error:
            return records.replace({"status": {STAMPABLE: self._failure(series, error)}})

    def _from_matrix(self, path: Path, records: pd.DataFrame) -> pd.DataFrame:
        waiting = records["sample"][records.status == STAMPABLE]
        if waiting.empty:
            return records
        if (probes := self._probes_of(records.platform[waiting.index[0]])) is None:
            return records.replace({"status": {STAMPABLE: "no_annotation"}})
        rows = matrix.read_rows(path, probes, background=ROWS_THAT_SHOW_SCALE)
        places = np.array([probes.get(probe, NOT_IN_PANEL) for probe in rows.index])
        stamps = stamp(rows.reindex(columns=waiting).to_numpy(), places, self.model)
        return stamps.set_axis(waiting.index).combine_first(records)

    def _probes_of(self, named: str) -> dict[str, int] | None:
        """A platform is asked for once in a run, even if that fails."""
        try:
            platform = addresses.checked(named, "GPL")
        except InputError as error:
            raise UnreadableError(error) from error
        if platform not in self._probes:
            try:
                self._probes[platform] = panel_probes(platform, self.probe_maps)
            except DownloadError as error:
                self._probes[platform] = error
            if self._probes[platform] is None:
                log.warning("%s has no gene annotation. Give %s.", platform, option("probe_maps"))
        if isinstance(probes := self._probes[platform], DownloadError):
            raise probes
        return probes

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


def _with_local(rows: pd.DataFrame, local: pd.DataFrame) -> pd.DataFrame:
    """The tables' headers may be the samples' accessions, titles or descriptions."""
    if "sample" not in rows:
        return rows
    known = rows.dropna(subset="sample")
    names = Sheet(known, written_by_user=False).named_as(local.index.tolist()).table["sample"]
    if not (names := names[names.isin(local.index)]).size:
        raise InputError(
            f"the headers of {option('counts')}, {format_names(local.index, 3)}, are not the accessions or "
            f"titles of the series' samples, such as {format_names(known[['sample', 'title']].iloc[0])}."
        )
    if (others := local.index.difference(names)).size:
        log.warning("These columns are no samples of the series: %s.", format_names(others, 200))
    names = names[rows.status[names.index].isin(["empty_table", "no_annotation"])]
    return local.loc[names].set_axis(names.index).combine_first(rows)


def _records(header: SeriesHeader, has_rows: bool) -> pd.DataFrame:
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
            "description": header.first("description"),
            "platform": header.first("platform_id"),
            "stated_time_h": stated_times(header),
            "status": np.select(
                list(np.array(list(obstacles.values()))), list(obstacles), STAMPABLE
            ),
        }
    )
