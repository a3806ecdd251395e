"""Opening an address, through the mirror if there is one: time-outs, retries and NCBI's rate."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlencode

import httpx
from filelock import FileLock
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from circakit import __version__
from circakit.remote import sources
from circakit.remote.sources import NotFoundError, TransientError, UnreachableError, cache_folder

log = logging.getLogger(__name__)

TIMEOUT = httpx.Timeout(60, connect=10)
ATTEMPTS = 4
FIRST_WAIT_S, LONGEST_WAIT_S = 1.0, 60.0
CHUNK_BYTES = 1 << 16

T = TypeVar("T")


@contextmanager
def opened(
    url: str, query: Mapping[str, object] | None = None
) -> Iterator[tuple[Iterator[bytes], int | None]]:
    """The content in chunks, and its size if known. `query` may hold a key: no message shows it."""
    source = sources.source_of(url)
    if isinstance(source, Path):
        if not source.is_file():
            raise NotFoundError(f"{url} is not in the mirror.")
        with source.open("rb") as file:
            yield iter(partial(file.read, CHUNK_BYTES), b""), source.stat().st_size
        return
    origin, client = sources.origin_of(url), _client()
    if sources.is_ncbi(url):
        _take_turn()
    try:
        with client.stream(
            "GET", f"{source}?{urlencode(query)}" if query else source, timeout=TIMEOUT
        ) as reply:
            sources.check_status(url, reply.status_code, reply.headers)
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
        time.sleep(sources.NCBI_SPACING_S)
