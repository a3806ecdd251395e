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

# The statuses of samples for which a file is still missing from the cache.
UNFETCHED_STATUSES = ("not_found", "download_failed", "unreadable", "no_annotation")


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
    series, files = [], []
    for name in arguments.name_list("names", names) or _workflow_data():
        if name.upper().startswith("GSE"):
            series.append(addresses.parse_accession(name, "GSE"))
        else:
            files += files_of(name)
    for file in track(files, "Files"):
        download(file.url, file.sha256)
    if series:
        # Stamping a series is what finds out which annotation it needs.
        stamps = geo(series)
        failed = stamps.series[stamps.status.isin(UNFETCHED_STATUSES)].unique()
        if failed.size:
            raise DownloadError(
                f"{format_names(failed)} could not be fetched whole, for the reasons above."
            )
    log.info("%d files and %d series are in %s.", len(files), len(series), cache_folder())


def _workflow_data() -> list[str]:
    """List every data set and GEO series that the workflow uses."""
    config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    return [*catalog(), *TIMED_SERIES, *config["geo_series"]]
