"""The command line: its outputs, its refusals, its help and its progress bars."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import circakit
from command_line import run, table_of
from made_up import clock_table, time_course


@pytest.fixture
def study(tmp_path):
    time_course(range(0, 48, 4), 10, 50).to_csv(tmp_path / "study.csv")
    return tmp_path / "study.csv"


def test_detect_gives_what_the_function_gives(study, tmp_path):
    printed = run("detect", study)
    expected = circakit.detect(pd.read_csv(study))
    pd.testing.assert_frame_equal(table_of(printed), expected, rtol=1e-5, check_dtype=False)
    assert "60 features and 12 samples" in printed.stderr
    assert run("detect", study, "-o", tmp_path / "out.tsv").stdout == ""
    assert (tmp_path / "out.tsv").read_text() == printed.stdout


def test_clock_gives_a_row_for_each_sample(tmp_path):
    clock_table().to_csv(tmp_path / "genes.tsv", sep="\t")
    times = table_of(run("clock", tmp_path / "genes.tsv")).time_h
    assert np.allclose(times, circakit.clock(clock_table()).time_h)


def test_a_simulated_edge_list_is_recovered(tmp_path):
    given, edges, traces = (tmp_path / name for name in ("given.csv", "edges.tsv", "traces.tsv"))
    given.write_text("source,target\nfirst cell,2\n2,c-3\n")
    assert run("simulate", given, "--hours", 150, "--edges", edges, "-o", traces).returncode == 0
    assert edges.read_text() == "source\ttarget\nfirst cell\t2\n2\tc-3\n"
    best = table_of(run("network", traces)).nlargest(2, "score")
    assert set(zip(best.source, best.target, strict=True)) == {("first cell", "2"), ("2", "c-3")}
    assert best.called.all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["detect", "absent.csv"], "absent.csv: cannot be read"),
        (["detect", "STUDY", "--method", "fft"], "Choose from: circakit, biocycle"),
        (["detect", "STUDY", "--period", 28, 20], "the shorter first"),
        (["detect", "STUDY", "--samples", "STUDY"], "study.csv: there is no time"),
        (["detect", "STUDY", "-o", "STUDY"], "would overwrite"),
        (["detect", "STUDY", "-o", "absent/out.tsv"], "cannot be written"),
        (["detect", "STUDY", "--report", "STUDY"], "would overwrite"),
        (["detect", "STUDY", "--by", "diet"], "--by names a column of the sample sheet"),
        (["compare", "STUDY"], "study.csv: there is one condition"),
        (["geo", "--all-mouse", "--report", "r.html"], "too much for one report"),
        (["geo", "../GSE1"], "not a GEO accession"),
        (["simulate", "ring", "--hours", 1], "Choose from: chain3"),
        (["simulate", "chain3", "--hours", 1e9], "limit of 10,000,000 cell-hours"),
        (["network", "STUDY"], "study.csv: "),
    ],
)
def test_bad_input_gets_one_message_and_status_2(study, arguments, message):
    before = study.read_bytes()
    process = run(*(study if argument == "STUDY" else argument for argument in arguments))
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr
    assert "Traceback" not in process.stderr
    assert study.read_bytes() == before


def test_the_example_never_replaces_a_users_file(tmp_path):
    assert run("example", tmp_path).returncode == run("example", tmp_path).returncode == 0
    (tmp_path / "simulated_samples.csv").write_text("mine")
    assert run("example", tmp_path).returncode == 2
    assert (tmp_path / "simulated_samples.csv").read_text() == "mine"


def test_each_command_has_an_example_and_help_loads_no_numerical_library():
    code = (
        "import sys, typer.main; from circakit.cli import app;"
        "commands = typer.main.get_command(app).commands;"
        "assert all(f'Example: circakit {n}' in c.epilog for n, c in commands.items());"
        "app(['detect', '--help'], standalone_mode=False); assert 'numpy' not in sys.modules"
    )
    assert "Example: circakit detect" in subprocess.check_output(
        [sys.executable, "-c", code], text=True
    )


def test_progress_shows_on_a_terminal_only(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    arguments = ["simulate", "scn20", "--hours", "48", "-o", os.devnull]
    assert run(*arguments).stderr == "Simulated 20 cells, in 2,881 frames.\n"
    screen, terminal = pty.openpty()
    process = subprocess.Popen([sys.executable, "-m", "circakit", *arguments], stderr=terminal)
    os.close(terminal)
    seen = b""
    with suppress(OSError):  # Reading fails once the process has closed the terminal.
        while chunk := os.read(screen, 4096):
            seen += chunk
    assert process.wait() == 0
    assert b"Simulating" in seen


def test_geo_offline_gets_one_message_and_status_1():
    process = run("geo", "GSE9202")
    assert (process.returncode, process.stdout) == (1, "")
    assert process.stderr.splitlines()[-1].startswith("circakit: no answer for https://")


def test_the_commands_load_none_of_the_extras():
    code = (
        "import sys, circakit, circakit.cli; assert 'pandas' not in sys.modules;"
        "[getattr(circakit, name) for name in circakit.__all__];"
        "extras = {'tensorflow', 'gillespy2', 'snakemake', 'sklearn', 'rdata'};"
        "print(extras & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
