"""The shipped mouse clock, on single samples and on cohorts."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, clock
from circakit.clock_genes import MOUSE, PANEL, PAPER_GENES, SYMBOLS, panel_indices
from circakit.research.datasets.load import load
from circakit.stats.circular import circular_difference, circular_distance
from made_up import clock_table

TABLE = clock_table()
TABLE_GENES = PANEL[:PAPER_GENES]


def test_a_textbook_clock_is_read():
    result = clock(TABLE)
    assert list(result.columns) == [
        "sample",
        "status",
        "time_h",
        "low_h",
        "high_h",
        "genes_found",
        "reason",
    ]
    assert result.reason.isna().all()
    assert circular_distance(result.time_h, [2, 8, 14, 20]).max() < 3
    assert (result.status == "ok").all()
    assert (result.genes_found == 16).all()


SAME_SAMPLES = {
    "linear": 2**TABLE,
    "small linear": 2**TABLE / 100,
    "log10": TABLE * np.log10(2),
    "centred": TABLE - 7,
    "Entrez": TABLE.set_axis([gene.entrez for gene in TABLE_GENES]),
    "Ensembl": TABLE.set_axis([f"ENSMUSG{gene.ensembl:011d}.12" for gene in TABLE_GENES]),
    "old symbols": TABLE.rename({"Arntl": "Bmal1", "Bhlhe40": "Bhlhb2"}),
    "dead probes": pd.concat([TABLE * 0 + 1, TABLE]),
    "featureCounts": TABLE.assign(Length=2000, entrez=5).rename(lambda name: f"{name}_ENSMUSG1"),
    "first column": TABLE.reset_index(),
    "second column": TABLE.reset_index().set_axis([f"{n}_at" for n in range(16)]),
}


@pytest.mark.parametrize("form", SAME_SAMPLES)
def test_scale_and_identifiers_do_not_change_the_time(form):
    assert list(clock(SAME_SAMPLES[form]).time_h) == pytest.approx(list(clock(TABLE).time_h))


def test_a_sample_does_not_depend_on_its_neighbours_or_its_header():
    alone = clock(TABLE[["s8"]].set_axis(["ZT20"], axis=1))
    among = clock(TABLE.assign(s2=2**TABLE.s2 * 1000, s14=np.nan))
    assert alone.time_h[0] == pytest.approx(among.time_h[1])


def test_missing_genes_are_counted_and_too_few_give_no_time():
    table = TABLE.copy()
    table.iloc[13:, 0] = np.nan
    table.iloc[5:, 1] = np.nan
    table["s14"] = 0
    result = clock(table)
    assert list(result.status) == ["ok", "too_few_genes", "too_few_genes", "ok"]
    assert list(result.genes_found) == [13, 5, 16, 16]
    assert list(result.time_h.isna()) == [False, True, True, False]


def test_real_samples_with_their_genes_scrambled_are_uncertain(public_data):
    levels = load("yang2016")[0].values.groupby(level=0).max().reindex(SYMBOLS).to_numpy()
    scrambled = np.random.default_rng(0).permuted(np.tile(levels, 4), axis=0)
    result = clock(pd.DataFrame(scrambled, SYMBOLS))
    uncertain = result[result.status == "uncertain"]
    assert len(uncertain) > 0.9 * len(result)
    assert ((uncertain.high_h - uncertain.low_h) % 24 > 21).all()


def test_row_numbers_are_not_human_identifiers():
    table = pd.concat([TABLE, pd.DataFrame(7.0, ["Actb"] * 9000, TABLE.columns)]).reset_index()
    table.insert(0, "row", range(1, len(table) + 1))
    assert list(clock(table).time_h) == pytest.approx(list(clock(TABLE).time_h))


def test_human_tables_get_no_mouse_times():
    for ids in ([gene.human_entrez for gene in TABLE_GENES], [f"ENSG{n:011d}" for n in range(16)]):
        with pytest.raises(InputError, match="human"):
            clock(TABLE.set_axis(ids), species="mouse")
        with pytest.raises(InputError, match="identifiers are human"):
            clock(
                TABLE.rename(str.upper).reset_index().assign(id=ids).iloc[:, ::-1], species="mouse"
            )
    capitals = TABLE.rename(str.upper)
    with pytest.raises(InputError, match='species="mouse"'):
        clock(capitals)
    pd.testing.assert_frame_equal(clock(capitals, species="mouse"), clock(TABLE))


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("Nr1d1 /// Thra", "Nr1d1"),
        ("21833///217166", "Nr1d1"),
        (13170.0, "Dbp"),
        ("Per1 /// Per2", None),
        ("Per1-as", None),
        ("Pbef1", "Nampt"),
        ("Bteb1", "Klf9"),
        ("Hsp105", "Hsph1"),
        ("1500041J02Rik", "Coq10b"),
        ("11865_at", "Arntl"),
        ("ENSMUSG00000055116_at", "Arntl"),
        ("gene-Arntl", "Arntl"),
    ],
)
def test_lists_of_names(name, symbol):
    assert MOUSE.index_of(name) == (SYMBOLS.index(symbol) if symbol else -1)


def test_affymetrixs_own_probes_are_not_taken_for_entrez_ids():
    assert list(panel_indices(["217166_at", "11865_at"])) == [6, 0]
    assert list(panel_indices(["217166_at", "209782_s_at"])) == [-1, -1]


def test_a_sample_with_every_gene_at_its_daily_mean_is_uncertain():
    assert list(clock(clock_table(range(24)).mean(axis=1).to_frame()).status) == ["uncertain"]


@pytest.mark.parametrize("times", [range(0, 24, 3), [0, 2, 4, 6, 8, 10, 16]])
def test_a_cohort_takes_away_its_own_baseline(times):
    offsets = np.random.default_rng(0).normal(0, 3, (16, 1))
    plain = clock(clock_table(times), cohort=True, scale="as-is")
    shifted = clock(clock_table(times) + offsets, cohort=True, scale="as-is")
    assert list(shifted.time_h) == pytest.approx(list(plain.time_h), abs=0.2)
    assert circular_distance(shifted.time_h, list(times)).mean() < 1.3


def test_a_cohort_from_one_time_of_day_gets_no_confident_time():
    table = clock_table([8] * 6) + np.random.default_rng(0).normal(0, 0.1, (16, 6))
    assert (clock(table, cohort=True).status == "uncertain").all()
    with pytest.raises(InputError, match="a cohort needs"):
        clock(table.iloc[:, :2], cohort=True)


def test_the_scn_is_known_to_run_ahead():
    table = clock_table(range(0, 24, 3))
    lead = circular_difference(
        clock(table, cohort=True).time_h, clock(table, cohort=True, tissue="SCN").time_h
    )
    assert 0.5 < lead.mean() < 4
    with pytest.raises(InputError, match="liver"):
        clock(table, tissue="lever")


def test_a_study_that_the_shipped_model_never_saw(public_data):
    errors = [
        circular_difference(
            clock(course.values).time_h.to_numpy(), course.samples.time_h.to_numpy()
        )
        for course in load("deota2023")
    ]
    assert np.median(np.abs(np.concatenate(errors) + 2.7)) < 1.5  # These mice run 2.7 h late.


def test_a_knocked_out_clock_is_mostly_uncertain(public_data):
    (liver,) = load("cho2012")
    ok = (clock(liver.values).status == "ok").groupby(liver.samples.control.to_numpy()).mean()
    assert ok[False] < 0.5 < ok[True]


@pytest.mark.parametrize("cohort", [False, True])
def test_cycle_thresholds_never_give_an_ok_time_upside_down(cohort):
    table = clock_table(range(0, 24, 3))
    with pytest.raises(InputError, match='scale="ct"'):
        clock(33 - table, cohort=cohort)
    assert (clock(14 - table, cohort=cohort).status == "uncertain").all()
    for cycles in (33 - table, 14 - table):
        stamps = clock(cycles, cohort=cohort, scale="ct")
        pd.testing.assert_frame_equal(stamps, clock(table, cohort=cohort))


def test_the_unit_of_a_whole_transcriptome_does_not_change_the_time():
    others = np.random.default_rng(0).lognormal(4, 2, (600, 1)) * np.ones(4)
    table = pd.concat([2**TABLE, pd.DataFrame(others, columns=TABLE.columns).rename("x{}".format)])
    assert list(clock(table * 1e-5).time_h) == pytest.approx(list(clock(TABLE).time_h))


def test_a_plain_run_does_not_wait_for_scipy_to_load(tmp_path):
    clock_table().to_csv(tmp_path / "genes.csv")
    program = "import circakit, sys; circakit.clock(sys.argv[1]); print('scipy' in sys.modules)"
    command = [sys.executable, "-c", program, tmp_path / "genes.csv"]
    assert subprocess.check_output(command, text=True).strip() == "False"
