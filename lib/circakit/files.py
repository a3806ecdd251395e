"""Files that are written whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary name, and rename it to `path` if the block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file():
        yield target  # A pipe or /dev/null must be written to, not replaced.
        return
    target = target.resolve()
    partial = target.with_name(f".{token_hex(8)}.partial")
    try:
        partial.touch(mode=target.stat().st_mode & 0o777 if target.exists() else 0o666)
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
