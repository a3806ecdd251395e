"""The human clock, blood, and model files of other species and releases."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError, clock
from circakit.clock_genes import PANEL, Panel
from circakit.research.datasets.load import load
from circakit.stats.circular import circular_difference, circular_distance
from circakit.timing.inputs.blood import ATTACHED_CELLS, WHITE_CELLS
from circakit.timing.shipped.model import ClockModel
from made_up import clock_table, series_matrix

TIMES = np.arange(0, 24, 2)
HUMAN = clock_table(TIMES).rename(str.upper)
RELEASED = Path(__file__).with_name("clock-0.1.0.npz")


def human(table, **options):
    return clock(table, species="human", **options)


@pytest.mark.parametrize(
    "ids",
    [
        [gene.human_entrez for gene in PANEL[:16]],
        [f"{gene.human_entrez}_at" for gene in PANEL[:16]],
        [f"ENSG{gene.human_ensembl:011d}.7" for gene in PANEL[:16]],
        ["BMAL1", *HUMAN.index[1:]],
    ],
)
def test_any_human_identifier_gives_the_same_times(ids):
    pd.testing.assert_frame_equal(human(HUMAN.set_axis(ids)), human(HUMAN))
    with pytest.raises(InputError, match='species="human"'):
        clock(HUMAN.set_axis(ids))


def test_mouse_identifiers_and_other_species_are_refused():
    for ids in ([gene.entrez for gene in PANEL[:16]], [f"ENSMUSG{n:011d}" for n in range(16)]):
        with pytest.raises(InputError, match='species="mouse"'):
            human(HUMAN.set_axis(ids))
    with pytest.raises(InputError, match="mouse"):
        clock(HUMAN, species="rat")
    with pytest.raises(InputError, match="is for mouse"):
        human(HUMAN, model=RELEASED)


def test_the_wall_clock_is_three_hours_behind_the_mouses_and_the_run_says_so():
    stamps = circakit.time_stamps(HUMAN, species="human", cohort=True)
    lags = circular_difference(clock(clock_table(TIMES), cohort=True).time_h, stamps.results.time_h)
    assert lags.mean() == pytest.approx(3, abs=0.4)
    assert "human solid tissue" in stamps.summary()
    assert "wall clock" in circakit.plots.dial(stamps).axes[0].get_title()


def test_a_human_series_matrix_is_read_through_its_probes(tmp_path):
    matrix = series_matrix(HUMAN.set_axis(range(101, 117)), organism_ch1="Homo sapiens")
    (tmp_path / "m.gz").write_bytes(matrix)
    probes = pd.DataFrame({"ID": range(101, 117), "symbol": HUMAN.index})
    probes.to_csv(tmp_path / "GPL5.tsv.gz", sep="\t", index=False)
    times = human(tmp_path / "m.gz", probe_maps=tmp_path).time_h
    assert list(times) == pytest.approx(list(human(HUMAN).time_h))


def with_markers(white, attached):
    """Add to the human table the markers of white cells and attached cells, at these levels."""
    levels = dict.fromkeys(WHITE_CELLS, white) | dict.fromkeys(ATTACHED_CELLS, attached)
    return pd.concat([HUMAN, pd.DataFrame(dict.fromkeys(HUMAN, levels))])


def test_blood_is_uncertain():
    sheet = pd.DataFrame({"sample": HUMAN.columns, "tissue": "Whole blood"})
    for table, options in [
        (with_markers(12, 3), {}),
        (2 ** with_markers(12, -np.inf), {}),
        (HUMAN, {"tissue": "blood"}),
        (HUMAN, {"samples": sheet}),
    ]:
        stamps = human(table, cohort=True, **options)
        assert set(stamps.status) == {"uncertain"}
        assert ((stamps.high_h - stamps.low_h) % 24 > 21).all()
    assert set(human(with_markers(10, 8), cohort=True).status) == {"ok"}


def test_eight_genes_of_real_people_are_enough_but_one_time_is_not(shared):
    (mucosa,) = load("bjarnason")
    probes = pd.read_csv(shared / "probe-maps/GPL570.tsv.gz", sep="\t", index_col="ID").symbol
    table = mucosa.values.set_axis(probes.reindex(mucosa.values.index).fillna("none"))
    stamps = human(table, cohort=True)
    times = mucosa.samples.time_h.to_numpy()
    assert set(stamps.genes_found) == {8}
    assert circular_distance(stamps.time_h, times).mean() < 1.9
    assert (stamps.status == "ok").mean() > 0.8
    sheet = mucosa.samples[["sample", "time_h"]]
    (row,) = circakit.time_stamps(table, samples=sheet, species="human").groups.itertuples()
    assert row.verdict == "running"
    assert 0.7 < row.strength < 1.4
    for time in np.unique(times):
        assert set(human(table.loc[:, times == time], cohort=True).status) == {"uncertain"}


def test_the_genes_and_the_species_come_from_the_file(tmp_path):
    names = [f"x{index}" for index in range(40)]
    panel = Panel("vole", names, {name: index for index, name in enumerate(names)})
    replace(ClockModel.load(), panel=panel).save(tmp_path / "m.npz", {})
    stamps = clock(clock_table().set_axis(names[:16]), model=tmp_path / "m.npz")
    pd.testing.assert_frame_equal(stamps, clock(clock_table()))
    assert stamps.attrs["species"] == "vole"


def test_the_first_releases_file_gives_what_that_release_gave(tmp_path):
    stamps = clock(clock_table(), model=RELEASED)
    assert list(stamps.time_h) == pytest.approx([2.1449, 8.4141, 12.5064, 21.8459], abs=1e-3)
    assert list(stamps.high_h) == pytest.approx([6.8926, 12.3916, 17.0613, 2.7125], abs=1e-3)
    model = ClockModel.load(RELEASED)
    assert model.digest().hex().startswith("c30790aebf55833d")
    model.save(tmp_path / "again.npz", {})
    with np.load(RELEASED) as old, np.load(tmp_path / "again.npz") as new:
        for name in set(old) - {"made_by"}:
            np.testing.assert_array_equal(new[name], old[name])
    stamps = circakit.time_stamps(
        clock_table(TIMES).rename(columns=lambda name: f"ZT{name[1:]}"),
        model=RELEASED,
        cohort=True,
        groups=True,
    )
    assert set(stamps.results.status) == {"ok"}
    assert list(stamps.groups.verdict) == ["running"]
