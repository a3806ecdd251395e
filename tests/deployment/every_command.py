"""Run the command lines on standard input, in one process that keeps to Windows' rules for files.

For the Python of a plain install: `python -X warn_default_encoding every_command.py`.
"""

import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from circakit.cli import main

OURS = Path.cwd().parent  # It holds the working folder and the cache.
ON_WINDOWS = r"C:\Users\a.rather.long.name\AppData\Local\circakit\circakit"
faults = []


def watch(event, arguments):
    """Faults are listed, not raised, so that no `except` can hide one."""
    if event not in ("open", "os.mkdir", "os.rename", "os.remove"):
        return
    for name in arguments[: 1 + (event == "os.rename")]:
        if isinstance(name, int) or not (path := Path(os.fsdecode(name))).name:
            continue
        if not (path := path.absolute()).is_relative_to(OURS) or path.is_relative_to(sys.prefix):
            continue
        own = str(path.relative_to(OURS))
        if set(own) & set('<>:"\\|?*') or len(str(PureWindowsPath(ON_WINDOWS, own))) >= 260:
            faults.append(f"not a path on Windows: {own}")
        if event in ("os.rename", "os.remove") and path in open_files():
            faults.append(f"{event} of an open file: {own}")


def open_files():
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            yield descriptor.readlink()


if __name__ == "__main__":
    sys.addaudithook(watch)
    warnings.filterwarnings("ignore", category=EncodingWarning)
    warnings.filterwarnings("error", category=EncodingWarning, module="circakit")
    sys.stdout.reconfigure(encoding="cp1252")
    for line in sys.stdin.read().splitlines():
        sys.stderr.write(f"$ circakit {line}\n")
        sys.argv[1:] = line.split()
        try:
            main()
        except SystemExit as end:
            if end.code:
                faults.append(f"status {end.code}: circakit {line}")
    sys.exit("\n".join(faults) or 0)
