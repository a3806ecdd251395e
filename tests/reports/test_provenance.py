"""Every result, and its report, says how it was made."""

import html
import subprocess
import sys
from hashlib import sha256
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit.api.support.methods_text import PARAGRAPHS
from circakit.reports.pages import PAGE_BUILDERS
from command_line import run
from made_up import clock_table, time_course


def report(tmp_path, *arguments):
    """Run a command with --report, and return the page as text."""
    process = run(*arguments, "--report", "r.html", cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    return html.unescape((tmp_path / "r.html").read_text(encoding="utf-8"))


def test_the_method_and_the_input_leave_their_trace(tmp_path):
    path = tmp_path / "my table.csv"
    time_course(np.arange(0, 48, 4), 5).to_csv(path)
    page = report(tmp_path, "detect", path.name, "--method", "jtk", "--fdr", "0.01")
    summary = circakit.detection(path, method="jtk", fdr=0.01).summary()
    assert "circakit detect 'my table.csv' --method jtk --fdr 0.01 --report r.html" in page
    assert f"circakit.detection(table='{path}', method='jtk', fdr=0.01)" in summary
    for text in (page, summary):
        assert f"my table.csv: SHA-256 {sha256(path.read_bytes()).hexdigest()}" in text
        assert f"circakit {circakit.__version__}, by JTK_CYCLE (Hughes et al. 2010)" in text
        assert "q < 0.01" in text
        assert "Journal of Biological Rhythms 25:372" in text
        assert "neural network" not in text
    assert summary.rpartition("\n\n")[2] in page


def test_the_methods_name_only_the_steps_that_ran():
    one_day, two_days = np.arange(0, 24, 4).repeat(2), np.arange(0, 48, 2)
    short, long = (
        circakit.detection(time_course(t, 5, 95)).made.methods for t in (one_day, two_days)
    )
    assert "beside harmonics." in short
    assert "beside trends, steps between days and harmonics." in long
    assert "Variances were moderated" in short
    alone = circakit.detection(time_course(two_days, 1)).made.methods
    assert not any(step in alone for step in ("moderated", "Smyth", "latent", "weighted"))
    flat = circakit.detection(time_course(one_day, 0, 3, noise=0)).made.methods
    assert "could test no feature" in flat


def test_a_report_of_rhythms_loads_nothing_of_networks(tmp_path):
    time_course(np.arange(0, 48, 4), 5).to_csv(tmp_path / "t.csv")
    code = (
        "import sys, circakit; from circakit.reports.pages import report_page; "
        "report_page(circakit.detection('t.csv')).save('r.html', ''); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "circakit.plots.heat_maps" in loaded
    assert not {"networkx", "circakit.networks.result"} & set(loaded)


def test_a_comparisons_methods_follow_its_design():
    times = np.arange(0, 24, 4).repeat(4)
    first, second = (time_course(times, 20, 20, seed=seed) for seed in (0, 1))
    table = first.add_prefix("a_").join(second.add_prefix("b_"))
    sheet = pd.DataFrame({"sample": table.columns, "time_h": np.tile(times, 2)})
    sheet["condition"] = sheet["sample"].str[0]
    plain = circakit.comparison(table, sheet).made.methods
    assert not any(step in plain for step in ("cluster", "own period", "interaction"))
    sheet["subject"] = sheet.condition + np.tile(list("wxyz"), 12)
    assert "cluster-robust" in circakit.comparison(table, sheet).made.methods


def test_a_cohort_leaves_its_trace(tmp_path):
    clock_table(range(0, 24, 3)).to_csv(tmp_path / "t.csv")
    assert "as one cohort" in report(tmp_path, "clock", "t.csv", "--cohort")
    assert "one by one" in circakit.time_stamps(tmp_path / "t.csv").summary()


def test_geo_gives_the_checksum_of_the_series(shared, tmp_path):
    (matrix,) = shared.glob("mirror/**/GSE9202_series_matrix.txt.gz")
    page = report(tmp_path, "geo", "GSE9202")
    assert sha256(matrix.read_bytes()).hexdigest() in page
    assert "samples of GEO's GSE9202" in page
    assert "hours since lights on" in page


def test_a_table_in_memory_has_a_checksum_of_its_cells():
    table = time_course(np.arange(0, 48, 4), 3)
    tables = (table, table.copy(), table + np.eye(*table.shape) / 1e6)
    first, same, other = (circakit.detection(copy).made.facts["Inputs"] for copy in tables)
    assert first == same != other


@pytest.mark.parametrize("kind", PAGE_BUILDERS)
def test_every_kind_of_report_has_a_paragraph(kind):
    assert kind in PARAGRAPHS
    assert callable(resolve_name(PAGE_BUILDERS[kind]))
