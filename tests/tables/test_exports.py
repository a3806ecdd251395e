"""What instruments and programs write is read whole, or refused for its true cause."""

import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

import circakit
from circakit import InputError, read_study
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording
from made_up import series_matrix, time_course

HOURS = np.arange(0, 30, 0.5)
WELLS = ["A01", "A02", "B01"]
READINGS = np.random.default_rng(2).integers(100, 999, (3, len(HOURS)))
DURATIONS = [f"{int(hour)}:{int(hour % 1 * 60):02}:00" for hour in HOURS]
TIMES = np.arange(0, 24, 4).repeat(2)
LOGS = time_course(TIMES, 10, 20).round(3).rename_axis("gene")
COUNTS = (2**LOGS).astype(int) + 50


@pytest.fixture
def save(tmp_path):
    def write(rows, name="t.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def read(path, **options):
    return load_recording(path, None, ReadOptions(**options))


def turn(rows):
    return list(zip(*rows, strict=True))


def wells(readings=READINGS):
    return [[well, *row] for well, row in zip(WELLS, readings, strict=True)]


def assert_is_the_plate(study, readings=READINGS):
    assert list(study.ids) == WELLS
    np.testing.assert_allclose(study.times, HOURS)
    np.testing.assert_array_equal(study.values, readings)


def assert_is_the_study(study, table):
    assert (list(study.ids), list(study.times)) == (list(table.index), list(TIMES))
    np.testing.assert_allclose(study.values, table.to_numpy(), rtol=1e-6)


@pytest.mark.parametrize("form", [list, turn])
def test_tecan_has_a_block_for_each_label(save, form, caplog):
    top = [["Cycle Nr.", *range(1, 61)], ["Time [s]", *(3600 * HOURS)], ["O2 [%]", *[20.9] * 60]]
    rows = [["Device: reader"], ["Gain", 100], [], ["OD600"], *form([*top, *wells(2 * READINGS)])]
    rows += [[], ["Luminescence"], *form([*top, *wells()]), [], ["End Time", "2021-03-05 09:16"]]
    assert_is_the_plate(read(save(rows)))
    assert "Took the table 'Luminescence'. For 'OD600', give value=" in caplog.text
    assert_is_the_plate(read(save(rows), value="OD600"), 2 * READINGS)


@pytest.mark.parametrize("form", [list, turn])
def test_bmg_has_its_times_under_the_header(save, form):
    times = [f"{int(hour)} h {'30 min' if hour % 1 else ''}" for hour in HOURS]
    block = [["Well", "Content", *["Raw Data"] * 60], ["", "Time", *times]]
    block += [[well, f"Sample {well[0]}", *row] for well, *row in wells()]
    study = read(save([["User: me"], ["Luminescence"], [], *form(block)]))
    assert_is_the_plate(study)
    assert list(study.features.condition) == ["Sample A", "Sample A", "Sample B"]


def test_a_list_of_readings_is_read_above_its_protocol(save):
    rows = [["Plate", "Repeat", "Well", "Type", "Time", "CPS (CPS)"]]
    for frame, time in enumerate(DURATIONS):
        rows += [[1, frame + 1, well, "M", f"{time}.00", row[frame]] for well, *row in wells()]
    rows += [[], ["Protocol description"], ["Protocol name", "clock"], ["Repeats", 60]]
    assert_is_the_plate(read(save(rows)))


@pytest.mark.parametrize("degree", ["°", "?", "Â°", "\ufffd", "¡"])
def test_gen5s_raw_read_is_taken_whatever_became_of_its_degree_sign(save, degree):
    times = ["Time", *DURATIONS]
    raw = turn([times, [f"T{degree} Lum", *[37] * 60], *wells()])
    blanked = turn([times, *wells(READINGS - 90)])
    raw, blanked = ([["", *row] for row in block] for block in (raw, blanked))
    assert_is_the_plate(read(save([["Lum"], [], *raw, [], ["Lum[2]", *[""] * 5], *blanked])))
    assert_is_the_plate(read(save([["Lum"], [], *raw, [], ["Blank Lum"], [], *blanked])))


def test_rows_of_labels_describe_the_traces(save):
    labels = [["Participant ID", 1, 1, 2], ["Replicate", 1, 2, 1], ["Group", "WT", "WT", "KO"]]
    study = read(save([*labels, *turn([HOURS, *READINGS])]))
    np.testing.assert_array_equal(study.values, READINGS)
    assert list(study.features.condition) == ["WT", "WT", "KO"]
    assert_is_the_plate(read(save([["time_h", *WELLS], ["h", *"---"], *turn([HOURS, *READINGS])])))


def test_the_well_o2_is_no_oxygen(save):
    rows = [["time_h", "O1", "O2", "O3"], *turn([HOURS, *READINGS])]
    assert list(read(save(rows)).ids) == ["O1", "O2", "O3"]


@pytest.mark.parametrize(
    ("rows", "layout"),
    [
        ([[500 + i, "1 Mar 21", f"{i:02}:00:00", 1, 0, i % 3] for i in range(24)], "DAM"),
        (
            [["Day", "Hr", "Min", "Cnts/min"], *([1, i // 60, i % 60, i % 7] for i in range(300))],
            "ClockLab",
        ),
        ([["", 1, 2, 3], ["A", 9, 8, 7], ["B", 6, 5, 4], []] * 30, "the plate's grid"),
    ],
)
def test_a_layout_that_is_not_read_is_named(save, rows, layout):
    with pytest.raises(InputError, match=layout):
        read(save(rows))


def test_quantstudios_results_are_found_among_its_sections(save, caplog):
    rows = [*[["* Block Type = 96-Well Block (0.2mL)"]] * 45, [], ["[Amplification Data]"]]
    rows += [["Well", "Cycle", "Target Name", "Rn"], *([1, i, "Per2", i / 9] for i in range(999))]
    rows += [["[Results]"]]
    rows += [["Well", "Omit", "Sample Name", "Target Name", "Task", "Reporter", "CT", "Ct Mean"]]
    cycles = 30 - LOGS[:2]
    for well, ((gene, sample), ct) in enumerate(cycles.stack().items()):
        rows.append([well + 1, "false", sample, gene, "UNKNOWN", "SYBR", ct, 25])
    rows += [[90, "true", "ZT0_rep1", "g0", "UNKNOWN", "SYBR", 38.5, 25]]
    rows += [[91, "false", "", "g0", "NTC", "SYBR", "Undetermined", ""]]
    study = read_study(save([*rows, [], ["Analysis Type", "Singleplex"], ["Confidence", 95.0]]))
    assert_is_the_study(study, cycles)
    assert study.scale == "ct"
    assert "omitted, controls or standards: '90', '91'" in caplog.text


@pytest.mark.parametrize(("forward", "strand"), [(0.02, 2), (0.97, 1), (0.5, 0)])
def test_stars_strand_is_chosen_by_the_reads_on_no_feature(save, forward, strand):
    files, shares = [], np.array([1, forward, 1 - forward])
    for name, counts in COUNTS.items():
        columns = np.outer(counts, shares).round().astype(int)
        rows = [["N_unmapped", 9, 9, 9], ["N_multimapping", 7, 7, 7]]
        rows += [["N_noFeature", *(500 + counts.sum() - columns.sum(0))], ["N_ambiguous", 9, 1, 4]]
        files.append(
            save([*rows, *turn([COUNTS.index, *columns.T])], f"{name}_ReadsPerGene.out.tab")
        )
    study = read_study(files, pd.DataFrame({"sample": COUNTS.columns, "time_h": TIMES}))
    assert_is_the_study(study, (COUNTS * shares[strand]).round())
    assert_is_the_study(read_study(files, value="unstranded"), COUNTS)


@pytest.mark.parametrize(
    ("file", "header", "tpm_last"),
    [
        ("quant.sf", ["Name", "Length", "EffectiveLength", "TPM", "NumReads"], False),
        ("abundance.tsv", ["target_id", "length", "eff_length", "est_counts", "tpm"], True),
    ],
)
def test_a_quantifier_has_a_folder_for_each_sample(save, file, header, tpm_last):
    files = []
    for name, counts in COUNTS.items():
        rows = [[id, 900, 750.5, *[n / 4, n][:: -1 if tpm_last else 1]] for id, n in counts.items()]
        files.append(save([header, *rows], f"{name}/{file}"))
    for given in (files, [file.parent for file in files]):
        assert_is_the_study(study := read_study(given), COUNTS)
        assert (list(study.names), study.scale) == (list(COUNTS), "counts")
    assert_is_the_study(read_study(files, id=header[0], value="tpm"), COUNTS / 4)
    with pytest.raises(InputError, match="holds one sample"):
        read_study(files[0])


def test_any_files_of_one_sample_are_read_by_id_and_value(save):
    files = [
        save([["size", "tag", "reads"], *([9, id, n] for id, n in counts.items())], f"{name}.txt")
        for name, counts in COUNTS.items()
    ]
    assert_is_the_study(read_study(files, id="tag", value="reads"), COUNTS)
    with pytest.raises(InputError, match="not long"):
        read_study(files[0], id="tag", value="reads")


def test_perseus_and_maxquants_decoys(save):
    rows = [[*LOGS, "Peptides", "Gene names"], ["#!{Type}E", *"E" * 11, "N", "T"]]
    rows += [[*row, 3 * n + 2, id] for n, (id, row) in enumerate(LOGS.iterrows())]
    assert_is_the_study(read_study(save(rows)), LOGS)
    groups = COUNTS.add_prefix("LFQ intensity ").rename_axis("Protein IDs").assign(Decoy="+")
    assert list(read_study(groups).features) == ["id", "Decoy"]


def test_geos_packed_characteristics_are_unpacked(tmp_path):
    packed = [
        f"genotype, time: {name}, ZT{t}" for t, name in zip(TIMES, ["WT", "KO"] * 6, strict=True)
    ]
    (tmp_path / "m.gz").write_bytes(series_matrix(LOGS, characteristics_ch1=packed))
    assert list(read_study(tmp_path / "m.gz").conditions) == ["WT", "KO"] * 6


def test_a_stray_quote_hides_no_rows_and_a_long_cell_is_read(save):
    def table(notes):
        return save([["gene", "note", *LOGS], *turn([LOGS.index, notes, *LOGS.T.to_numpy()])])

    plain = ["plain"] * len(LOGS)
    for notes in (['"hairy', "x", "5'\"", *plain[3:]], ['"hairy', *plain[1:]]):
        with pytest.raises(InputError, match="line 2 opens a quote"):
            read_study(table(notes))
    assert_is_the_study(read_study(table(['"two\nlines"', "x" * 200_000, *plain[2:]])), LOGS)


def test_a_workbook_takes_memory_only_for_its_values_and_names_lost_formulas(
    tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("circakit.tables.formats.text.LARGEST_FILE_MB", 1)  # The reading buffer.
    book = Workbook()
    for row in (["gene", "ZT0", "ZT6", "ZT12"], ["a", 1, 2, 3], ["b", 4, "=C2*2", 6]):
        book.active.append(row)
    book.active["XFD20000"].font = Font(bold=True)
    book.save(tmp_path / "t.xlsx")
    tracemalloc.start()
    values = read_study(tmp_path / "t.xlsx").values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(values, [[1, 2, 3], [4, np.nan, 6]])
    assert peak < 50e6
    assert "without a value, and are gaps: 'C3'" in caplog.text


def as_anndata(x, **others):
    obs = pd.DataFrame({"time_h": TIMES}, LOGS.columns.astype(object))
    return anndata.AnnData(x, obs, pd.DataFrame(index=LOGS.index.astype(object)), **others)


@pytest.mark.parametrize("on_disk", [False, True])
def test_anndatas_layers_and_logs(tmp_path, on_disk):
    def given(data):
        if not on_disk:
            return data
        with anndata.settings.override(allow_write_nullable_strings=True):
            data.write_h5ad(tmp_path / "t.h5ad")
        return tmp_path / "t.h5ad"

    counts, log1p = COUNTS.T.to_numpy(), {"log1p": {"base": None}}
    data = given(as_anndata(np.log1p(counts), layers={"counts": counts}, uns=log1p))
    assert_is_the_study(read_study(data), COUNTS)
    assert_is_the_study(read_study(data, layer="X"), np.log2(COUNTS + 1))
    assert_is_the_study(read_study(given(as_anndata(counts, uns=log1p))), COUNTS)
    data = given(as_anndata(None, layers={"raw": counts}))
    with pytest.raises(InputError, match="Name one of 'raw' with layer="):
        read_study(data)
    assert len(circakit.detect(data, layer="raw")) == len(COUNTS)


def test_a_half_written_anndata_is_refused(tmp_path):
    with anndata.settings.override(allow_write_nullable_strings=True):
        as_anndata(COUNTS.T.to_numpy()).write_h5ad(path := tmp_path / "t.h5ad")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cannot be read as AnnData"):
        read_study(path)
