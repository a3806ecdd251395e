"""Parts of the demo, run in other ways and set against `make demo`'s, by `make deployments`.

Each way makes a few tables from nothing. Between them, their rules use every environment.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from circakit.workflow.verify import summarise_verdicts, verify
from deployment.installs import BIN, PINNED, ROOT, install, run
from loopback import CLOSED_PORT
from made_up import time_course

pytestmark = pytest.mark.deployment

DEMO = ROOT / "results/demo"
AS_DEMO = ["--config", "scale=demo", "real_data=required"]
# From TensorFlow, a download, pyBOAT and GillesPy2.
TABLES = [
    f"tables/{name}.tsv"
    for name in ("learning_rates", "sample_checks", "period_simulated", "simulation_engines")
]


def targets(files):
    return ["--", *(f"results/demo/{file}" for file in files)]


def assert_same_bytes(folder, tables):
    for table in tables:
        assert (folder / "results/demo" / table).read_bytes() == (DEMO / table).read_bytes(), table


def require_program(program):
    assert shutil.which(program), f"needs {program}: see docs/clusters.md"


@pytest.fixture
def nearly_done(tmp_path):
    """A folder with all of the demo but its last step."""
    folder = tmp_path / "nearly_done"
    shutil.copytree(DEMO, folder / "results/demo")
    for name in ("index.html", "run.yaml"):
        (folder / "results/demo" / name).unlink()
    return folder


def test_the_installed_workflow_on_one_core_killed_and_resumed(wheel, empty, nearly_done, tmp_path):
    circakit = install(tmp_path / "full", *PINNED, f"{wheel}[workflow,pyboat]") / "circakit"
    command = [circakit, "workflow", "--cores", "1", *AS_DEMO]
    with subprocess.Popen(
        [*command, *targets(TABLES)], cwd=empty, stderr=subprocess.DEVNULL, start_new_session=True
    ) as first:
        while not list(empty.glob("results/demo/logs/compare_learning_rates*")):
            assert first.poll() is None
            time.sleep(0.2)
        os.killpg(first.pid, signal.SIGKILL)
    assert not (empty / "results/demo/tables/learning_rates.tsv").exists()
    run(*command, "--unlock", folder=empty)
    run(*command, *targets(TABLES), folder=empty)
    assert_same_bytes(empty, TABLES)

    # This plans every rule, and so reads every packaged script, and then the packaged reference.
    assert "tables agree" in run(*command, "--", "verify", folder=nearly_done)
    run(*command, "--report", "report.zip", folder=nearly_done)
    with zipfile.ZipFile(nearly_done / "report.zip") as report:
        assert "AUC (Table 1)" in report.read("report/report.html").decode()
        assert any(name.endswith("biocycle_roc.png") for name in report.namelist())


def test_conda_from_a_launcher_with_only_snakemake(empty, nearly_done, tmp_path):
    require_program("conda")
    command = [install(tmp_path / "launcher", *PINNED, "snakemake") / "snakemake", "--cores", "2"]
    command += ["--snakefile", ROOT / "Snakefile", "--sdm", "conda"]
    command += ["--conda-prefix", tmp_path / "envs", *AS_DEMO]
    run(*command, *targets(TABLES), folder=empty)
    assert len(list(tmp_path.glob("envs/*.yaml"))) == len(list(ROOT.glob("envs/*.yaml")))
    agreement = summarise_verdicts(verify(empty / "results/demo", DEMO, TABLES))
    assert agreement.startswith(f"{len(TABLES)} tables agree")

    run(*command, folder=nearly_done)
    assert "python: 3.12" in (nearly_done / "results/demo/run.yaml").read_text()


def test_slurm_with_a_fetched_cache_and_no_internet(empty, monkeypatch):
    require_program("slurmctld")
    run(BIN / "circakit", "fetch", folder=empty)
    monkeypatch.setenv("CIRCAKIT_MIRROR", CLOSED_PORT)
    cluster = ["unshare", "--net", "--mount", sys.executable, Path(__file__).with_name("slurm.py")]
    command = [BIN / "snakemake", "--snakefile", ROOT / "Snakefile"]
    command += ["--profile", ROOT / "profiles/slurm"]
    # With real data required, this fails if the cache lacks anything that the whole demo needs.
    run(*command, "--dry-run", *AS_DEMO, folder=empty)

    time_course(range(0, 48, 4), flat=20).to_csv(empty / "mine.csv")
    config = [*AS_DEMO, "studies={mine: {table: mine.csv}}"]
    wanted = targets([*TABLES[:2], "studies/mine/rhythms.tsv"])
    # This cluster keeps no accounts, and may be asked as often as we like.
    refusal = run(*cluster, *command, *config, *wanted, folder=empty, status=1)
    assert "Add --slurm-status-command squeue" in refusal
    no_accounting = [
        "--slurm-status-command",
        "squeue",
        "--slurm-init-seconds-before-status-checks",
        "2",
    ]
    printed = run(*cluster, *command, *no_accounting, *config, *wanted, folder=empty)
    # Of five jobs, the download is local, and two share a submission.
    assert printed.count("submitted with SLURM jobid") == 3
    assert "Read 40 features" in printed
    assert_same_bytes(empty, TABLES[:2])
