"""Where an address's file is kept and found, and how a server's answer is judged.

Snakemake's own process imports this, so it needs nothing that Snakemake does not bring.
"""

import os
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from platformdirs import user_cache_path

from circakit.errors import CircakitError

# NCBI allows 3 requests a second; the rest is room for jitter on the way.
NCBI_SPACING_S = 0.36
_NOT_A_FILE = re.compile(rb'\s*(<(!doctype|html|head|\?xml)|\{\s*"error")', re.IGNORECASE)
# What Windows refuses in a name: these characters, a last dot or space, and the names of devices.
_NOT_PORTABLE = re.compile(
    r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))', re.IGNORECASE
)
# Windows ends a path at 260 characters, which the cache's folder and a temporary name share.
LONGEST_PATH = 150
LONGEST_NAME = 60


class DownloadError(CircakitError):
    """A file could not be downloaded."""


class NotFoundError(DownloadError):
    """The server, or the mirror, answered that there is no such file."""


class TransientError(DownloadError):
    """The download failed in a way that another attempt may cure."""

    retry_after_s = 0.0


class UnreachableError(TransientError):
    """The host could not be reached at all."""


class StalledError(TransientError):
    """The host took the request, and sent nothing."""


def cache_folder() -> Path:
    """Return the folder of downloads: CIRCAKIT_CACHE, or else the user's cache folder."""
    return Path(os.environ.get("CIRCAKIT_CACHE") or user_cache_path("circakit")).expanduser()


def relative_path(url: str) -> Path:
    """Return an address as HOST/PATH, which is the layout of a folder mirror and of the cache."""
    return Path(_host_and_path(url))


def portable_path(url: str) -> Path:
    """Return HOST/PATH if every system allows that name, and else HOST/DIGEST/END_OF_NAME."""
    plain = _host_and_path(url)
    parts = plain.split("/")
    if len(plain) <= LONGEST_PATH and not any(map(_NOT_PORTABLE.search, parts)):
        return Path(plain)
    host = _NOT_PORTABLE.sub("_", parts[0][-LONGEST_NAME:])
    name = _NOT_PORTABLE.sub("_", parts[-1][-LONGEST_NAME:])
    return Path(host, sha256(plain.encode()).hexdigest()[:16], name)


def _host_and_path(url: str) -> str:
    parts = urlsplit(url)
    return parts.netloc + unquote(parts.path + (f"?{parts.query}" if parts.query else ""))


def _path_in(folder: Path, url: str) -> Path:
    """Locate an address in a folder. A file already at HOST/PATH is used, portable or not."""
    plain = folder / relative_path(url)
    # Unlike Path.exists, this takes a name that the system refuses for one that is not there.
    return plain if os.path.exists(plain) else folder / portable_path(url)  # noqa: PTH110


def source_of(url: str) -> str | Path:
    """Return where to get a file: its own address, or its address or path in CIRCAKIT_MIRROR."""
    mirror = os.environ.get("CIRCAKIT_MIRROR")
    if not mirror:
        return url
    if re.match("https?://", mirror):
        return f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    local = mirror.removeprefix("file://")
    folder = Path(url2pathname(local) if local != mirror else local).expanduser()
    if not folder.is_dir():
        raise UnreachableError(f"CIRCAKIT_MIRROR is {mirror}, which is not a folder or an address.")
    return _path_in(folder, url)


def cached_path(url: str) -> Path:
    """Return the path that a file has in the cache, or will have."""
    return _path_in(cache_folder(), url)


def cached_start(url: str) -> Path:
    """Return the path in the cache of a file of which only the start is kept."""
    return cached_path(f"{url}.start")


def is_cached(url: str) -> bool:
    """Say whether the cache has a file, or its start."""
    return cached_path(url).is_file() or cached_start(url).is_file()


def cached_first(*urls: str) -> list[str]:
    """Put cached alternatives first, so that a node without internet need download none."""
    return sorted(urls, key=lambda url: not is_cached(url))


def is_ncbi(url: str) -> bool:
    """Say whether an address is NCBI's, and so falls under its limit on requests."""
    return urlsplit(url).netloc.endswith("ncbi.nlm.nih.gov")


def describe_source(url: str) -> str:
    """Name a file's source for a message, without the mirror's address and any password in it."""
    return url if source_of(url) == url else f"{url} (through CIRCAKIT_MIRROR)"


def refuse_web_page(url: str, start: bytes) -> None:
    """Raise TransientError if a file's first bytes are those of a web page or an error message."""
    if _NOT_A_FILE.match(start):
        raise TransientError(f"{url} gave a web page or an error in place of the file.")


def check_status(url: str, status: int, headers: Mapping[str, str]) -> None:
    """Raise the kind of DownloadError that an HTTP status stands for, unless it is 200."""
    message = f"{describe_source(url)} gave HTTP {status}."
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
