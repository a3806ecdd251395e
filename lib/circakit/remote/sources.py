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
LONGEST_PATH, LONGEST_NAME = 150, 60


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
    """HOST/PATH: the layout of a folder mirror, and of the cache."""
    return Path(_spelt_out(url))


def portable_path(url: str) -> Path:
    """HOST/PATH if every system allows it, and else HOST/DIGEST/NAME, with the name's ending."""
    parts = (plain := _spelt_out(url)).split("/")
    if len(plain) <= LONGEST_PATH and not any(map(_NOT_PORTABLE.search, parts)):
        return Path(plain)
    host, name = (_NOT_PORTABLE.sub("_", part[-LONGEST_NAME:]) for part in (parts[0], parts[-1]))
    return Path(host, sha256(plain.encode()).hexdigest()[:16], name)


def _spelt_out(url: str) -> str:
    parts = urlsplit(url)
    return parts.netloc + unquote(parts.path + (f"?{parts.query}" if parts.query else ""))


def _place_in(folder: Path, url: str) -> Path:
    """Whatever stands at HOST/PATH is used, though we would not have named it so."""
    plain = folder / relative_path(url)
    # Unlike Path.exists, this takes a name that the system refuses for one that is not there.
    return plain if os.path.exists(plain) else folder / portable_path(url)  # noqa: PTH110


def source_of(url: str) -> str | Path:
    mirror = os.environ.get("CIRCAKIT_MIRROR")
    if not mirror:
        return url
    if re.match("https?://", mirror):
        return f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    local = mirror.removeprefix("file://")
    folder = Path(url2pathname(local) if local != mirror else local).expanduser()
    if not folder.is_dir():
        raise UnreachableError(f"CIRCAKIT_MIRROR is {mirror}, which is not a folder or an address.")
    return _place_in(folder, url)


def cached_path(url: str) -> Path:
    return _place_in(cache_folder(), url)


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
