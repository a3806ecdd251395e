"""Opening an address, through the mirror if there is one: time-outs, retries and NCBI's rate.

Snakemake's own process imports this, so it needs nothing that Snakemake does not bring.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlencode

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3.exceptions import HTTPError, MaxRetryError

from circakit import __version__
from circakit.remote import sources
from circakit.remote.sources import (
    NotFoundError,
    StalledError,
    TransientError,
    UnreachableError,
    cache_folder,
)

log = logging.getLogger(__name__)

CONNECT_S = 10.0
READ_S = 60.0
ATTEMPTS = 4
FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 60.0
CHUNK_BYTES = 1 << 16

T = TypeVar("T")


@contextmanager
def open_url(
    url: str, query: Mapping[str, object] | None = None
) -> Iterator[tuple[Iterator[bytes], int | None]]:
    """Open an address, and yield its content in chunks, with its size if that is known.

    `query` may hold a key, so no message shows it.
    """
    source = sources.source_of(url)
    if isinstance(source, Path):
        if not source.is_file():
            raise NotFoundError(f"{url} is not in the mirror.")
        with source.open("rb") as file:
            yield iter(partial(file.read, CHUNK_BYTES), b""), source.stat().st_size
        return
    if sources.is_ncbi(url):
        _wait_for_ncbi()
    address = f"{source}?{urlencode(query)}" if query else source
    try:
        with _session().get(
            address, stream=True, timeout=(CONNECT_S, READ_S), verify=_certificates()
        ) as reply:
            sources.check_status(url, reply.status_code, reply.headers)
            size = int(reply.headers.get("Content-Length", 0)) or None
            yield reply.raw.stream(CHUNK_BYTES, decode_content=False), size
    except (requests.RequestException, HTTPError) as error:
        # The client's own message holds the whole address, with any key or password.
        raise _download_error(sources.describe_source(url), error) from None


def probe(url: str) -> None:
    """Raise DownloadError unless the file starts to arrive. A silent host gets only one try."""

    def start() -> None:
        with open_url(url) as (chunks, _):
            sources.refuse_web_page(url, next(chunks, b""))

    with_retries(start, but_not=(UnreachableError, StalledError))


def read_text(url: str, query: Mapping[str, object] | None = None) -> str:
    """Read an address as text, in one attempt and without the cache."""
    with open_url(url, query) as (chunks, _):
        return b"".join(chunks).decode(errors="replace")


def with_retries(action: Callable[[], T], but_not: tuple[type[Exception], ...] = ()) -> T:
    """Call `action`, and again after each TransientError other than `but_not`, with back-off."""

    def wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        back_off = FIRST_WAIT_S * 2 ** (state.attempt_number - 1)
        return min(max(back_off, getattr(error, "retry_after_s", 0)), LONGEST_WAIT_S)

    return Retrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, TransientError) and not isinstance(error, but_not)
        ),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait,
        before_sleep=lambda state: log.warning(
            "The download failed. Trying again in %g s.", state.upcoming_sleep
        ),
        reraise=True,
    )(action)


@cache
def _session() -> requests.Session:
    # urllib3 logs every address, and NCBI takes its key in the address.
    for name in ("urllib3.connection", "urllib3.connectionpool"):
        logging.getLogger(name).addFilter(lambda record: "api_key=" not in record.getMessage())
    session = requests.Session()
    # With compression on, a server may unpack a .gz file, which would change its checksum.
    session.headers.update({"User-Agent": f"circakit/{__version__}", "Accept-Encoding": "identity"})
    return session


def _certificates() -> str | bool:
    """Return the certificates that OpenSSL's variables name, or True to let requests choose."""
    path = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return path or True


def _download_error(origin: str, error: Exception) -> TransientError:
    """Translate an error of the HTTP client into one of ours, which names only `origin`."""
    if isinstance(error, requests.ReadTimeout):
        return StalledError(f"{origin} gave no reply in {READ_S:g} s.")
    if isinstance(error, ValueError):  # The kind that an address which cannot be used raises.
        return UnreachableError(
            f"no way to {origin}: {type(error).__name__}. Check HTTPS_PROXY, HTTP_PROXY, "
            "ALL_PROXY and CIRCAKIT_MIRROR."
        )
    if error.args and isinstance(error.args[0], MaxRetryError):
        reason = error.args[0].reason
        cause = getattr(reason, "__cause__", None) or reason
        through = " from the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
        return UnreachableError(f"no answer for {origin}{through}: {cause}.")
    return TransientError(f"{origin} broke off: {type(error).__name__}.")


def _wait_for_ncbi() -> None:
    """Space out the requests of all jobs that share the cache.

    Each sleeps while it holds one lock, so that their machines' clocks need not agree.
    """
    with _ncbi_lock():
        time.sleep(sources.NCBI_SPACING_S)


def _ncbi_lock() -> AbstractContextManager[object]:
    try:
        from filelock import FileLock
    except ImportError:
        return nullcontext()  # A launcher with only Snakemake, which asks before its jobs start.
    cache_folder().mkdir(parents=True, exist_ok=True)
    return FileLock(cache_folder() / "ncbi.lock")
