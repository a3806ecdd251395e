import numpy as np
import pandas as pd
import pytest

from circakit import InputError, clock
from circakit.circular import distance
from circakit.datasets.load import load
from circakit.timing.genes import PANEL, SYMBOLS, place_of
from made_up import clock_table

TABLE = clock_table()


def test_a_textbook_clock_is_read():
    result = clock(TABLE)
    assert list(result.columns) == ["sample", "status", "time_h", "low_h", "high_h", "genes_found"]
    assert distance(result.time_h, [2, 8, 14, 20]).max() < 3
    assert (result.status == "ok").all()
    assert (result.genes_found == 16).all()


SAME_SAMPLES = {
    "linear": 2**TABLE,
    "small linear": 2**TABLE / 100,
    "centred": TABLE - 7,
    "Entrez": TABLE.set_axis([gene.entrez for gene in PANEL]),
    "Ensembl": TABLE.set_axis([f"ENSMUSG{gene.ensembl:011d}.12" for gene in PANEL]),
    "old symbols": TABLE.rename({"Arntl": "Bmal1", "Bhlhe40": "Bhlhb2"}),
    "dead probes": pd.concat([TABLE * 0 + 1, TABLE]),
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
    table.iloc[13:, 0], table.iloc[5:, 1], table["s14"] = np.nan, np.nan, 0
    result = clock(table)
    assert list(result.status) == ["ok", "too_few_genes", "too_few_genes", "ok"]
    assert list(result.genes_found) == [13, 5, 16, 16]
    assert list(result.time_h.isna()) == [False, True, True, False]


def test_a_profile_like_no_mouse_is_uncertain():
    result = clock((15 - TABLE).round(3) - 8)
    assert (result.status == "uncertain").all()
    assert ((result.high_h - result.low_h) % 24 > 21).all()


def test_human_tables_get_no_mouse_times():
    for ids in ([gene.human_entrez for gene in PANEL], [f"ENSG{n:011d}" for n in range(16)]):
        with pytest.raises(InputError, match="human"):
            clock(TABLE.set_axis(ids), species="mouse")
    capitals = TABLE.rename(str.upper)
    with pytest.raises(InputError, match="--species mouse"):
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
    ],
)
def test_lists_of_names(name, symbol):
    assert place_of(name) == (SYMBOLS.index(symbol) if symbol else -1)


def test_a_study_that_the_shipped_model_never_saw(shared):
    errors = []
    for course in load("deota2023"):
        errors += list(
            distance(clock(course.values).time_h.to_numpy(), course.samples.time_h.to_numpy())
        )
    assert np.mean(errors) < 4.5  # Guessing gives 6, and these mice run 2.7 h late.
