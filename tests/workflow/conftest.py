import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Checkout:
    """A copy of the workflow that a test may edit and run."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("envs", "lib", "profiles", "rules", "schemas", "scripts", "workflow"):
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, folder)
        shutil.copy(Path(__file__).with_name("tiny.yaml"), folder)

    def snakemake(self, *arguments, folder=None):
        """Run Snakemake on the tiny config. The result's `stdout` has all that it printed."""
        command = [sys.executable, "-m", "snakemake", "--configfile", self.folder / "tiny.yaml"]
        return subprocess.run(
            [*command, "--cores", "2", *arguments],
            cwd=folder or self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def planned_rules(self, *arguments, folder=None):
        """Name the rules that a run with these arguments would run."""
        plan = self.snakemake("--dry-run", *arguments, folder=folder)
        assert plan.returncode == 0, plan.stdout
        return set(re.findall(r"(?m)^(?:local)?(?:rule|checkpoint) (\w+):", plan.stdout))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "checkout")


@pytest.fixture
def rules_text():
    """The Snakefile and every file of rules, joined."""
    return "".join(path.read_text() for path in [ROOT / "Snakefile", *ROOT.glob("rules/*.smk")])
