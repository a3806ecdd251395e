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


def dry_run(*options):
    """Plan the pair scorer's two rules, and return each job's line of resources."""
    command = [sys.executable, "-m", "circakit", "workflow", "--dry-run", *options]
    plan = subprocess.check_output([*command, "--", "results/paper/models/pairs.npz"], text=True)
    return re.findall(r"(?m)^ +resources: .*", plan)


def memory_and_minutes(jobs):
    return {
        (re.search(r"\bmem_mb=(\d+)", job)[1], re.search(r"runtime=(\d+)", job)[1]) for job in jobs
    }


def test_the_packaged_default_profile_is_named(root):
    command = snakemake_command([])
    assert command[command.index("--workflow-profile") + 1] == str(root / "profiles/default")


def test_a_default_profile_in_the_folder_does_not_lose_the_resources(tmp_path):
    (tmp_path / "profiles/default").mkdir(parents=True)
    (tmp_path / "profiles/default/config.yaml").write_text("default-resources: {runtime: 1}\n")
    jobs = dry_run("--profile=profiles/slurm", "--executor", "dryrun")
    # pair_examples states both, and train_pair_scorer only its memory.
    assert memory_and_minutes(jobs) == {("1300", "11"), ("3100", "5")}


def test_a_site_profile_keeps_its_default_resources(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/config.yaml").write_text(
        "cores: 1\ndefault-resources: {slurm_account: lab, mem_mb: 2000, runtime: 30}\n"
    )
    jobs = dry_run("--profile", str(tmp_path / "site"))
    assert memory_and_minutes(jobs) == {("1300", "11"), ("3100", "30")}
    assert all("slurm_account=lab" in job for job in jobs)
