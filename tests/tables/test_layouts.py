"""Each way of laying out one study gives that study."""

import gzip
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import circakit
from circakit import InputError, read_study
from circakit.clock_genes import SYMBOLS
from command_line import run, table_of
from made_up import clock_table, series_matrix, time_course

TIMES = np.arange(0, 24, 4).repeat(2)
WIDE = time_course(TIMES, 3, 2).round(3).rename_axis("gene")
TWO = pd.concat([WIDE.add_prefix("WT_"), (WIDE + 1).add_prefix("KO_")], axis=1)


def long(wide=WIDE):
    table = wide.reset_index().melt("gene", var_name="sample")
    parts = table["sample"].str.extract(r"(?:(?P<genotype>\w+)_)?ZT(?P<time>\d+)_")
    return table.join(parts.astype({"time": int}))


def assert_same(study, wide=WIDE):
    expected = read_study(wide)
    assert list(study.ids) == list(expected.ids)
    assert list(study.conditions) == list(expected.conditions)
    np.testing.assert_allclose(study.times, expected.times)
    np.testing.assert_allclose(study.values, expected.values)


def save(folder, text, name="t.txt"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


LONG = {
    "plain": lambda t: t[["gene", "time", "value"]],
    "by gene": lambda t: t[["gene", "time", "value"]].sort_values("gene", kind="stable"),
    "names alone": lambda t: t[["sample", "gene", "value"]],
    "other words": lambda t: t[["time", "value", "gene"]].set_axis(
        ["ZT", "FPKM", "Target"], axis=1
    ),
    "an unknown word": lambda t: t[["gene", "time", "value"]].rename(columns={"gene": "lipid"}),
    "a well for each": lambda t: t[["gene", "time", "value"]].assign(
        well=t.index.astype(str) + "x"
    ),
    "replicates side by side": lambda t: (
        t.assign(rep=t.groupby(["gene", "time"]).cumcount())
        .pivot(index=["gene", "time"], columns="rep", values="value")
        .add_prefix("Rep ")
        .reset_index()
    ),
    "minutes": lambda t: t[["gene", "value"]].assign(**{"Time (min)": t.time * 60}),
    "clock times": lambda t: t[["gene", "value"]].assign(time=t.time.map("{:02}:00".format)),
    "triplicates": lambda t: pd.concat(
        [t.assign(value=t.value + shift) for shift in (-0.1, 0, 0.1)]
    ).drop(columns="genotype"),
}


@pytest.mark.parametrize("form", LONG)
def test_a_long_table_is_the_wide_one(form, tmp_path):
    table = LONG[form](long())
    assert_same(read_study(table.reset_index(drop=True)))
    assert_same(read_study(save(tmp_path, table.to_csv(index=False))))


@pytest.mark.parametrize("by", [None, "genotype", "gene"])
def test_a_long_table_keeps_its_conditions_apart(by):
    table = long(TWO).rename(columns={"sample": "mouse"})
    table.loc[0, "genotype"] = "\uff37T "
    assert_same(read_study(table, by=by), TWO)


def test_a_long_table_may_lack_values_and_describe_its_features():
    table = long().drop(columns="genotype").assign(symbol=lambda t: t.gene.str.upper())
    study = read_study(table.drop(index=6).reset_index(drop=True))
    assert np.argwhere(np.isnan(study.values)).tolist() == [[1, 1]]
    assert list(study.features.symbol) == ["G0", "G1", "G2", "G3", "G4"]


def test_numbered_dishes_are_features_and_not_measurements():
    table = long()[["gene", "time", "value"]].set_axis(["dishId", "time", "signal"], axis=1)
    study = read_study(table.assign(dishId=table.dishId.str[1:].astype(int)))
    np.testing.assert_equal(study.values, WIDE.to_numpy())


@pytest.mark.parametrize(
    ("table", "message", "option", "features"),
    [
        (long()[["gene", "time", "value"]].assign(sd=0.5), "value=", {"value": "value"}, 5),
        (
            long()[["gene", "time", "value"]].set_axis(["well", "time", "PER2"], axis=1),
            'layout="long".*layout="rows"',
            {"layout": "long"},
            5,
        ),
        (
            long()[["gene", "time", "value"]]
            .set_axis(["well", "time", "value"], axis=1)
            .assign(condition=lambda t: np.where(t.well < "g2", "a", "b")),
            'layout="long".*layout="rows"',
            {"layout": "rows"},
            1,
        ),
    ],
)
def test_a_long_table_with_two_readings_names_both(table, message, option, features):
    with pytest.raises(InputError, match=message):
        read_study(table)
    assert len(read_study(table, **option).ids) == features


def test_numbered_wells_in_columns_are_not_hours():
    table = pd.DataFrame(WIDE.to_numpy().T, columns=[2, 4, 6, 8, 10])
    table.insert(0, "Frame", range(12))
    table.insert(0, "TimesH", TIMES)
    np.testing.assert_equal(read_study(table).values, WIDE.to_numpy())


def test_what_describes_a_sample_is_kept_and_is_no_feature():
    table = WIDE.T.assign(weight=25.5, library_size=3e7, batch=[1, 2] * 6)
    study = read_study(table)
    assert_same(study)
    assert study.samples.batch.tolist() == [1, 2] * 6


@pytest.mark.parametrize(
    "marks", [("a_1", "b_1"), ("C1", "K1"), ("D1", "D2"), ("C", "K"), ("M", "F"), ("1_a", "2_b")]
)
def test_letters_that_could_be_groups_are_not_pooled_on_a_guess(marks):
    table = WIDE.set_axis([f"ZT{t}_{m}" for t, m in zip(TIMES, marks * 6, strict=True)], axis=1)
    with pytest.raises(InputError, match=r"(?s)or replicates.*sample sheet"):
        read_study(table)
    assert_same(read_study(table, by="none"))


@pytest.mark.parametrize(
    "headers",
    [
        [f"gut_{'2_' * (n % 2)}ZT{t}" for n, t in enumerate(TIMES)],
        [f"ZT{t}_{'intenstiy' if t % 8 else 'intensity'}_{n}" for n, t in enumerate(TIMES)],
    ],
)
def test_words_are_not_split_into_conditions_on_a_guess(headers):
    with pytest.raises(InputError, match="sample sheet"):
        read_study(WIDE.set_axis(headers, axis=1))


@pytest.mark.parametrize(
    "before",
    [
        {"Chr": "chr1", "Start": [5, 9, 20, 31, 40]},
        {"Unnamed: 0": [1, 3, 5, 8, 9]},
        {"X": range(5)},
        {"type": ["mRNA"] * 5},
    ],
)
def test_places_and_row_numbers_are_not_identifiers(before):
    assert_same(read_study(pd.DataFrame(before).join(WIDE.reset_index())))


def test_the_inputs_text_follows_the_results_and_may_be_the_identifier():
    table = TWO.assign(symbol=list("abcde"), status="known", length=3.5)
    results = circakit.detect(table)
    assert list(results.columns[-2:]) == ["symbol", "input.status"]
    assert "".join(results.symbol) == "aabbccddee"
    changes = circakit.compare(table, id="symbol")
    assert ("".join(changes.id), list(changes.gene)) == ("abcde", list(WIDE.index))


def test_the_reader_finds_the_symbols_that_title_the_figures():
    table = WIDE.assign(**{"Gene name": ["Per2", "", "NA", "Dbp", None]})
    samples = pd.DataFrame({"time_h": TIMES}, WIDE.columns)
    for given in (table, circakit.Study(WIDE, samples, table[["Gene name"]])):
        study = read_study(given)
        assert study.symbol_column == "Gene name"
        assert list(study.titles) == ["Per2", "g1", "g2", "Dbp", "g4"]


def test_samples_that_are_left_out_are_named_or_counted(caplog):
    read_study(WIDE, pd.DataFrame({"sample": WIDE.columns[:2], "ZT": ["ZT0", "ZT4"]}))
    first_five = ", ".join(map(repr, WIDE.columns[2:7]))
    assert f"not in the sheet: {first_five} and 5 more." in caplog.text


def test_clock_keeps_a_first_sample_that_stands_before_the_genes():
    table = (2 ** clock_table()).round().assign(gene=SYMBOLS[:16]).reset_index(drop=True)
    assert list(circakit.clock(table)["sample"]) == ["s2", "s8", "s14", "s20"]


def test_clock_and_network_take_long_tables():
    table = clock_table().rename_axis("gene").reset_index().melt("gene", var_name="sample")
    pd.testing.assert_frame_equal(circakit.clock(table), circakit.clock(clock_table()))
    traces = circakit.simulate("chain3", 96, interval=30)
    melted = traces.melt("time_h", var_name="cell")
    pd.testing.assert_frame_equal(circakit.network(melted), circakit.network(traces))


def test_a_file_for_each_condition(tmp_path):
    WIDE.to_csv(tmp_path / "WT.csv")
    (WIDE + 1)[::-1].to_csv(tmp_path / "KO.tsv.gz", sep="\t")
    files = [tmp_path / "WT.csv", tmp_path / "KO.tsv.gz"]
    assert_same(read_study(files), TWO)
    assert list(table_of(run("compare", *files)).mesor_change) == pytest.approx([1] * 5)
    sheet = pd.DataFrame({"sample": WIDE.columns, "time_h": TIMES})
    assert_same(read_study(files, sheet), TWO)
    partly = read_study({"WT": WIDE[1:], "KO": WIDE[:-1]})
    assert list(partly.ids) == ["g1", "g2", "g3", "g4", "g0"]
    assert np.isnan(partly.values).sum(axis=1).tolist() == [0, 0, 0, 12, 12]
    with pytest.raises(InputError, match="none of the first table's features"):
        read_study({"WT": WIDE, "KO": WIDE.rename(str.upper)})


def test_standard_input():
    printed = table_of(run("detect", "-", input=WIDE.to_csv()))
    assert list(printed.p_value) == pytest.approx(list(circakit.detect(WIDE).p_value), rel=1e-4)


def test_featurecounts_whose_cells_hold_more_semicolons_than_tabs(tmp_path):
    exons = {name: ";".join(["12"] * 40) for name in ("Chr", "Start", "End", "Strand")}
    table = pd.DataFrame(exons | {"Length": 900}, WIDE.index).join(
        WIDE.rename(columns="/data/run2/{}.sorted.bam".format)
    )
    text = '# Program:featureCounts; Command:"a" "b"\n' + table.to_csv(
        sep="\t", index_label="Geneid"
    )
    assert_same(study := read_study(save(tmp_path, text)))
    assert list(study.features) == ["id"]
    sheet = pd.DataFrame({"sample": WIDE.columns, "time": TIMES})
    assert_same(read_study(tmp_path / "t.txt", sheet))


def test_htseq_as_one_table_and_as_a_file_for_each_sample(tmp_path):
    counts = (100 * WIDE).astype(int)
    table = pd.concat([counts, pd.DataFrame(7, ["__no_feature", "__ambiguous"], WIDE.columns)])
    assert_same(read_study(table), counts)
    files = [save(tmp_path, table[n].to_csv(sep="\t", header=False), f"{n}.txt") for n in table]
    assert_same(read_study(files), counts)


def test_gct(tmp_path):
    body = WIDE.assign(Description="na")[["Description", *WIDE]].to_csv(sep="\t")
    assert_same(read_study(save(tmp_path, f"#1.2\n5\t12\n{body}")))
    header, *rows = WIDE.set_axis(list("abcdefghijkl"), axis=1).to_csv(sep="\t").splitlines()
    lines = ["#1.3", "5\t12\t0\t1", header, "\t".join(["time_h", *map(str, TIMES)]), *rows]
    assert_same(read_study(save(tmp_path, "\n".join(lines))))


def test_maxquant_gives_its_best_measure_and_its_marks():
    measures = [WIDE.add_prefix("Peptides ") * 0, WIDE.add_prefix("Intensity ") * 9]
    table = pd.concat([*measures, WIDE.add_prefix("LFQ intensity ")], axis=1)
    table = table.assign(Reverse=["", "", "", "", "+"], **{"Gene names": list("abcde")})
    study = read_study(table.rename_axis("Protein IDs").reset_index())
    assert_same(study)
    assert (list(study.features), study.zeros) == (["id", "Reverse", "Gene names"], "missing")


def test_a_series_matrix_as_the_table_or_as_the_sheet(tmp_path):
    hours = np.tile(TIMES * 2, 2)
    wide = TWO.set_axis(
        [f"{n[:2]}_ZT{t}_{n[-2:]}" for n, t in zip(TWO, hours, strict=True)], axis=1
    )
    about = {"characteristics_ch1": [f"genotype/variation: {name[:2]}" for name in wide]}
    (tmp_path / "m.txt.gz").write_bytes(series_matrix(wide, **about))
    assert_same(study := read_study(tmp_path / "m.txt.gz"), wide)
    (empty := tmp_path / "empty.txt").write_bytes(gzip.decompress(series_matrix(wide[:0], **about)))
    assert_same(read_study(wide, empty), wide)
    by_accession = pd.DataFrame(study.values, study.ids, study.names)
    assert_same(read_study(by_accession, empty), wide)
    assert len(read_study(wide.iloc[:, :12], empty).samples) == 12
    with pytest.raises(InputError, match="has no values"):
        read_study(empty)


def test_clock_maps_a_series_matrixs_probes_and_downloads_nothing(tmp_path, server):
    (tmp_path / "m.gz").write_bytes(series_matrix(clock_table().set_axis(range(101, 117))))
    with pytest.raises(InputError, match=r"GPL5\.tsv\.gz"):
        circakit.clock(tmp_path / "m.gz")
    probes = pd.DataFrame({"ID": range(101, 117), "symbol": SYMBOLS[:16]})
    probes.to_csv(tmp_path / "GPL5.tsv.gz", sep="\t", index=False)
    times = circakit.clock(tmp_path / "m.gz", probe_maps=tmp_path).time_h
    assert list(times) == pytest.approx(list(circakit.clock(clock_table()).time_h))
    assert server.requests == []
    (tmp_path / "m.gz").write_bytes(series_matrix(clock_table(), organism_ch1="Homo sapiens"))
    with pytest.raises(InputError, match="Homo sapiens"):
        circakit.clock(tmp_path / "m.gz", probe_maps=tmp_path)


def test_decimal_commas_beside_thousands_points(tmp_path):
    text = "gene;ZT0;ZT4\na;37.025,08;1.980,5\nb;9.007,12;46.336,7\n"
    assert read_study(save(tmp_path, text)).values.tolist()[0] == [37025.08, 1980.5]
    assert read_study(save(tmp_path, "g:ZT0\na:1\n"), sep=":").values.tolist() == [[1]]


def test_a_workbook_gives_its_first_visible_table(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "The counts are on another sheet"])
    hours = [time(0), time(4, 30), timedelta(hours=26), datetime(1900, 1, 1, 6)]
    for level, name in enumerate(["old", "data", "more"]):
        sheet = book.create_sheet(name)
        sheet.append(["gene", *hours])
        sheet.append([datetime(2024, 9, 2), level, 1, 2, 3])
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    study = read_study(tmp_path / "t.xlsx")
    assert (study.values[0, 0], list(study.times)) == (1, [0, 4.5, 26, 30])
    assert "Read the worksheet 'data'" in caplog.text
    assert "Excel has changed names" in caplog.text
    assert read_study(tmp_path / "t.xlsx", worksheet="more").values[0, 0] == 2
    with pytest.raises(InputError, match="no worksheet 'Data', only 'Sheet', 'old'"):
        read_study(tmp_path / "t.xlsx", worksheet="Data")


def test_symbols_are_added_only_on_request(public_data, tmp_path):
    table = WIDE.set_axis(["ENSMUSG00000055866.9", "13170", "ENSMUSG00000055116", "x", "y"])
    assert "symbol" not in circakit.detect(table)
    assert not (tmp_path / "cache").exists()
    symbols = circakit.detect(table, symbols="mouse").symbol
    assert symbols.fillna("").tolist() == ["Per2", "Dbp", "Arntl", "", ""]
    with pytest.raises(InputError, match="needs mouse Ensembl or Entrez IDs"):
        circakit.detect(WIDE, symbols="mouse")
