"""Many series, one at a time, in a way that a killed run can take up again."""

import logging
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import pandas as pd

from circakit.api.geo_series import COLUMNS, Stamper
from circakit.files import replacing
from circakit.progress import steps
from circakit.remote.sources import cache_folder

log = logging.getLogger(__name__)

# The last release that changed a series' rows. Changing it sets aside every stored stamp.
STAMPING = b"0.1.0"
# These say nothing lasting about a series, so the next run tries again.
UNSETTLED = ("download_failed", "not_found", "unreadable")
TYPES = (
    dict.fromkeys(COLUMNS[:5], "str")
    | dict.fromkeys(COLUMNS[5:], "float")
    | {"genes_found": "Int64"}
)


def survey(accessions: Sequence[str], stamper: Stamper) -> Iterator[pd.DataFrame]:
    """Each series' rows are kept in the cache, under a name for all that could change them."""
    folder = cache_folder() / "stamps" / _digest(stamper)
    for done, series in enumerate(steps(accessions, "Series"), 1):
        path = folder / (series[:-3] + "nnn") / f"{series}.csv"
        if not path.is_file():
            rows = stamper(series)
            log.info("%s is %d of %d.", series, done, len(accessions))
            if rows.status.isin(UNSETTLED).any():
                yield rows
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as partial:
                rows.to_csv(partial, index=False)
        yield pd.read_csv(path, dtype=TYPES, keep_default_na=False, na_values="")


def _digest(stamper: Stamper) -> str:
    digest = sha256(STAMPING + stamper.model.digest())
    files: list[Path] = sorted(stamper.probe_maps.glob("GPL*.tsv.gz")) if stamper.probe_maps else []
    for path in files + ([stamper.archs4.path] if stamper.archs4 else []):
        digest.update(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
    return digest.hexdigest()[:16]
