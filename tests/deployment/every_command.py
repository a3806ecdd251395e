"""Run the command lines on standard input, in one process that keeps to Windows' rules for files.

For the Python of a plain install: `python -X warn_default_encoding every_command.py`.
"""

import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from circakit.cli import main

TEST_FOLDER = Path.cwd().parent  # It holds the working folder and the cache.
WINDOWS_FOLDER = r"C:\Users\a.rather.long.name\AppData\Local\circakit\circakit"
faults = []


def check_file_event(event, arguments):
    """Note each file operation that Windows would refuse.

    Faults are listed, not raised, so that no `except` can hide one.
    """
    if event not in ("open", "os.mkdir", "os.rename", "os.remove"):
        return
    names = arguments[:2] if event == "os.rename" else arguments[:1]
    for name in names:
        if isinstance(name, int) or not (path := Path(os.fsdecode(name))).name:
            continue
        path = path.absolute()
        if not path.is_relative_to(TEST_FOLDER) or path.is_relative_to(sys.prefix):
            continue
        relative = str(path.relative_to(TEST_FOLDER))
        is_too_long = len(str(PureWindowsPath(WINDOWS_FOLDER, relative))) >= 260
        if is_too_long or set(relative) & set('<>:"\\|?*'):
            faults.append(f"not a path on Windows: {relative}")
        if event in ("os.rename", "os.remove") and path in open_files():
            faults.append(f"{event} of an open file: {relative}")


def open_files():
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            yield descriptor.readlink()


if __name__ == "__main__":
    sys.addaudithook(check_file_event)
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
