"""The Snakemake command line behind `circakit workflow`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from circakit.errors import require_extra
from circakit.location import ROOT


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """Build the command that runs the packaged workflow, on every core unless told otherwise."""
    require_extra("snakemake", "workflow", "The workflow")
    command = [sys.executable, "-m", "snakemake"]
    if not any(argument.startswith("--profile") for argument in arguments):
        command += ["--cores", "all"]
    # Unless it is named, a profiles/default in the working folder would replace the packaged one,
    # which says what reruns a rule.
    command += ["--workflow-profile", str(ROOT / "profiles/default")]
    command += ["--snakefile", str(ROOT / "Snakefile")]
    return command + [_expand_packaged_profile(argument) for argument in arguments]


def _expand_packaged_profile(argument: str) -> str:
    """Point `profiles/slurm` at the packaged profile, unless the working folder has its own."""
    prefix = "--profile=" if argument.startswith("--profile=") else ""
    profile = Path(argument.removeprefix(prefix))
    if profile.parent == Path("profiles") and (ROOT / profile).is_dir() and not profile.exists():
        return f"{prefix}{ROOT / profile}"
    return argument
