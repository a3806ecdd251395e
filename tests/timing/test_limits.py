"""What the shipped clock declines to call `ok`, and cohorts from part of the day."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, clock, geo
from circakit.stats.circular import circular_distance
from circakit.weights.files import SHIPPED_FOLDER
from made_up import clock_table

RELEASED = Path(__file__).with_name("clock-0.1.0.npz")


def cohort(times, noise=0.3, seed=0):
    """Make noisy samples at these times, on a baseline of their own."""
    rng = np.random.default_rng(seed)
    table = clock_table(times).set_axis([f"s{number}" for number in range(len(times))], axis=1)
    return table + rng.normal(0, 0.5, (len(table), 1)) + rng.normal(0, noise, table.shape)


def test_real_embryos_and_cultured_cells_are_uncertain_with_a_reason(public_series, shared):
    stamps = geo("GSE9202", probe_maps=shared / "probe-maps")
    embryos = stamps[stamps.title.str.contains("Embryonic")]
    assert list(embryos.reason) == ["could be tissue with no running clock"] * 6
    (matrix,) = shared.glob("mirror/*/geo/series/*/GSE42872/matrix/*")
    cells = clock(matrix, species="human", probe_maps=shared / "probe-maps")
    assert list(cells.status) == ["uncertain"] * 6
    assert cells.reason.notna().all()


def test_every_uncertain_sample_has_a_reason_and_no_other_does():
    table = clock_table()
    table["flat"] = clock_table(range(24)).mean(axis=1)
    table["scrambled"] = np.random.default_rng(0).permutation(table.s2)
    table["few"] = table.s2[:3]
    stamps = clock(table, scale="as-is")
    assert list(stamps.status[3:]) == ["ok", "uncertain", "uncertain", "too_few_genes"]
    assert list(stamps.reason.notna()) == list(stamps.status == "uncertain")


@pytest.mark.parametrize("reference_h", [2, 8, 14, 20])
def test_fold_changes_against_one_time_are_read_only_as_a_cohort(reference_h):
    times = np.arange(24)
    table = cohort(times)
    changes = table.sub(table.iloc[:, reference_h], axis=0).drop(columns=f"s{reference_h}")
    assert clock(changes, scale="as-is").reason.str.contains("fold changes").fillna(False).all()
    stamps = clock(changes, scale="as-is", cohort=True)
    assert set(stamps.status) == {"ok"}
    assert circular_distance(stamps.time_h, np.delete(times, reference_h)).mean() < 1.5


def test_a_cohort_is_read_though_its_baseline_makes_every_sample_look_alike():
    times = np.arange(0, 24, 2)
    offset = 3 * (clock_table([20]).s20 - clock_table([8]).s8)
    table = cohort(times).add(offset, axis=0)
    assert circular_distance(clock(table, scale="as-is").time_h, 21).max() < 3
    stamps = clock(table, cohort=True, scale="as-is")
    assert set(stamps.status) == {"ok"}
    assert circular_distance(stamps.time_h, times).mean() < 1.5


@pytest.mark.parametrize("hours", [None, (6, 18)])
def test_a_cohort_of_one_time_is_uncertain(hours):
    times = np.random.default_rng(0).normal(12, 1, 30)
    stamps = clock(cohort(times), cohort=True, hours=hours)
    assert stamps.reason.str.contains("one time of day").all()


@pytest.mark.parametrize(("start", "end"), [(7, 17), (20, 6)])
def test_the_hours_of_sampling_improve_a_cohort_from_part_of_the_day(start, end):
    times = start + np.random.default_rng(0).uniform(0, 10, 80)
    table = cohort(times, noise=0.6)
    without, given = (
        circular_distance(clock(table, cohort=True, hours=hours).time_h, times).mean()
        for hours in (None, (start, end))
    )
    assert given < min(1.3, without - 0.2)


def test_hours_are_obeyed_or_refused():
    table = cohort(np.arange(0, 24, 2))
    pd.testing.assert_frame_equal(
        clock(table, cohort=True, hours=(0, 24)), clock(table, cohort=True)
    )
    with pytest.raises(InputError, match="needs cohort=True"):
        clock(table, hours=(8, 18))
    for hours in (8, (8,), (8, 8), (8, 25), (np.nan, 3), ("8", "18")):
        with pytest.raises(InputError, match="hours"):
            clock(table, cohort=True, hours=hours)


def test_a_stored_model_reads_a_cohort_as_its_release_did():
    stamps = clock(clock_table([1, 5, 9, 16, 20]), model=RELEASED, cohort=True)
    assert list(stamps.time_h) == pytest.approx([1.5799, 5.7029, 8.853, 16.2069, 21.1743], abs=1e-3)


@pytest.mark.parametrize("lost", ["alone_rhythm", "cohort_limits_widening", "gene_names"])
def test_a_damaged_model_is_refused(tmp_path, lost):
    arrays = dict(np.load(SHIPPED_FOLDER / "clock.npz"))
    del arrays[lost]
    np.savez(tmp_path / "damaged.npz", **arrays)
    with pytest.raises(InputError, match="is damaged"):
        clock(clock_table(), model=tmp_path / "damaged.npz")
