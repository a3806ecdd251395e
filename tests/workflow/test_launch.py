"""`circakit workflow`, from a folder that is no checkout."""

import re
import subprocess
import sys

import pytest

from circakit.cli.launch import snakemake_command


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_packaged_profile_is_found_by_name_unless_the_folder_has_its_own(root, tmp_path):
    packaged = root / "profiles/slurm"
    assert snakemake_command(["--profile", "profiles/slurm"])[-1] == str(packaged)
    assert snakemake_command(["--profile=profiles/slurm"])[-1] == f"--profile={packaged}"
    (tmp_path / "profiles/slurm").mkdir(parents=True)
    assert snakemake_command(["--profile=profiles/slurm"])[-1] == "--profile=profiles/slurm"


@pytest.mark.parametrize("options", [[], ["--profile=profiles/slurm", "--executor", "dryrun"]])
def test_a_default_profile_in_the_folder_does_not_lose_the_resources(tmp_path, options):
    (tmp_path / "profiles/default").mkdir(parents=True)
    (tmp_path / "profiles/default/config.yaml").write_text("keep-going: true\n")
    command = [sys.executable, "-m", "circakit", "workflow", "--dry-run", *options]
    plan = subprocess.check_output([*command, "--", "results/paper/models/pairs.npz"], text=True)
    asked = {
        (re.search(r"\bmem_mb=(\d+)", line)[1], re.search(r"runtime=(\d+)", line)[1])
        for line in re.findall(r"(?m)^ +resources: .*", plan)
    }
    # pair_examples states both, and train_pair_scorer only its memory.
    assert asked == {("1300", "11"), ("3100", "5")}
