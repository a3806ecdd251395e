"""The one way that files are fetched: from the cache, else the mirror, else the internet."""

import gzip
import hashlib
import logging
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from circakit import progress
from circakit.files import atomic_write
from circakit.remote import transport
from circakit.remote.sources import (
    NotFoundError,
    TransientError,
    cached_path,
    cached_start,
    refuse_web_page,
    source_of,
)

log = logging.getLogger(__name__)

# Reads a whole file, and raises ValueError if it is not what was asked for.
FileCheck = Callable[[Path], None]
# Turns the chunks that arrive into those that are kept.
ChunkFilter = Callable[[Iterator[bytes]], Iterator[bytes]]
# What reading a damaged file can raise.
DAMAGE_ERRORS = (ValueError, EOFError, gzip.BadGzipFile, zlib.error)


def fetch(url: str, sha256: str | None = None, check: FileCheck | None = None) -> Path:
    """Return a file's path in the cache, after downloading it if need be.

    The file is verified on its way in, and again on each use, by its checksum and by `check`.
    """
    verify = partial(_verify, url, sha256=sha256, check=check)
    return _fetch(url, cached_path(url), verify, keep=iter)


def fetch_start(url: str, keep: ChunkFilter, check: FileCheck) -> Path:
    """Fetch only the start of a huge file: as much as `keep` yields from its chunks."""
    verify = partial(_verify, url, sha256=None, check=check)
    return _fetch(url, cached_start(url), verify, keep)


def _fetch(url: str, target: Path, verify: FileCheck, keep: ChunkFilter) -> Path:
    if target.is_file():
        with suppress(*DAMAGE_ERRORS):
            verify(target)
            return target
        log.warning("%s is damaged, and is fetched again.", target)
    transport.with_retries(partial(_download, url, target, verify, keep))
    return target


def list_folder(url: str) -> list[str]:
    """List the names in a remote folder, from its HTML index or from a folder mirror."""
    source = source_of(url)
    if isinstance(source, Path):
        if not source.is_dir():
            raise NotFoundError(f"{url} is not in the mirror.")
        return sorted(entry.name for entry in source.iterdir())
    page = transport.with_retries(partial(transport.read_text, url))
    links = re.findall(r'href="([^"?]+)"', page, re.IGNORECASE)
    return sorted({unquote(link).rstrip("/").rpartition("/")[2] for link in links})


def _download(url: str, target: Path, verify: FileCheck, keep: ChunkFilter) -> None:
    """Make one attempt. The file takes its name in the cache only once it has been verified."""
    with transport.open_url(url) as (chunks, size):
        log.info("Fetching %s", url)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with atomic_write(target) as temporary:
                with (
                    progress.progress_bar(target.name[:40], size) as advance,
                    temporary.open("wb") as file,
                ):
                    for chunk in keep(chunks):
                        if file.tell() == 0:
                            refuse_web_page(url, chunk)
                        advance(file.write(chunk))
                verify(temporary)
        except DAMAGE_ERRORS as error:
            raise TransientError(f"{url} arrived damaged: {error}.") from error


def _verify(url: str, path: Path, sha256: str | None, check: FileCheck | None) -> None:
    """Raise one of DAMAGE_ERRORS unless the file is whole, as far as that can be told."""
    if not path.stat().st_size:
        raise ValueError("it is empty")
    if sha256 is not None and (actual := _sha256_of(path)) != sha256:
        raise ValueError(f"its SHA-256 is {actual}, not {sha256}")
    if check:
        check(path)
    elif sha256 is None and url.endswith(".gz"):
        # Reading to the end checks gzip's own checksum.
        with gzip.open(path) as file:
            while file.read(transport.CHUNK_BYTES):
                pass


def _sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
