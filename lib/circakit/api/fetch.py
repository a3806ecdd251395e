"""`circakit fetch`."""

import logging
from collections.abc import Iterable

import yaml

from circakit.api.geo import geo
from circakit.api.support import arguments
from circakit.errors import format_names
from circakit.location import ROOT
from circakit.progress import track
from circakit.remote.catalog import TIMED_SERIES, catalog, files_of
from circakit.remote.download import fetch as download
from circakit.remote.geo import addresses
from circakit.remote.sources import DownloadError, cache_folder

log = logging.getLogger(__name__)

FAILURES = ("not_found", "download_failed", "unreadable", "no_annotation")


def fetch(names: str | Iterable[str] = ()) -> None:
    """Fill the cache, for compute nodes without internet.

    Parameters
    ----------
    names : str or list of str, optional
        Data sets and GEO series. By default, all of the workflow's.

    Returns
    -------
    None

    Examples
    --------
    >>> circakit.fetch("GSE9202")
    """
    names = arguments.names("names", names)
    names = names or [
        *catalog(),
        *TIMED_SERIES,
        *yaml.safe_load((ROOT / "config.yaml").read_bytes())["geo_series"],
    ]
    series = [addresses.checked(name, "GSE") for name in names if name.upper().startswith("GSE")]
    files = [
        file for name in names if not name.upper().startswith("GSE") for file in files_of(name)
    ]
    for file in track(files, "Files"):
        download(file.url, file.sha256)
    if series:
        # Stamping a series is what finds out which annotation it needs.
        stamps = geo(series)
        if (failed := stamps.series[stamps.status.isin(FAILURES)].unique()).size:
            raise DownloadError(
                f"{format_names(failed)} could not be fetched whole, for the reasons above."
            )
    log.info("%d files and %d series are in %s.", len(files), len(series), cache_folder())
