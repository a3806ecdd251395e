"""Fresh environments, and programs run in them."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
UV = [BIN / "uv", "--system-certs"]
PINNED = ["-c", ROOT / "requirements.txt"]


def run(*command, folder, status=0, stdin=""):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, input=stdin, text=True, errors="replace", check=False,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


def installed(folder, *arguments):
    """The bin folder of an environment, after `uv pip install` with these arguments."""
    run(*UV, "venv", "--allow-existing", "--python", sys.executable, folder, folder=folder.parent)
    run(*UV, "pip", "install", "--python", folder / "bin/python", *arguments, folder=folder.parent)
    return folder / "bin"
