"""Every command, without the workflow's packages. `make deployments` runs these."""

import re
import tomllib
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from typer.main import get_command

import circakit
from circakit.cli import app
from circakit.rhythms.methods import METHODS
from deployment.installs import PINNED, ROOT, UV, install, run
from made_up import clock_table, time_course

pytestmark = pytest.mark.deployment

UNTRAINED = [method for method in METHODS if method != "biocycle"]
COUNTS = "simulated_counts.csv --samples simulated_samples.csv"
LINES = [
    "example",
    "detect simulated_counts.csv -o detect.tsv --report detect.html",
    *(f"detect course.xlsx --method {method} -o {method}.txt" for method in UNTRAINED),
    "detect course.xlsx --symbols mouse",
    f"compare {COUNTS} -o compare.tsv --report compare.html",
    "pathways course.xlsx --sets sets.gmt -o pathways.tsv --report pathways.html",
    "plan --times 0,4,8,12,16,20 --replicates 2 --features 300 -o plan.tsv --report plan.html",
    "period plate.csv --wells wells.csv -o period.tsv --groups groups.txt --report period.html",
    "clock genes.csv -o clock.tsv --report clock.html",
    "train course.xlsx -o own.npz",
    "clock course.xlsx --model own.npz -o own.tsv",
    "fetch basse2023",  # It has the longest address.
    "geo GSE9202 -o geo.tsv --report geo.html",
    "simulate chain3 --hours 100 --interval 30 -o simulate.tsv",
    "network simulate.tsv -o network.tsv --report network.html",
    "workflow --help",
]
ROWS = {"detect": 2000, "compare": 1000, "plan": 1, "period": 4, "clock": 4, "own": 24, "geo": 9}
ROWS |= {"simulate": 201, "network": 6, "pathways": 1}


def run_every_command(tools, folder, *more):
    commands = set(get_command(app).commands)
    assert {line.split()[0] for line in LINES} == commands
    course = time_course(np.arange(0, 48, 2), flat=20)
    course.rename({"g0": "ENSMUSG00000055116", "g1": "Rev-erbα"}).to_excel(folder / "course.xlsx")  # noqa: RUF001
    (folder / "sets.gmt").write_text("\t".join(["set", "", *course.index[2:17]]) + "\n")
    clock_table().to_csv(folder / "genes.csv")
    hours = np.arange(0, 120, 0.5)
    plate = 3 + np.cos(2 * np.pi * hours[:, None] / [24, 24.2, 26, 26.2])
    pd.DataFrame(plate, hours, ["A1", "A2", "B1", "B2"]).to_csv(
        folder / "plate.csv", index_label="time_h"
    )
    (folder / "wells.csv").write_text("well,condition\nA1,a\nA2,a\nB1,b\nB2,b\n")

    lines = [*LINES, *more, *(f"{command} --help" for command in commands)]
    python = [tools / "python", "-X", "warn_default_encoding"]
    driver = Path(__file__).with_name("every_command.py")
    printed = run(*python, driver, folder=folder, stdin="\n".join(lines))

    assert "Arntl" in printed
    tables = {path.stem: pd.read_csv(path, sep="\t") for path in folder.glob("*.tsv")}
    assert {name: len(table) for name, table in tables.items()} == ROWS
    assert len(list(folder.glob("*.html"))) == sum("--report" in line for line in LINES)
    assert list(tables["period"].period_h) == pytest.approx([24, 24.2, 26, 26.2], abs=0.05)
    for method in UNTRAINED:
        actual = pd.read_csv(folder / f"{method}.txt", sep="\t")
        expected = circakit.detect(course, method=method)
        assert list(actual.p_value) == pytest.approx(list(expected.p_value), rel=0.01), method


def test_from_git_with_the_pinned_versions(empty, tmp_path):
    tools = install(tmp_path / "plain", *PINNED, f"git+{ROOT.as_uri()}")
    run_every_command(tools, empty)
    assert "No module" in run(tools / "python", "-c", "import tensorflow", folder=empty, status=1)
    for command, extra in (
        ("workflow", "workflow"),
        ("detect course.xlsx --method biocycle", "train"),
        ("simulate chain3 --hours 1 --engine gillespy2", "gillespy2"),
    ):
        printed = run(tools / "circakit", *command.split(), folder=empty, status=1)
        assert f"circakit[{extra}]" in printed


def test_from_a_wheel_with_the_lowest_versions_allowed(wheel, empty, tmp_path):
    # Asked for beside the wheel, its requirements would not count as direct.
    lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:"]
    install(tmp_path / "low", *lowest, "-r", ROOT / "pyproject.toml", "--extra", "anndata")
    tools = install(tmp_path / "low", "--no-deps", wheel)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    versions = run(*UV, "pip", "freeze", "--python", tools / "python", folder=empty)
    for requirement in project["dependencies"] + project["optional-dependencies"]["anndata"]:
        assert re.search(rf"(?m)^{re.escape(requirement.replace('>=', '=='))}\b", versions)

    samples = pd.DataFrame({"time_h": range(0, 24, 2)}, [f"s{n}" for n in range(12)])
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(np.eye(12) + 5.5, samples).write_h5ad(empty / "a.h5ad")
    run_every_command(tools, empty, "detect a.h5ad -o h5ad.txt")
