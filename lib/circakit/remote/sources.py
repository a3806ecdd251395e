"""Where an address's file is kept and found, and how a server's answer is judged.

Snakemake's own process imports this, so it needs nothing that Snakemake does not bring.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from platformdirs import user_cache_path

from circakit.errors import CircakitError

# NCBI allows 3 requests a second; the rest is room for jitter on the way.
NCBI_SPACING_S = 0.36
_NOT_A_FILE = re.compile(rb'\s*(<(!doctype|html|head|\?xml)|\{\s*"error")', re.IGNORECASE)


class DownloadError(CircakitError):
    """A file could not be had."""


class NotFoundError(DownloadError):
    """The server, or the mirror, answered that there is no such file."""


class TransientError(DownloadError):
    """A failure that another attempt may cure."""

    retry_after_s = 0.0


class UnreachableError(TransientError):
    """No answer from the host at all."""


class StalledError(TransientError):
    """The host took the request, and sent nothing."""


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


def cached_path(url: str) -> Path:
    return cache_folder() / relative_path(url)


def cached_start(url: str) -> Path:
    """Where the start of a file is kept, if only that is wanted."""
    return cached_path(f"{url}.start")


def is_cached(url: str) -> bool:
    return cached_path(url).is_file() or cached_start(url).is_file()


def cached_first(*urls: str) -> list[str]:
    """So that, of several that would do, a node without internet asks for none that it lacks."""
    return sorted(urls, key=lambda url: not is_cached(url))


def is_ncbi(url: str) -> bool:
    return urlsplit(url).netloc.endswith("ncbi.nlm.nih.gov")


def origin_of(url: str) -> str:
    """For messages. The mirror's own address could hold a password."""
    return url if source_of(url) == url else f"{url} (through CIRCAKIT_MIRROR)"


def refuse_web_page(url: str, start: bytes) -> None:
    if _NOT_A_FILE.match(start):
        raise TransientError(f"{url} gave a web page or an error in place of the file.")


def check_status(url: str, status: int, headers: Mapping[str, str]) -> None:
    message = f"{origin_of(url)} gave HTTP {status}."
    if status in (404, 410):
        raise NotFoundError(message)
    # NCBI's servers give 403 in passing, under load.
    if status in (408, 429) or status >= 500 or (status == 403 and is_ncbi(url)):
        error = TransientError(message)
        if (seconds := headers.get("Retry-After", "")).isdigit():
            error.retry_after_s = float(seconds)
        raise error
    if status != 200:
        raise DownloadError(message)
