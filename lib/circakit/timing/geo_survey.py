"""Many series, one at a time, in a way that a killed run can take up again."""

import logging
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import pandas as pd

from circakit.files import replacing
from circakit.progress import track
from circakit.remote.sources import cache_folder
from circakit.timing.geo_series import COLUMNS, UNSETTLED, Stamper

log = logging.getLogger(__name__)

# The last release that changed a series' rows. Changing it sets aside every stored stamp.
STAMPING = b"0.1.0"
TYPES = (
    dict.fromkeys(COLUMNS[:5], "str")
    | dict.fromkeys(COLUMNS[5:], "float")
    | {"genes_found": "Int64"}
)


def survey(accessions: Sequence[str], stamper: Stamper) -> Iterator[pd.DataFrame]:
    """Each series' rows are kept in the cache, under a name for all that could change them."""
    folder = cache_folder() / "stamps" / _digest(stamper)
    for done, series in enumerate(track(accessions, "Series"), 1):
        path = folder / (series[:-3] + "nnn") / f"{series}.csv"
        if not _is_whole(path):
            rows = stamper(series)
            log.info("%s is %d of %d.", series, done, len(accessions))
            if series in stamper.failed or rows.status.isin(UNSETTLED).any():
                yield rows
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as partial:
                rows.to_csv(partial, index=False)
        yield pd.read_csv(path, dtype=TYPES, keep_default_na=False, na_values="")


def _is_whole(path: Path) -> bool:
    """A full disk or a crash of the machine can leave a file empty or cut."""
    content = path.read_bytes() if path.is_file() else b""
    return content.count(b"\n") > 1 and content.endswith(b"\n")


def _digest(stamper: Stamper) -> str:
    digest = sha256(STAMPING + stamper.model.digest())
    files: list[Path] = sorted(stamper.probe_maps.glob("GPL*.tsv.gz")) if stamper.probe_maps else []
    for path in files + ([stamper.archs4.path] if stamper.archs4 else []):
        digest.update(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
    return digest.hexdigest()[:16]
