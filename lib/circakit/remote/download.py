"""The one way that files are fetched: from the cache, else the mirror, else the internet."""

import gzip
import hashlib
import logging
import re
import zlib
from collections.abc import Callable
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
    refuse_web_page,
    source_of,
)

log = logging.getLogger(__name__)

Check = Callable[[Path], None]


def fetch(url: str, sha256: str | None = None, check: Check | None = None) -> Path:
    """The file's place in the cache. Nothing enters it before it is whole and checked.

    `check` reads the whole file, and raises ValueError if it is not what was asked for.
    """
    target = cached_path(url)
    if not (target.is_file() and (sha256 is None or _digest(target) == sha256)):
        transport.with_retries(partial(_download, url, target, sha256, check))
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


def _download(url: str, target: Path, sha256: str | None, check: Check | None) -> None:
    with transport.opened(url) as (chunks, size):
        log.info("Fetching %s", url)
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as temporary:
            with progress.task(target.name[:40], size) as advance, temporary.open("wb") as file:
                for chunk in chunks:
                    if not file.tell():
                        refuse_web_page(url, chunk)
                    advance(file.write(chunk))
            try:
                _verify(url, temporary, sha256, check)
            except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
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
