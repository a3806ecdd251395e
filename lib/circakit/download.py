"""The one way that files are fetched: from the cache, else the mirror, else the internet."""

import gzip
import hashlib
import logging
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

import httpx
from platformdirs import user_cache_path
from rich.console import Console
from rich.markup import escape
from rich.progress import DownloadColumn, Progress
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
)

from circakit import __version__
from circakit.errors import CircakitError
from circakit.files import replacing

log = logging.getLogger(__name__)

TIMEOUT = httpx.Timeout(60, connect=10)
ATTEMPTS = 4
FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 60.0
CHUNK_BYTES = 1 << 16
_WEB_PAGE = re.compile(rb"\s*<(!doctype|html|head|\?xml)", re.IGNORECASE)

T = TypeVar("T")


class DownloadError(CircakitError):
    """A file could not be had."""


class NotFoundError(DownloadError):
    """The server, or the mirror, answered that there is no such file."""


class TransientError(DownloadError):
    """A failure that another attempt may cure."""

    retry_after_s = 0.0


class UnreachableError(TransientError):
    """No answer from the host at all."""


def cache_folder() -> Path:
    return Path(os.environ.get("CIRCAKIT_CACHE") or user_cache_path("circakit")).expanduser()


def cached_path(url: str) -> Path:
    return cache_folder() / _relative(url)


def fetch(url: str, sha256: str | None = None, check: Callable[[Path], None] | None = None) -> Path:
    """The file's place in the cache. Nothing enters it before it is whole and checked.

    `check` raises ValueError if the content is not what was asked for.
    """
    target = cached_path(url)
    if not (target.is_file() and (sha256 is None or _digest(target) == sha256)):
        _with_retries(partial(_download, url, target, sha256, check))
    return target


def probe(url: str) -> None:
    """Raise DownloadError unless the file starts to arrive."""
    with _opened(url) as (chunks, _):
        _refuse_web_page(url, next(chunks, b""))


def list_folder(url: str) -> list[str]:
    """The names in a folder, from its HTML index or from a folder mirror."""
    source = _source(url)
    if isinstance(source, Path):
        if not source.is_dir():
            raise NotFoundError(f"{url} is not in the mirror.")
        return sorted(entry.name for entry in source.iterdir())

    def read() -> str:
        with _opened(url) as (chunks, _):
            return b"".join(chunks).decode(errors="replace")

    links = re.findall(r'href="([^"?]+)"', _with_retries(read), re.IGNORECASE)
    return sorted({unquote(link).rstrip("/").rpartition("/")[2] for link in links})


def _relative(url: str) -> Path:
    parts = urlsplit(url)
    return Path(parts.netloc + unquote(parts.path + (f"?{parts.query}" if parts.query else "")))


def _source(url: str) -> str | Path:
    mirror = os.environ.get("CIRCAKIT_MIRROR")
    if not mirror:
        return url
    if re.match("https?://", mirror):
        return f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    folder = Path(mirror.removeprefix("file://")).expanduser()
    if not folder.is_dir():
        raise DownloadError(f"CIRCAKIT_MIRROR is {mirror}, which is not a folder or an address.")
    return folder / _relative(url)


@contextmanager
def _opened(url: str) -> Iterator[tuple[Iterator[bytes], int | None]]:
    """The content in chunks, and its size where that is known."""
    source = _source(url)
    if isinstance(source, Path):
        if not source.is_file():
            raise NotFoundError(f"{url} is not in the mirror.")
        with source.open("rb") as file:
            yield iter(partial(file.read, CHUNK_BYTES), b""), source.stat().st_size
        return
    # With compression on, a server may unpack a .gz file, which would change its checksum.
    headers = {"User-Agent": f"circakit/{__version__}", "Accept-Encoding": "identity"}
    origin = url if source == url else f"{url} (through CIRCAKIT_MIRROR)"
    try:
        with httpx.stream(
            "GET", source, headers=headers, timeout=TIMEOUT, follow_redirects=True
        ) as reply:
            _check_status(origin, reply)
            yield reply.iter_raw(CHUNK_BYTES), int(reply.headers.get("Content-Length", 0)) or None
    except (httpx.ConnectError, httpx.TimeoutException) as error:
        raise UnreachableError(f"no answer for {origin}: {error}.") from error
    except httpx.HTTPError as error:
        raise TransientError(f"{origin} broke off: {error}.") from error


def _check_status(origin: str, reply: httpx.Response) -> None:
    message = f"{origin} gave HTTP {reply.status_code}."
    if reply.status_code in (404, 410):
        raise NotFoundError(message)
    if reply.status_code in (408, 429) or reply.is_server_error:
        error = TransientError(message)
        if (seconds := reply.headers.get("Retry-After", "")).isdigit():
            error.retry_after_s = float(seconds)
        raise error
    if reply.status_code != 200:
        raise DownloadError(message)


def _download(
    url: str, target: Path, sha256: str | None, check: Callable[[Path], None] | None
) -> None:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), DownloadColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with _opened(url) as (chunks, size), bar:
        log.info("Fetching %s", url)
        task = bar.add_task(escape(target.name[:40]), total=size)
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as temporary:
            with temporary.open("wb") as file:
                for chunk in chunks:
                    if not file.tell():
                        _refuse_web_page(url, chunk)
                    bar.advance(task, file.write(chunk))
            try:
                _verify(url, temporary, sha256)
                if check:
                    check(temporary)
            except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise TransientError(f"{url} arrived damaged: {error}.") from error


def _refuse_web_page(url: str, start: bytes) -> None:
    if _WEB_PAGE.match(start):
        raise TransientError(f"{url} gave a web page in place of the file.")


def _verify(url: str, path: Path, sha256: str | None) -> None:
    if not path.stat().st_size:
        raise ValueError("it is empty")
    if sha256 is not None:
        if (actual := _digest(path)) != sha256:
            raise ValueError(f"its SHA-256 is {actual}, not {sha256}")
    elif url.endswith(".gz"):
        with gzip.open(path) as file:
            while file.read(CHUNK_BYTES):
                pass


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _with_retries(action: Callable[[], T]) -> T:
    def wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        back_off = wait_exponential(multiplier=FIRST_WAIT_S)(state)
        return min(max(back_off, getattr(error, "retry_after_s", 0)), LONGEST_WAIT_S)

    return Retrying(
        retry=retry_if_exception_type(TransientError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait,
        before_sleep=lambda state: log.warning("Trying again in %g s.", state.upcoming_sleep),
        reraise=True,
    )(action)
