"""Which real data a run can have, found before the run starts.

This runs in Snakemake's own process, which may have only what Snakemake brings.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from urllib.parse import urlsplit

from circakit.remote import sources, transport
from circakit.remote.catalog import files_of
from circakit.remote.geo import addresses
from circakit.remote.sources import (
    DownloadError,
    NotFoundError,
    StalledError,
    UnreachableError,
    is_cached,
)

HOW_TO_GET_DATA = (
    "To get them, connect to the internet, or set CIRCAKIT_MIRROR to a copy of the data (and "
    "CIRCAKIT_PROBE_MAPS to a folder of probe maps), and run again with real_data set to auto."
)


class DataAvailability:
    """A check of whether downloads are in the cache, or can be fetched.

    Each method returns the reason why something cannot be had, or None if all of it can. A host
    that does not answer is asked only once.
    """

    def __init__(self) -> None:
        self._silent_hosts: dict[str, DownloadError] = {}

    def datasets(self, names: Iterable[str]) -> str | None:
        """Check the files of these data sets of the catalog."""
        return self._obstacle([file.url] for name in names for file in files_of(name))

    def series(self, platforms_of: Mapping[str, Sequence[str]]) -> str | None:
        """Check each GEO series' matrix, and the annotation of any platform with no probe map."""
        needs = []
        for series, platforms in platforms_of.items():
            for platform in platforms:
                needs.append(
                    [addresses.single_matrix(series), addresses.platform_matrix(series, platform)]
                )
                if addresses.probe_map(platform, addresses.probe_maps_folder()) is None:
                    needs.append(addresses.annotations(platform))
        return self._obstacle(needs)

    def counted_series(self, dataset_of: Mapping[str, str]) -> str | None:
        """Check RNA-seq series, whose records are in GEO and whose counts are in a data set."""
        records = ([addresses.single_matrix(series)] for series in dataset_of)
        return self._obstacle(records) or self.datasets(dataset_of.values())

    def _obstacle(self, needs: Iterable[Sequence[str]]) -> str | None:
        """Find the first need that cannot be met. Each lists addresses, of which any will do."""
        try:
            for alternatives in needs:
                self._probe_any(alternatives)
        except DownloadError as error:
            return str(error)
        return None

    def _probe_any(self, urls: Sequence[str]) -> None:
        urls = sources.cached_first(*urls)
        for url in urls[:-1]:
            with suppress(NotFoundError):
                return self._probe(url)
        return self._probe(urls[-1])

    def _probe(self, url: str) -> None:
        host = urlsplit(url).netloc
        if is_cached(url):
            return
        if host in self._silent_hosts:
            raise self._silent_hosts[host]
        try:
            transport.probe(url)
        except (UnreachableError, StalledError) as error:
            self._silent_hosts[host] = error
            raise


def probe_maps_digest(platforms: Iterable[str]) -> str:
    """Hash these platforms' probe maps, so that a rule reruns when one of them changes."""
    folder = addresses.probe_maps_folder()
    paths = [addresses.probe_map(platform, folder) for platform in platforms]
    return sha256(b"".join(path.read_bytes() for path in paths if path)).hexdigest()[:16]
