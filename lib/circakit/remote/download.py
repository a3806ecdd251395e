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
from circakit.files import replacing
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

Check = Callable[[Path], None]
Cut = Callable[[Iterator[bytes]], Iterator[bytes]]
DAMAGE = (ValueError, EOFError, gzip.BadGzipFile, zlib.error)


def fetch(url: str, sha256: str | None = None, check: Check | None = None) -> Path:
    """The file's place in the cache. It is checked on its way in, and again on each use.

    `check` reads the whole file, and raises ValueError if it is not what was asked for.
    """
    return _fetch(url, cached_path(url), partial(_verify, url, sha256=sha256, check=check), iter)


def fetch_start(url: str, cut: Cut, check: Check) -> Path:
    """The same for as much of a huge file as `cut` yields from its chunks."""
    return _fetch(url, cached_start(url), partial(_verify, url, sha256=None, check=check), cut)


def _fetch(url: str, target: Path, verify: Check, cut: Cut) -> Path:
    if target.is_file():
        with suppress(*DAMAGE):
            verify(target)
            return target
        log.warning("%s is damaged, and is fetched again.", target)
    transport.with_retries(partial(_download, url, target, verify, cut))
    return target


def list_folder(url: str) -> list[str]:
    """The names in a folder, from its HTML index or from a folder mirror."""
    source = source_of(url)
    if isinstance(source, Path):
        if not source.is_dir():
            raise NotFoundError(f"{url} is not in the mirror.")
        return sorted(entry.name for entry in source.iterdir())
    page = transport.with_retries(partial(transport.read_text, url))
    links = re.findall(r'href="([^"?]+)"', page, re.IGNORECASE)
    return sorted({unquote(link).rstrip("/").rpartition("/")[2] for link in links})


def _download(url: str, target: Path, verify: Check, cut: Cut) -> None:
    with transport.opened(url) as (chunks, size):
        log.info("Fetching %s", url)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with replacing(target) as temporary:
                with (
                    progress.progress_bar(target.name[:40], size) as advance,
                    temporary.open("wb") as file,
                ):
                    for chunk in cut(chunks):
                        if not file.tell():
                            refuse_web_page(url, chunk)
                        advance(file.write(chunk))
                verify(temporary)
        except DAMAGE as error:
            raise TransientError(f"{url} arrived damaged: {error}.") from error


def _verify(url: str, path: Path, sha256: str | None, check: Check | None) -> None:
    if not path.stat().st_size:
        raise ValueError("it is empty")
    if sha256 is not None and (actual := _digest(path)) != sha256:
        raise ValueError(f"its SHA-256 is {actual}, not {sha256}")
    if check:
        check(path)
    elif sha256 is None and url.endswith(".gz"):
        with gzip.open(path) as file:
            while file.read(transport.CHUNK_BYTES):
                pass


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
