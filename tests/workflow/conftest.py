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
        command = [sys.executable, "-m", "snakemake", "--configfile", self.folder / "tiny.yaml"]
        return subprocess.run(
            [*command, "--cores", "2", *arguments],
            cwd=folder or self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "checkout")


@pytest.fixture
def root():
    return ROOT
