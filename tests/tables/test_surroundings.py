"""A recording or a study is the same under any preamble, footer, counter and spelling of dates."""

import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from circakit import read_study
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording

SETTINGS = [
    ["Application: reader software"],
    ["* Block Type = 96-Well Block (0.2mL)"],
    ["Date:", "2021-03-01"],
    ["Time", "09:15:00"],
    ["Mode", "Luminescence"],
    ["Integration time", "1000", "ms"],
    ["Gain", "135"],
    ["Comment", "cells, medium; lid on"],
    [],
]
NOTES = [
    ["End Time", "2021-03-05 09:16:00"],
    ["Confidence Level", "95.0"],
    ["Analysis Type", "Singleplex"],
    ["Exported by the reader"],
    [],
]
SPELLINGS = [
    ["%Y-%m-%d %H:%M:%S"],
    ["%Y/%m/%d %H:%M"],
    ["%Y-%m-%dT%H:%M:%SZ"],
    ["%Y-%m-%dT%H:%M:%S-05:00"],
    ["%Y-%m-%d %H:%M CET"],
    ["%d.%m.%Y %H:%M"],
    ["%d/%m/%Y %H:%M"],
    ["%m/%d/%Y %I:%M %p"],
    ["%d-%b-%Y %H:%M:%S"],
    ["%B %d, %Y %I:%M %p"],
    ["%a %b %d %H:%M:%S %Y"],
    ["%Y-%m-%d", "%H:%M"],
    ["%d %b %y", "%H:%M:%S"],
    ["%m/%d/%Y", "%I:%M %p"],
]
starts = st.builds(
    lambda day, hour: pd.Timestamp("2021-01-01") + pd.Timedelta(days=day, hours=hour),
    st.integers(0, 400),
    st.integers(0, 23),
)


def time_columns(draw, start, hours):
    """Spell the times as dates, in one column or in two."""
    dates = start + pd.to_timedelta(hours, unit="h")
    forms = draw(st.sampled_from(SPELLINGS))
    one = [draw(st.sampled_from(["DateTime", "Timestamp", "Time", "Date"]))]
    headers = one if len(forms) == 1 else ["Date", "Time"]
    return [[header, *dates.strftime(form)] for header, form in zip(headers, forms, strict=True)]


def surround(draw, columns, counters):
    """Write columns as a file, with a counter before them, settings above and notes below."""
    if counter := draw(st.sampled_from([None, *counters])):
        columns = [[counter.strip(), *range(1, len(columns[0]))], *columns]
    above = draw(st.lists(st.sampled_from(SETTINGS), max_size=8)) * draw(st.sampled_from([1, 8]))
    below = draw(st.lists(st.sampled_from(NOTES), max_size=4))
    # Directly under a table, a name and a number would be a row with gaps.
    gap = [[]] if ["Confidence Level", "95.0"] in below else []
    rows = [*above, *zip(*columns, strict=True), *gap, *below]
    if draw(st.booleans()):  # As a spreadsheet saves it.
        width = max(map(len, rows))
        rows = [[*row, *[""] * (width - len(row))] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    return text.getvalue()


def measurements(draw, n_rows, n_columns):
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    return rng.uniform(100, 999, (n_rows, n_columns)).round(1)


@st.composite
def recordings(draw):
    hours = np.arange(0, 60, 1.5)
    values = measurements(draw, draw(st.integers(2, 7)), len(hours))
    wells = [f"O{number + 1}" for number in range(len(values))]
    traces = [[well, *row] for well, row in zip(wells, values, strict=True)]
    form = draw(st.sampled_from(["dates", "seconds", "rows"]))
    if form == "dates":
        columns = [*time_columns(draw, draw(starts), hours), *traces]
    else:
        columns = [["Time [s]", *(3600 * hours)], *traces]
    if form == "rows":
        if draw(st.booleans()):
            columns.insert(0, ["Cycle Nr.", *range(1, len(hours) + 1)])
        return surround(draw, list(zip(*columns, strict=True)), []), wells, hours, values
    return surround(draw, columns, [" ", "Frame", "Cycle Nr.", "No."]), wells, hours, values


@st.composite
def studies(draw):
    start, hours = draw(starts), np.arange(0, 72, 4)
    values = measurements(draw, draw(st.integers(3, 8)), len(hours))
    genes = [f"g{number}" for number in range(len(values))]
    rows = [[gene, *row] for gene, row in zip(genes, values, strict=True)]
    times = time_columns(draw, start, hours)
    layout, sheet = draw(st.sampled_from(["rows", "long", "sheet", "headers"])), None
    if layout == "rows":
        columns = [*times, *rows]
    elif layout == "long":
        columns = [[header, *cells * len(genes)] for header, *cells in times]
        columns += [["gene", *np.repeat(genes, len(hours))], ["value", *values.ravel()]]
    else:
        names = [" ".join(parts) for parts in zip(*times, strict=True)][1:]
        if layout == "sheet":
            names = [f"s{number}" for number in range(len(hours))]
            sheet = pd.DataFrame({header: cells for header, *cells in times} | {"library": names})
        columns = list(zip(["gene", *names], *rows, strict=True))
    return surround(draw, columns, [" ", "No."]), sheet, genes, start.hour + hours, values


@settings(max_examples=300, derandomize=True)
@given(recordings())
def test_a_recording_is_the_same_whatever_surrounds_it(tmp_path, recording):
    text, wells, hours, values = recording
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    study = load_recording(tmp_path / "t.csv", None, ReadOptions())
    assert list(study.ids) == wells
    assert set(study.features.condition) == {""}
    np.testing.assert_allclose(study.times, hours)
    np.testing.assert_array_equal(study.values, values)


@settings(max_examples=300, derandomize=True)
@given(studies(), st.sampled_from([None, "06:30"]))
def test_a_study_is_the_same_whatever_surrounds_it(tmp_path, made, lights_on):
    text, sheet, genes, hours, values = made
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    study = read_study(tmp_path / "t.csv", sheet, lights_on=lights_on)
    assert list(study.ids) == genes
    assert set(study.conditions) == {""}
    np.testing.assert_allclose(study.times, hours - (6.5 if lights_on else 0))
    np.testing.assert_array_equal(study.values, values)
