"""Opening an address, through the mirror if there is one: time-outs, retries and NCBI's rate."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlencode, urlsplit

import httpx
from filelock import FileLock
from platformdirs import user_cache_path
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from circakit import __version__
from circakit.errors import CircakitError

log = logging.getLogger(__name__)

TIMEOUT = httpx.Timeout(60, connect=10)
ATTEMPTS = 4
FIRST_WAIT_S, LONGEST_WAIT_S = 1.0, 60.0
CHUNK_BYTES = 1 << 16
# NCBI allows 3 requests a second; the rest is room for jitter on the way.
NCBI_SPACING_S = 0.36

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


def relative_path(url: str) -> Path:
    """The layout of a folder mirror, and of the cache."""
    parts = urlsplit(url)
    return Path(parts.netloc + unquote(parts.path + (f"?{parts.query}" if parts.query else "")))


def source_of(url: str) -> str | Path:
    mirror = os.environ.get("CIRCAKIT_MIRROR")
    if not mirror:
        return url
    if re.match("https?://", mirror):
        return f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    folder = Path(mirror.removeprefix("file://")).expanduser()
    if not folder.is_dir():
        raise UnreachableError(f"CIRCAKIT_MIRROR is {mirror}, which is not a folder or an address.")
    return folder / relative_path(url)


@contextmanager
def opened(
    url: str, query: Mapping[str, object] | None = None
) -> Iterator[tuple[Iterator[bytes], int | None]]:
    """The content in chunks, and its size if known. `query` may hold a key: no message shows it."""
    source = source_of(url)
    if isinstance(source, Path):
        if not source.is_file():
            raise NotFoundError(f"{url} is not in the mirror.")
        with source.open("rb") as file:
            yield iter(partial(file.read, CHUNK_BYTES), b""), source.stat().st_size
        return
    origin = url if source == url else f"{url} (through CIRCAKIT_MIRROR)"
    client = _client()
    if urlsplit(url).netloc.endswith("ncbi.nlm.nih.gov"):
        _take_turn()
    try:
        with client.stream(
            "GET", f"{source}?{urlencode(query)}" if query else source, timeout=TIMEOUT
        ) as reply:
            _check_status(origin, reply)
            yield reply.iter_raw(CHUNK_BYTES), int(reply.headers.get("Content-Length", 0)) or None
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise UnreachableError(f"no answer for {origin}: {error}.") from error
    except httpx.HTTPError as error:
        raise TransientError(f"{origin} broke off: {type(error).__name__}.") from error


def read_text(url: str, query: Mapping[str, object] | None = None) -> str:
    with opened(url, query) as (chunks, _):
        return b"".join(chunks).decode(errors="replace")


def with_retries(action: Callable[[], T]) -> T:
    def wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        back_off = FIRST_WAIT_S * 2 ** (state.attempt_number - 1)
        return min(max(back_off, getattr(error, "retry_after_s", 0)), LONGEST_WAIT_S)

    return Retrying(
        retry=retry_if_exception_type(TransientError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait,
        before_sleep=lambda state: log.warning("Trying again in %g s.", state.upcoming_sleep),
        reraise=True,
    )(action)


@cache
def _client() -> httpx.Client:
    # httpx logs every address, and NCBI takes its key in the address.
    logging.getLogger("httpx").addFilter(lambda record: "api_key=" not in record.getMessage())
    # With compression on, a server may unpack a .gz file, which would change its checksum.
    headers = {"User-Agent": f"circakit/{__version__}", "Accept-Encoding": "identity"}
    return httpx.Client(headers=headers, follow_redirects=True)


def _take_turn() -> None:
    """Jobs that share the cache wait in one queue. Sleeping in the lock needs no shared clock."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "ncbi.lock"):
        time.sleep(NCBI_SPACING_S)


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
