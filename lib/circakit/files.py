"""Writing files whole or not at all, so that a failed run leaves no half of an output."""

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
_MOST_SYMLINKS = 40  # As many as Linux follows.


@contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write to, whose content goes to `path` if the block succeeds."""
    target = Path(path)
    try:
        descriptor = _file_descriptor(target)
        if descriptor is not None:
            # The shell has opened this, perhaps to append to a file that is not ours to replace.
            with TemporaryDirectory() as folder:
                partial = Path(folder, "partial")
                yield partial
                with partial.open("rb") as source, open(descriptor, "wb", closefd=False) as sink:
                    shutil.copyfileobj(source, sink)
        elif target.exists() and not target.is_file():
            yield target  # A pipe or /dev/null must be written to, not replaced.
        else:
            with _temporary_file_beside(target) as partial:
                yield partial
                partial.replace(target.resolve())
    except OSError as error:
        # Name the user's file in the message, and not the temporary one.
        if error.errno and str(error.filename or "partial").endswith("partial"):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def check_writable(path: Path) -> None:
    """Raise the OSError that writing would, and leave nothing behind."""
    descriptor = _file_descriptor(path)
    if descriptor is not None:
        os.write(descriptor, b"")
    elif path.is_file() or not path.exists():
        with _temporary_file_beside(path):
            if path.exists():
                path.open("ab").close()


@contextmanager
def _temporary_file_beside(path: Path) -> Iterator[Path]:
    """Make an empty file in the same folder, and with the same permissions, and remove it after."""
    partial = path.resolve().with_name(f".{token_hex(8)}.partial")
    try:
        partial.touch(mode=path.stat().st_mode & 0o777 if path.exists() else 0o666)
        yield partial
    finally:
        if partial.exists():
            partial.unlink()


def _file_descriptor(path: Path) -> int | None:
    """Give the number of the open file that a path such as /dev/stdout stands for, if any."""
    for _ in range(_MOST_SYMLINKS):
        if match := _DESCRIPTOR.fullmatch(str(path.parent.resolve() / path.name)):
            return int(match[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
