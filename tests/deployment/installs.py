"""Fresh environments, and programs run in them."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
UV = [BIN / "uv", "--system-certs"]
PINNED = ["-c", ROOT / "requirements.txt"]


def run(*command, folder, status=0, stdin=""):
    """Run a command, check its exit status, and return all that it printed."""
    done = subprocess.run(
        list(map(str, command)), cwd=folder, input=stdin, text=True, errors="replace", check=False,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


def install(folder, *arguments):
    """Run `uv pip install` in the environment at `folder`, and return its bin folder."""
    run(*UV, "venv", "--allow-existing", "--python", sys.executable, folder, folder=folder.parent)
    run(*UV, "pip", "install", "--python", folder / "bin/python", *arguments, folder=folder.parent)
    return folder / "bin"
