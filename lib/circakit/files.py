"""Files that are written whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

PathLike = str | os.PathLike[str]

_DESCRIPTOR = re.compile(r"/(?:dev|proc/[^/]+)/fd/(\d+)")
_MOST_LINKS = 40  # As Linux follows.


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary name, whose content becomes that of `path` if the block succeeds."""
    target = Path(path)
    try:
        if (descriptor := _descriptor(target)) is not None:
            # The shell has opened this, perhaps to append to a file that is not ours to replace.
            with TemporaryDirectory() as folder:
                yield (partial := Path(folder, "partial"))
                with partial.open("rb") as source, open(descriptor, "wb", closefd=False) as sink:
                    shutil.copyfileobj(source, sink)
        elif target.exists() and not target.is_file():
            yield target  # A pipe or /dev/null must be written to, not replaced.
        else:
            with _beside(target) as partial:
                yield partial
                partial.replace(target.resolve())
    except OSError as error:
        if error.errno and str(error.filename or "partial").endswith("partial"):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def check_writable(path: Path) -> None:
    """Raise the OSError that writing would, and leave nothing behind."""
    if (descriptor := _descriptor(path)) is not None:
        os.write(descriptor, b"")
    elif path.is_file() or not path.exists():
        with _beside(path):
            if path.exists():
                path.open("ab").close()


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    partial = path.resolve().with_name(f".{token_hex(8)}.partial")
    try:
        partial.touch(mode=path.stat().st_mode & 0o777 if path.exists() else 0o666)
        yield partial
    finally:
        if partial.exists():
            partial.unlink()


def _descriptor(path: Path) -> int | None:
    """The number of the open file that a path such as /dev/stdout stands for."""
    for _ in range(_MOST_LINKS):
        if match := _DESCRIPTOR.fullmatch(str(path.parent.resolve() / path.name)):
            return int(match[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
