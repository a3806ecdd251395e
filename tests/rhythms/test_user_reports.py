"""Faults that users of other tools have reported. A test is named for the tool and the report."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from circakit import InputError, compare, detect, detection, example
from circakit.stats.circular import circular_distance
from made_up import time_course

TWO_DAYS = np.arange(0, 48, 4)


def test_metacycle_20_a_row_with_one_value_does_not_end_the_run(method):
    table = time_course(TWO_DAYS, 3)
    table.iloc[1, 1:] = np.nan
    assert list(detect(table, method=method).status) == ["ok", "too_few_values", "ok"]


def test_metacycle_21_a_constant_row_is_explained(method):
    table = time_course(TWO_DAYS, 2)
    table.iloc[0] = 5
    row = detect(table, method=method).iloc[0]
    assert row.status == "constant"
    assert row[["period_h", "peak_h"]].isna().all()


def test_metacycle_16_a_long_series_every_half_hour_with_gaps(method):
    table = time_course(np.arange(0, 120, 0.5), 3)
    result = detect(table.mask(np.random.default_rng(0).random(table.shape) < 0.1), method=method)
    # BIO_CYCLE's p-value is a share of 20,000 nulls, and can go no lower.
    assert (result.q_value < (1 / 20_000 if method == "biocycle" else 1e-6)).all()
    assert circular_distance(result.peak_h, 7).max() < 1


def test_metacycle_17_four_times_in_triplicate_give_useful_q_values():
    result = detect(time_course(np.repeat([0, 6, 12, 18], 3), 100, 900))
    assert result.q_value.nunique() > 100
    assert (result.q_value[:100] < 0.05).mean() > 0.95
    assert (result.q_value[100:] < 0.05).sum() < 15


def test_metacycle_3_times_that_do_not_match_the_columns_are_named():
    table = time_course(TWO_DAYS)
    sheet = pd.DataFrame({"sample": [*table.columns, "ZT48_13"], "time_h": range(0, 52, 4)})
    with pytest.raises(InputError, match="lists 'ZT48_13', but the table's samples are 'ZT0_1'"):
        detect(table, sheet)


def test_circadb_9_unexpressed_genes_do_not_enter_the_correction():
    counts = example()[0].set_index("simulated_gene").filter(like="control")
    silent = pd.DataFrame(
        np.random.default_rng(0).poisson(0.2, counts.shape), columns=counts.columns
    )
    alone = detect(counts)
    padded = detect(pd.concat([counts, silent.rename(index="s{}".format)]))
    assert (padded.status[len(counts) :] == "unexpressed").all()
    assert list(padded.q_value.dropna()) == pytest.approx(false_discovery_control(alone.p_value))


def test_echo_8_periods_do_not_pile_up_at_the_limits_of_a_narrow_range():
    periods = detect(time_course(TWO_DAYS, 500, 500, noise=0.5), period=(23, 25)).period_h
    assert (abs(periods - 24) > 0.95).mean() < 0.02


@pytest.mark.parametrize("period", [21, 24, 27])
def test_compare_rhythms_10_the_peak_is_that_of_the_drawn_curve(period):
    table = time_course(np.arange(18, 66, 2), 1, peak=45, period=period, noise=0.02)
    analysis = detection(table)
    times = np.linspace(33, 53, 2001)
    drawn_peak = times[analysis.curves[0].at(0, times).argmax()]
    assert circular_distance(analysis.results.peak_h[0], drawn_peak) < 0.1
    assert drawn_peak == pytest.approx(45, abs=0.3)


def test_compare_rhythms_9_counts_may_be_fractional():
    counts = example()[0].set_index("simulated_gene")
    assert (compare(counts + 0.37, scale="counts").change == compare(counts).change).mean() > 0.99


def test_compare_rhythms_7_a_shift_of_baseline_is_the_same_rhythm():
    wild_type = time_course(TWO_DAYS, 300, seed=0).add_prefix("WT_")
    knockout = time_course(TWO_DAYS, 300, seed=1).add_prefix("KO_") + 3
    result = compare(pd.concat([wild_type, knockout], axis=1))
    assert set(result.change) == {"same"}
    assert result.mesor_change.mean() == pytest.approx(3, abs=0.05)


def test_bio_cycle_an_accession_is_not_an_hour():
    table = time_course(TWO_DAYS).set_axis([f"GSM{301348 + n}" for n in range(12)], axis=1)
    with pytest.raises(InputError, match=r"(?s)no header holds a time.*GSM301348,<hours>"):
        detect(table)
