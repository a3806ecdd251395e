"""A large table, whose rows pandas reads in one pass, is read as it would be line by line."""

import logging

import numpy as np
import pytest

from circakit import InputError, read_study
from circakit.tables.formats import bulk

HEADER = ["gene", *(f"ZT{hour}" for hour in range(0, 24, 4))]
MIDDLE = 400


def counts(sep=",", header=HEADER):
    values = np.random.default_rng(0).integers(100, 999, (600, 6))
    return [
        sep.join(header),
        *(sep.join([f"g{i}", *map(str, row)]) for i, row in enumerate(values)),
    ]


def with_middle(*lines, sep=","):
    table = counts(sep)
    return [*table[:MIDDLE], *lines, *table[MIDDLE:]]


PLAIN = {
    "commas": counts(),
    "spaces": counts(" "),
    "R's header": counts("\t", HEADER[1:]),
    "title and notes": ["My study", "", *counts(), "", "Made by: us"],
    "gaps": with_middle("NA,NA,,n.d.,4,5,6", "x, 1.5e3 ,2,3,4,5,0.1234567"),
    "quotes": with_middle('"a, b","1",2,3,4,5,6'),
    "numbers as names": [",".join(["", *HEADER]).replace("gene", "code")]
    + [f"{i + 1},{i:05},1,2,3,4,5,{i}" for i in range(600)],
}
ODD = {
    "a short row": with_middle("x,1,2"),
    "a long row": with_middle("x,1,2,3,4,5,6,7"),
    "a word": with_middle("x,1,2,3,4,oops,6"),
    "an infinity": with_middle("x,1,2,3,4,inf,6"),
    "a blank line": with_middle(""),
    "an empty row": with_middle(",,,,,,"),
    "a second table": with_middle("", ",".join(HEADER)),
    "a second table of numbered times": with_middle("Late,,,,,,", "time,24,28,32,36,40,44"),
    "a stray quote": with_middle('"x,1,2,3,4,5,6', 'y",1,2,3,4,5,6'),
    "a cell of two lines": with_middle('"x', 'y",1,2,3,4,5,6'),
    "a decimal comma": with_middle("x;1;2;3;4;5,5;6", sep=";"),
    "a point for thousands": with_middle("x,100,200,300,1.200,500,600"),
}


def outcome(path, caplog):
    caplog.clear()
    try:
        with caplog.at_level(logging.INFO, "circakit"):
            study = read_study(path)
    except InputError as error:
        return str(error)
    return study.values.tobytes(), study.features.to_csv(), study.samples.to_csv(), caplog.messages


@pytest.mark.parametrize("name", PLAIN | ODD)
def test_both_ways_of_reading_agree(tmp_path, monkeypatch, caplog, name):
    path = tmp_path / "t.csv"
    path.write_text("\n".join((PLAIN | ODD)[name]), encoding="utf-8")
    read_rows, tables = bulk.read_rows, []
    monkeypatch.setattr(bulk, "read_rows", lambda *args: tables.append(read_rows(*args)))
    line_by_line = outcome(path, caplog)
    monkeypatch.undo()
    assert outcome(path, caplog) == line_by_line
    if name in PLAIN:
        assert tables[0] is not None and not isinstance(line_by_line, str)
