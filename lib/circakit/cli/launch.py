"""`circakit workflow`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from circakit.errors import require_extra
from circakit.location import ROOT


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """With every core, unless told otherwise. `profiles/slurm` may name the packaged profile."""
    require_extra("snakemake", "workflow", "The workflow")
    packaged = {f"profiles/{path.name}": str(path) for path in (ROOT / "profiles").iterdir()}
    packaged = {name: path for name, path in packaged.items() if not Path(name).exists()}
    own = [packaged.get(word, word) for word in arguments]
    cores = [] if any(word.startswith("--profile") for word in own) else ["--cores", "all"]
    return [sys.executable, "-m", "snakemake", *cores, "--snakefile", str(ROOT / "Snakefile"), *own]
