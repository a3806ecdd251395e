"""Stamping many GEO series, one at a time, in a way that a killed run can resume."""

import logging
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import pandas as pd

from circakit.files import atomic_write
from circakit.progress import track
from circakit.remote.geo.listing import batch_of, mouse_series
from circakit.remote.sources import cache_folder
from circakit.timing.geo.series import (
    GEO_COLUMN_TYPES,
    GEO_COLUMNS,
    RETRIED_STATUSES,
    Stamper,
    as_geo_table,
)

log = logging.getLogger(__name__)

# The last release that changed a series' rows. Changing it sets aside every cached stamp.
STAMPS_VERSION = b"0.1.0"


def stamp_batch(
    accessions: list[str] | None, batch: tuple[int, int], stamper: Stamper
) -> Iterator[pd.DataFrame]:
    """Yield the rows of each series in the k-th of n batches. None stands for all of mouse GEO.

    An empty batch yields one table without rows, so that the output still has its header.
    """
    wanted = batch_of(mouse_series() if accessions is None else accessions, *batch)
    if not wanted:
        yield pd.DataFrame(columns=GEO_COLUMNS)
    elif accessions is None:
        yield from stamp_with_cache(wanted, stamper)
    else:
        yield from map(stamper, track(wanted, "Series"))


def stamp_with_cache(accessions: Sequence[str], stamper: Stamper) -> Iterator[pd.DataFrame]:
    """Yield each series' rows, from the cache if an earlier run left them there.

    A series that failed is not cached, so that the next run tries it again.
    """
    folder = cache_folder() / "stamps" / _cache_key(stamper)
    for number, series in enumerate(track(accessions, "Series"), 1):
        path = folder / (series[:-3] + "nnn") / f"{series}.csv"
        if not _is_whole(path):
            rows = stamper(series)
            log.info("Finished %s, series %d of %d.", series, number, len(accessions))
            if series in stamper.failed_series or rows.status.isin(RETRIED_STATUSES).any():
                yield rows
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as temporary:
                rows.to_csv(temporary, index=False)
        yield as_geo_table(
            pd.read_csv(path, dtype=GEO_COLUMN_TYPES, keep_default_na=False, na_values="")
        )


def _is_whole(path: Path) -> bool:
    """Say whether a cached file is there and complete. A full disk or a crash can cut one short."""
    content = path.read_bytes() if path.is_file() else b""
    return content.count(b"\n") > 1 and content.endswith(b"\n")


def _cache_key(stamper: Stamper) -> str:
    """Hash all that could change a series' rows: the models, the probe maps and ARCHS4's file."""
    files = sorted(stamper.probe_maps.glob("GPL*.tsv.gz")) if stamper.probe_maps else []
    if stamper.archs4:
        files.append(stamper.archs4.path)
    digest = sha256(STAMPS_VERSION + stamper.model.digest())
    if stamper.bioclock:
        digest.update(stamper.bioclock.digest())
    for path in files:
        digest.update(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
    return digest.hexdigest()[:16]
