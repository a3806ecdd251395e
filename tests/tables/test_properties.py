import csv
import gzip
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from circakit import read_study
from circakit.errors import InputError
from circakit.tables.formats.text import read_table
from circakit.tables.samples.names import holds_time
from made_up import samples_from_headers

names = st.from_regex(r"g[a-z0-9é][a-z0-9é ,;\"'<=]{0,6}[a-z]", fullmatch=True)
numbers = st.none() | st.integers(-(10**7), 10**7).map(lambda n: n / 100)
hours = st.lists(st.integers(0, 120), min_size=4, max_size=8, unique=True).map(sorted)
styles = st.sampled_from(
    ["ZT{t}_rep{r}", "ZT_{t}_REP_{r}", "CT{t:02d}_{r}", "CT{t}.{r}", "{t}h_{r}", "rep{r}_zt{t}"]
)


@st.composite
def saved_tables(draw):
    times, ids = draw(hours), draw(st.lists(names, min_size=2, max_size=6))
    assume(sum(map(holds_time, ids)) < min(4, len(ids)))  # Or both margins are times.
    values = [[0.25, *(draw(numbers) for _ in times[1:])] for _ in ids]
    separator, missing = draw(st.sampled_from(",;\t")), draw(st.sampled_from(["", "NA", "#N/A"]))
    point = draw(st.sampled_from("." if separator == "," else ".,"))
    rows = [[draw(st.sampled_from(["", "id"])), *(f"ZT{time}" for time in times)]]
    for name, row in zip(ids, values, strict=True):
        rows.append([name, *(missing if x is None else str(x).replace(".", point) for x in row)])
    if draw(st.booleans()):
        rows = [list(row) for row in zip(*rows, strict=True)]
    if draw(st.booleans()):
        rows.insert(draw(st.integers(0, len(rows))), [""] * len(rows[0]))
    if draw(st.booleans()):
        rows.insert(0, ["Table S1"])
    text = io.StringIO()
    quoting, end = draw(st.sampled_from([0, 1])), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    return text.getvalue().encode(encoding), ids, times, np.array(values, dtype=float)


@settings(max_examples=300)
@given(saved_tables(), st.booleans())
def test_a_table_comes_back_however_it_is_saved(tmp_path, table, zipped):
    content, ids, times, values = table
    path = tmp_path / ("t.csv.gz" if zipped else "t.csv")
    path.write_bytes(gzip.compress(content) if zipped else content)
    study = read_study(read_table(path))
    assert (list(study.ids), list(study.times)) == (ids, times)
    np.testing.assert_equal(study.values, values)


def test_a_small_panel_of_symbols_that_read_as_times_is_still_features(tmp_path):
    rows = [f"ZT{time},1.5,2.5,{time}.5" for time in (0, 6, 12, 18)]
    (tmp_path / "t.csv").write_text("\n".join([",TP53,CT55,PER2", *rows]))
    study = read_study(tmp_path / "t.csv")
    assert (list(study.ids), list(study.times)) == (["TP53", "CT55", "PER2"], [0, 6, 12, 18])


pieces = st.sampled_from(
    [*',,,;\t\n\n\n". -', "ZT0", "ZT4", "time", "sample", "1", "2.5", "g", "NA"]
)


@settings(max_examples=1000)
@given(st.binary(max_size=60) | st.lists(pieces, max_size=30).map(lambda p: "".join(p).encode()))
def test_any_file_is_read_or_refused_with_a_message(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    with suppress(InputError):
        study = read_study(read_table(tmp_path / "t.csv"))
        assert study.values.shape == (len(study.ids), len(study.times))


@given(hours, st.integers(2, 4), styles, st.sampled_from([[""], ["NC", "HFD"]]), st.randoms())
def test_headers_give_their_times_and_groups_in_any_order(times, replicates, style, groups, random):
    truth = [(g, t, r) for g in groups for t in times for r in range(1, replicates + 1)]
    random.shuffle(truth)
    samples = samples_from_headers(
        [f"{g}_{style.format(t=t, r=r)}".strip("_") for g, t, r in truth]
    )
    assert list(zip(samples.condition, samples.time_h, strict=True)) == [row[:2] for row in truth]


@given(st.sampled_from(["GSM", "SRR", "sample_", "S"]), st.lists(st.integers(1, 10**7), min_size=1))
def test_serial_numbers_are_never_hours(prefix, serials):
    with pytest.raises(InputError, match="no header holds a time"):
        samples_from_headers([f"{prefix}{serial}" for serial in serials])


@settings(max_examples=500)
@given(st.lists(st.text("ZTCh_-.,:019 rep²٣", max_size=9), min_size=1, max_size=5))
def test_any_headers_give_finite_times_or_a_message(labels):
    with suppress(InputError):
        assert np.isfinite(samples_from_headers(labels).time_h).all()
