"""The Python interface explains itself."""

import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

import circakit
from circakit import InputError
from command_line import run, table_of
from made_up import clock_table, time_course

TABLE = time_course(np.arange(0, 24, 4).repeat(2), 3, 2)
TWO_CONDITIONS = TABLE.add_prefix("WT_").join((TABLE + 1).add_prefix("KO_"))
FUNCTIONS = sorted(set(circakit.__all__) - {"plots", "InputError", "Study"})
ONLINE = ("geo", "fetch")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_keyword_is_explicit_and_documented(name):
    function = getattr(circakit, name)
    text = inspect.getdoc(function)
    assert "Returns\n---" in text
    entries = [line.partition(" : ")[0] for line in text.splitlines() if " : " in line]
    listed = {word for entry in entries for word in entry.split(", ")}
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert parameter.name in listed


@pytest.mark.parametrize("name", [*FUNCTIONS, "Study", None])
def test_the_docstrings_examples_work(name, request, tmp_path, monkeypatch):
    if name in ONLINE:
        request.getfixturevalue("public_series")
    monkeypatch.chdir(tmp_path)
    text = (getattr(circakit, name) if name else circakit).__doc__
    names = {"circakit": circakit, "pd": pd, "Path": Path}
    test = doctest.DocTestParser().get_doctest(text, names, str(name), None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert tried > 0
    assert failed == 0


def test_results_are_short_to_show_and_can_sum_themselves_up():
    traces = circakit.simulate("chain3", 96, interval=30)
    for result, headline in (
        (circakit.detection(TWO_CONDITIONS), "3 of 5 in WT; 3 of 5 in KO"),
        (circakit.comparison(TWO_CONDITIONS), "Of 5 tested features"),
        (circakit.time_stamps(clock_table()), "4 of 4 rows have a time"),
        (circakit.inference(traces), "among 3 cells"),
    ):
        assert headline in repr(result)
        assert headline in result.summary()
        assert len(repr(result)) < 200


def test_plots_need_no_import_of_their_own():
    subprocess.run([sys.executable, "-c", "import circakit; circakit.plots.dial"], check=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: circakit.detect(TABLE, period=24), r"\(20, 28\)"),
        (lambda: circakit.detect(TABLE, period=("a", "b")), r"\(20, 28\)"),
        (lambda: circakit.compare(TWO_CONDITIONS, period=(20, 28)), "one number of hours"),
        (lambda: circakit.detect(TABLE.to_numpy()), r"pandas\.DataFrame\(values"),
        (lambda: circakit.detect(pd.DataFrame(TABLE.to_numpy())), "only numbered"),
        (lambda: circakit.clock([[1, 2]]), "must be a DataFrame"),
        (lambda: circakit.network(np.ones((9, 9)), interval=1), "must be a DataFrame"),
        (lambda: circakit.detect(TABLE, [0, 4, 8]), "path of a sample sheet"),
        (lambda: circakit.detect(TABLE, method=["jtk"]), "Choose from"),
        (lambda: circakit.detect(TABLE, by=3), "`by` must be text"),
        (lambda: circakit.clock(clock_table(), cohort="no"), "True or False"),
        (lambda: circakit.clock(clock_table(), tissue=3), "must be text"),
        (lambda: circakit.simulate("chain3", "24"), "must be a number"),
        (lambda: circakit.simulate([(0, 1)], 24), "edge list as a DataFrame"),
        (lambda: circakit.geo(9202), "such as 'GSE9202'"),
        (lambda: circakit.read_table(TABLE), "path of a file"),
        (lambda: circakit.plots.heat_map(circakit.detect(TABLE)), r"circakit\.detection"),
        (lambda: circakit.plots.dial(TABLE), r"circakit\.clock"),
        (lambda: circakit.Study(np.ones((2, 3)), TABLE, TABLE), "features by samples"),
    ],
)
def test_a_wrong_type_says_what_to_pass(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_message_names_the_keyword_or_the_option(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"t\.csv: there is one condition.*by=\.\.\."):
        circakit.compare(tmp_path / "t.csv")
    assert "with --by." in run("compare", tmp_path / "t.csv").stderr


def as_anndata(table, obs, sparse=False):
    """Make an AnnData of a table of features by samples, and its sample sheet."""
    values = csr_matrix(table.T) if sparse else table.T.to_numpy()
    var = pd.DataFrame(index=table.index.astype(object))
    return anndata.AnnData(values, obs.set_axis(obs.index.astype(object)), var)


@pytest.mark.parametrize("sparse", [False, True])
def test_every_kind_of_input_gives_the_same_result(sparse, tmp_path):
    table = TWO_CONDITIONS.set_axis([f"m{number}" for number in range(24)], axis=1)
    sheet = pd.DataFrame({"time_h": np.tile(np.arange(0, 24, 4).repeat(2), 2)}, table.columns)
    sheet = sheet.assign(condition=["WT"] * 12 + ["KO"] * 12, rin=np.linspace(7, 9, 24))
    table.to_csv(tmp_path / "t.csv")
    sheet.to_csv(tmp_path / "s.csv")
    data = as_anndata(table, sheet, sparse)
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.copy().write_h5ad(tmp_path / "t.h5ad", convert_strings_to_categoricals=False)
    study = circakit.read_study(table, sheet)
    assert study.samples.set_index("sample").rin.to_dict() == sheet.rin.to_dict()
    expected = circakit.compare(TWO_CONDITIONS)
    built = circakit.Study(table, sheet, table[[]])
    files = (tmp_path / "t.csv", str(tmp_path / "s.csv"))
    for given in ((study,), (built,), (data,), files, (tmp_path / "t.h5ad",)):
        pd.testing.assert_frame_equal(circakit.compare(*given), expected, check_dtype=False)
    printed = table_of(run("compare", tmp_path / "t.h5ad"))
    assert list(printed.p_value) == pytest.approx(list(expected.p_value), rel=1e-4)


def test_clock_and_network_take_anndata():
    table = clock_table()
    stamps = circakit.clock(as_anndata(table, table.T[[]]))
    pd.testing.assert_frame_equal(stamps, circakit.clock(table))
    traces = circakit.simulate("chain3", 96, interval=30).rename(index=str)
    pairs = circakit.network(as_anndata(traces.iloc[:, 1:].T, traces[["time_h"]]))
    pd.testing.assert_frame_equal(pairs, circakit.network(traces))
