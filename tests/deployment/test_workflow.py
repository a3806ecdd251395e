"""The demo, run in other ways and set against `make demo`'s. `make deployments` runs these."""

import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from loopback import CLOSED_PORT
from made_up import clock_table

pytestmark = pytest.mark.deployment

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
DEMO = ROOT / "results/demo"
AS_DEMO = ["--config", "scale=demo", "real_data=required"]


def run(*command, folder, status=0):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, text=True, check=False,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


def installed(folder, *requirements):
    """The bin folder of a new environment, with the pinned versions of what these need."""
    uv = [BIN / "uv", "--system-certs"]
    run(*uv, "venv", "--allow-existing", "--python", sys.executable, folder, folder=folder.parent)
    options = [
        "--python",
        folder / "bin/python",
        "--compile-bytecode",
        "-c",
        ROOT / "requirements.txt",
    ]
    run(*uv, "pip", "install", *options, *requirements, folder=folder.parent)
    return folder / "bin"


def assert_same_tables(folder):
    ours, theirs = (
        {path.name: path.read_bytes() for path in each.glob("tables/*.tsv")}
        for each in (DEMO, folder / "results/demo")
    )
    assert len(ours) > 40
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []


def need(program):
    assert shutil.which(program), f"needs {program}: see docs/clusters.md"


@pytest.fixture
def empty(tmp_path, shared):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


@pytest.fixture
def wheel(tmp_path):
    run(BIN / "uv", "--system-certs", "build", "--wheel", "--out-dir", tmp_path, folder=ROOT)
    return next(tmp_path.glob("*.whl"))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_plain_install_runs_every_command(source, wheel, empty, tmp_path):
    tools = installed(tmp_path / "plain", wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    clock_table().to_csv(empty / "genes.csv")
    for command in (
        "example",
        "detect simulated_counts.csv -o detect.tsv --report detect.html",
        "compare simulated_counts.csv --samples simulated_samples.csv -o compare.tsv",
        "clock genes.csv -o clock.tsv",
        "geo GSE9202 -o geo.tsv",
        "simulate chain3 --hours 100 -o simulate.tsv",
        "network simulate.tsv -o network.tsv",
    ):
        run(tools / "circakit", *command.split(), folder=empty)
    rows = {path.stem: len(path.read_text().splitlines()) - 1 for path in empty.glob("*.tsv")}
    assert rows == {
        "detect": 2000,
        "compare": 1000,
        "clock": 4,
        "geo": 9,
        "simulate": 6001,
        "network": 6,
    }
    assert "No module" in run(tools / "python", "-c", "import tensorflow", folder=empty, status=1)
    for command, extra in (
        ("workflow", "workflow"),
        ("simulate chain3 --hours 1 --engine gillespy2", "gillespy2"),
    ):
        assert f"circakit[{extra}]" in run(
            tools / "circakit", *command.split(), folder=empty, status=1
        )


def test_the_installed_workflow_on_one_core_killed_and_resumed(wheel, empty, tmp_path):
    circakit = installed(tmp_path / "full", f"{wheel}[workflow]") / "circakit"
    command = [circakit, "workflow", "--cores", "1", *AS_DEMO]
    with subprocess.Popen(
        command, cwd=empty, stderr=subprocess.DEVNULL, start_new_session=True
    ) as first:
        while not list(empty.glob("results/demo/logs/train_biocycle/*.log")):
            assert first.poll() is None
            time.sleep(0.2)
        os.killpg(first.pid, signal.SIGKILL)
    assert not (empty / "results/demo/index.html").exists()
    run(*command, "--unlock", folder=empty)
    run(*command, folder=empty)
    assert_same_tables(empty)
    assert "tables agree" in run(*command, "--", "verify", folder=empty)

    run(*command, "--report", "report.zip", folder=empty)
    with zipfile.ZipFile(empty / "report.zip") as report:
        assert "AUC (Table 1)" in report.read("report/report.html").decode()
        assert any(name.endswith("biocycle_roc.png") for name in report.namelist())


def test_conda_from_a_launcher_with_only_snakemake(empty, tmp_path):
    need("conda")
    snakemake = installed(tmp_path / "launcher", "snakemake") / "snakemake"
    options = ["--snakefile", ROOT / "Snakefile", "--cores", "2", "--sdm", "conda"]
    said = run(snakemake, "verify", *options, *AS_DEMO, f"reference={DEMO}", folder=empty)
    assert f"{len(list(DEMO.glob('tables/*.tsv')))} tables agree" in said
    assert "python: 3.12" in (empty / "results/demo/run.yaml").read_text()


def test_slurm_with_a_fetched_cache_and_no_internet(empty, monkeypatch):
    need("slurmctld")
    run(BIN / "circakit", "fetch", folder=empty)
    monkeypatch.setenv("CIRCAKIT_MIRROR", CLOSED_PORT)
    cluster = ["unshare", "--net", "--mount", sys.executable, Path(__file__).with_name("slurm.py")]
    options = ["--snakefile", ROOT / "Snakefile", "--profile", ROOT / "profiles/slurm"]
    said = run(*cluster, BIN / "snakemake", *options, *AS_DEMO, folder=empty)
    assert 10 < said.count("submitted with SLURM jobid") < 40
    assert_same_tables(empty)
