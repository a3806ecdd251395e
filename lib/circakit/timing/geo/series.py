"""Stamping one GEO series: a time for each sample, or the reason why it has none."""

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
from circakit.stats.arrays import Array
from circakit.timing.bioclock import BioClock
from circakit.timing.clock import stamp_values
from circakit.timing.geo.records import STAMPABLE, add_users_stamps, sample_records
from circakit.timing.inputs.scales import ROWS_THAT_SHOW_SCALE
from circakit.timing.shipped.model import ClockModel

log = logging.getLogger(__name__)

GEO_COLUMN_TYPES = {
    "series": "str",
    "sample": "str",
    "title": "str",
    "platform": "str",
    "status": "str",
    "time_h": "float",
    "low_h": "float",
    "high_h": "float",
    "genes_found": "Int64",
    "stated_time_h": "float",
    "reason": "str",
}
GEO_COLUMNS = list(GEO_COLUMN_TYPES)
# These statuses say nothing lasting about a series, so the next run tries it again.
RETRIED_STATUSES = ("download_failed", "not_found", "unreadable")
EMPTY_TABLE_CURE = "GEO's matrix has no values: give --counts or --archs4"


def as_geo_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Give rows all of `geo`'s columns, in order. Those cached by earlier versions lack some."""
    rows = rows.reindex(columns=GEO_COLUMNS).astype({"genes_found": "Int64", "reason": "str"})
    return rows.assign(reason=rows.reason.mask(rows.status == "empty_table", EMPTY_TABLE_CURE))


class Stamper:
    """Downloads GEO series and stamps their samples. Call it with a series' accession.

    A fault in GEO's files becomes the status of the samples concerned. A lost connection, or a
    fault on this side, raises. With `keep` off, each matrix that has to be downloaded is deleted
    once it has been read. `users_stamps` come from the user's own tables of a series' values.
    `bioclock`, if there is one, tells the time in place of `model`.
    """

    def __init__(
        self,
        model: ClockModel,
        probe_maps: Path | None,
        archs4: Archs4 | None,
        *,
        bioclock: BioClock | None = None,
        keep: bool = True,
        users_stamps: pd.DataFrame | None = None,
    ) -> None:
        self.model = model
        self.bioclock = bioclock
        self.probe_maps = probe_maps
        self.archs4 = archs4
        self.keep = keep
        self.users_stamps = users_stamps
        self.failed_series: set[str] = set()
        self.kept_matrices: list[Path] = []  # For a report's checksums.
        self._probes: dict[str, dict[str, int] | DownloadError | None] = {}

    def __call__(self, series: str) -> pd.DataFrame:
        """Return a row for each sample of the series, or a single row if none could be listed."""
        try:
            with closing(matrix.fetch_matrices(series, keep=self.keep)) as matrices:
                parts = [self._stamp_platform(series, path) for path in matrices]
        except DownloadError as error:
            parts = self._stamp_without_matrices(series, error)
        rows = pd.concat(parts, ignore_index=True)
        if self.users_stamps is not None:
            rows = add_users_stamps(rows, self.users_stamps)
        return as_geo_table(rows.assign(series=series))

    def check_downloads(self) -> None:
        """Raise DownloadError if a download failed for any series so far."""
        if self.failed_series:
            names = format_names(sorted(self.failed_series))
            raise DownloadError(f"{names} could not be downloaded whole. Run again to retry.")

    def _stamp_platform(self, series: str, path: Path | DownloadError) -> pd.DataFrame:
        """Stamp one platform's samples, whose failure costs the other platforms nothing."""
        if isinstance(path, DownloadError):
            return _status_row(self._record_failure(series, path))
        if self.keep:
            self.kept_matrices.append(path)
        records = sample_records(matrix.read_header(path), has_rows=matrix.has_rows(path))
        records = self._stamp_from_archs4(records)
        try:
            return self._stamp_from_matrix(path, records)
        except UnreachableError:
            raise
        except (DownloadError, UnreadableError) as error:
            return records.replace({"status": {STAMPABLE: self._record_failure(series, error)}})

    def _stamp_without_matrices(self, series: str, error: DownloadError) -> list[pd.DataFrame]:
        """Fall back on ARCHS4's own record of a series whose matrices could not be had."""
        parts = []
        header = self.archs4.header(series) if self.archs4 else None
        if header is not None:
            parts.append(self._stamp_from_archs4(sample_records(header, has_rows=False)))

        if isinstance(error, NotFoundError):
            log.warning("%s: %s", series, error)
            return parts or [_status_row("not_found")]
        if isinstance(error, UnreachableError):
            if not parts:
                raise error
            self._record_failure(series, error)
            return parts
        # ARCHS4 has only the sequenced samples, and the series may have arrays too.
        return [*parts, _status_row(self._record_failure(series, error))]

    def _stamp_from_matrix(self, path: Path, records: pd.DataFrame) -> pd.DataFrame:
        waiting = records["sample"][records.status == STAMPABLE]
        if waiting.empty:
            return records
        probes = self._platform_probes(records.platform[waiting.index[0]])
        if probes is None:
            return records.replace({"status": {STAMPABLE: "no_annotation"}})
        table = matrix.read_rows(path, probes, first_rows=ROWS_THAT_SHOW_SCALE)
        gene_indices = np.array([probes.get(probe, NOT_IN_PANEL) for probe in table.index])
        stamps = self._stamp(table.reindex(columns=waiting).to_numpy(), gene_indices, "auto")
        return stamps.set_axis(waiting.index).combine_first(records)

    def _stamp_from_archs4(self, records: pd.DataFrame) -> pd.DataFrame:
        """Stamp the samples that have no values in GEO's matrix, if ARCHS4 has their counts."""
        waiting = records["sample"][records.status == "empty_table"]
        if self.archs4 is None or waiting.empty:
            return records
        counts, single_cells = self.archs4.counts(waiting.tolist())
        records.loc[records["sample"].isin(single_cells), "status"] = "single_cell"
        counted = waiting[waiting.isin(counts.columns)]
        if counted.empty:
            return records
        values = counts[counted].to_numpy()
        stamps = self._stamp(values, self.archs4.gene_indices, "counts")
        return stamps.set_axis(counted.index).combine_first(records)

    def _stamp(self, values: Array, gene_indices: Array, scale: str) -> pd.DataFrame:
        if self.bioclock:
            return self.bioclock.stamp(values, gene_indices, self.model, scale)
        return stamp_values(values, gene_indices, self.model, scale=scale)

    def _platform_probes(self, accession: str) -> dict[str, int] | None:
        """Look up a platform's clock probes, once in a run even if the download fails."""
        try:
            platform = addresses.parse_accession(accession, "GPL")
        except InputError as error:
            raise UnreadableError(error) from error
        if platform not in self._probes:
            try:
                self._probes[platform] = panel_probes(platform, self.probe_maps)
            except DownloadError as error:
                self._probes[platform] = error
            if self._probes[platform] is None:
                log.warning("%s has no gene annotation. Give %s.", platform, option("probe_maps"))
        probes = self._probes[platform]
        if isinstance(probes, DownloadError):
            raise probes
        return probes

    def _record_failure(self, series: str, error: DownloadError | UnreadableError) -> str:
        """Warn of an error, remember a failed download, and return the status that it gives."""
        log.warning("%s: %s", series, error)
        if isinstance(error, UnreadableError):
            return "unreadable"
        self.failed_series.add(series)
        return "download_failed"


def _status_row(status: str) -> pd.DataFrame:
    """Make the one row that stands for samples that could not be listed."""
    return pd.DataFrame({"status": [status]})
