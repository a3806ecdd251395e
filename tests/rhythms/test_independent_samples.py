"""Technical replicates and single cells are merged, and copied columns count once."""

import numpy as np
import pandas as pd
import pytest

from circakit import compare, comparison, detect, detection, plan, read_study
from circakit.rhythms.copies import drop_copies
from circakit.rhythms.detect import analysis
from made_up import time_course

DAY = np.arange(0, 24, 4.0)
MOUSE_TIMES = DAY.repeat(2)


def sheet_of(table, times, **columns):
    return pd.DataFrame({"sample": table.columns, "time_h": times, **columns})


def triplicates(times=MOUSE_TIMES):
    """Each mouse measured three times: the table, its sheet, and each column's mouse."""
    mice = np.arange(len(times)).repeat(3)
    values = time_course(times, 3, 9).to_numpy()[:, mice]
    table = pd.DataFrame(values + np.random.default_rng(1).normal(0, 0.02, values.shape))
    table = table.add_prefix("s").add_prefix("g", axis=0)
    return table, sheet_of(table, times[mice], mouse=[f"m{mouse}" for mouse in mice]), mice


def by_mouse(table, mice, how, times=MOUSE_TIMES, **columns):
    merged = table.T.groupby(mice).agg(how).T.add_prefix("m")
    return merged, sheet_of(merged, times, **columns)


def cell_counts(n_genes):
    """Sparse counts with no rhythm, from 12 mice that gave unequal numbers of cells."""
    rng = np.random.default_rng(2)
    mice = np.arange(12).repeat(rng.integers(25, 75, 12))
    means = rng.lognormal(-1, 1.5, (n_genes, 1)) * rng.lognormal(0, 0.3, (n_genes, 12))
    counts = rng.poisson(means[:, mice])
    counts[:, 0] = 0
    return pd.DataFrame(counts).add_prefix("cell").add_prefix("g", axis=0), mice


@pytest.mark.parametrize("subject", [None, "mouse"])
def test_technical_replicates_give_what_their_means_give(subject, caplog):
    table, sheet, mice = triplicates()
    result = detection(table, sheet, scale="as-is", subject=subject)
    expected = detect(*by_mouse(table, mice, "mean"), scale="as-is")
    pd.testing.assert_frame_equal(result.results, expected)
    note = "36 samples averaged into 12, one for each 'mouse' at each time"
    assert note in result.summary()
    assert caplog.text.count(note) == 1
    assert list(result.study.names) == list(result.checks["sample"]) == list(sheet.mouse.unique())
    assert result.covariates == ()


@pytest.mark.parametrize("subject", [None, "mouse"])
def test_compare_merges_them_too(subject):
    times, conditions = np.tile(MOUSE_TIMES, 2), np.repeat(["wt", "ko"], 12)
    table, sheet, mice = triplicates(times)
    pd.testing.assert_frame_equal(
        compare(table, sheet.assign(condition=conditions[mice]), scale="as-is", subject=subject),
        compare(*by_mouse(table, mice, "mean", times, condition=conditions), scale="as-is"),
    )


def test_named_subjects_still_pair_the_conditions():
    times, conditions = np.tile(MOUSE_TIMES, 2), np.repeat(["left", "right"], 12)
    table, sheet, mice = triplicates(times)
    sheet = sheet.assign(condition=conditions[mice], mouse=mice % 12)
    result = comparison(table, sheet, scale="as-is", subject="mouse")
    assert result.covariates == ("mouse",)
    assert list(result.study.names[:1]) == ["0 at 0 h in left"]
    assert detection(table, sheet, scale="as-is", subject="mouse").covariates == ()


def test_a_pilot_is_merged():
    table, sheet, mice = triplicates()
    merged, given = (
        plan(DAY, pilot=read_study(*study), scale="as-is")
        for study in (by_mouse(table, mice, "mean"), (table, sheet))
    )
    pd.testing.assert_frame_equal(given, merged)


def test_subjects_that_recur_are_still_repeated_measures():
    table, sheet, mice = triplicates()
    result = detection(table, sheet.assign(mouse=mice % 2), scale="as-is")
    expected = detect(*by_mouse(table, mice, "mean", mouse=np.arange(12) % 2), scale="as-is")
    assert result.covariates == ("mouse",)
    pd.testing.assert_frame_equal(result.results, expected)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {"subject": "none"}),
        ({}, {"method": "cosinor"}),
        ({"mouse": "C57BL/6"}, {}),
        ({"mouse": "C57BL/6"}, {"subject": "mouse"}),
        ({"mouse": ["a", "b", *[None] * 34]}, {}),
    ],
)
def test_nothing_is_merged_without_subjects_or_for_a_baseline(columns, options):
    table, sheet, _ = triplicates()
    result = detection(table, sheet.assign(**columns), scale="as-is", **options)
    assert (result.results.n_values == 36).all()


@pytest.mark.parametrize("options", [{}, {"subject": "sample"}, {"scale": "counts"}])
def test_single_cells_give_what_summing_by_mouse_gives(options, monkeypatch):
    anndata = pytest.importorskip("anndata")
    monkeypatch.setattr(analysis, "MOST_SAMPLES", 100)  # The limit is on mice, not on cells.
    table, mice = cell_counts(400)
    obs = pd.DataFrame({"sample": pd.Categorical(mice), "ZT": MOUSE_TIMES[mice]}, table.columns)
    data = anndata.AnnData(table.T.to_numpy(np.float32), obs, pd.DataFrame(index=table.index))
    result = detection(data, **options)
    expected = detect(*by_mouse(table, mice, "sum"), scale=options.get("scale", "auto"))
    pd.testing.assert_frame_equal(result.results, expected)
    assert "summed into 12, one for each 'sample'" in result.summary()


def test_sums_that_are_not_normalised_do_not_follow_the_number_of_cells():
    table, mice = cell_counts(30)
    sheet = sheet_of(table, MOUSE_TIMES[mice], mouse=mice)
    merged = detection(table, sheet, scale="counts", normalise=False).study.values
    assert merged == pytest.approx(by_mouse(table, mice, "mean")[0].to_numpy() * len(mice) / 12)


def test_a_gap_in_one_replicate_does_not_lower_a_sum():
    _, sheet, mice = triplicates()
    counts = np.random.default_rng(3).poisson(50, (30, 12))
    table = pd.DataFrame(counts[:, mice] * np.tile([1.0, 2, 5], 12), columns=sheet["sample"])
    table.iloc[0, 2] = table.iloc[1, 3:6] = np.nan
    merged = detection(table.add_prefix("g", axis=0), sheet, scale="counts").study.values
    assert merged[0] == pytest.approx(8 * counts[0], rel=0.03)
    assert np.isnan(merged[1, 1])


def test_zeros_that_mean_missing_stay_out_of_a_mean():
    table, sheet, mice = triplicates()
    table = (2 ** (table + 12)).round()
    table = table.mask(np.random.default_rng(4).random(table.shape) < 0.1)
    result = detection(table.fillna(0), sheet)
    assert result.study.values == pytest.approx(by_mouse(table, mice, "mean")[0].to_numpy())
    assert f"without {table.isna().sum().sum()} zeros" in result.summary()


def test_covariates_that_differ_between_replicates_are_merged():
    table, sheet, mice = triplicates()
    sheet = sheet.assign(batch=np.tile([2, 1, 2], 12), rin=mice % 2 + np.tile([6, 7, 8], 12))
    result = detection(table, sheet, scale="as-is")
    assert set(result.study.samples.batch) == {"1+2"}
    assert list(result.study.samples.rin) == [7, 8] * 6
    assert result.covariates == ()


def as_table(values, times):
    columns = [f"ZT{time:g}_{number}" for number, time in enumerate(times)]
    return pd.DataFrame(values, [f"g{row}" for row in range(len(values))], columns)


@pytest.mark.parametrize("step", [1, -1])
def test_a_day_pasted_twice_counts_once(step, caplog):
    day = time_course(DAY, 5, 45).round(2)
    day.iloc[0, 0] = np.nan
    table = day.join(day.set_axis([f"ZT{time + 24:g}" for time in DAY], axis=1))
    result = detection(table.iloc[:, ::step], scale="as-is")
    pd.testing.assert_frame_equal(result.results, detect(day, scale="as-is"))
    note = "'ZT24', 'ZT28', 'ZT32', 'ZT36', 'ZT40' and 1 more left out as copies of 'ZT0_1', "
    assert note in result.summary()
    assert note in caplog.text
    assert (detect(table, method="cosinor").n_values[1:] == 12).all()


@pytest.mark.parametrize("step", [1, -1])
def test_of_copies_at_one_time_the_first_by_name_stays(step):
    table = time_course(DAY, 0, 20).assign(ZT0_9=lambda day: day.ZT0_1)
    _, note = drop_copies(read_study(table.iloc[:, ::step]), 24)
    assert note == "'ZT0_9' left out as a copy of 'ZT0_1'"


def test_a_baseline_that_conditions_share_counts_once_in_each(caplog):
    table = time_course(np.tile(DAY, 2), 0, 30)
    table.iloc[:, 6] = table.iloc[:, 0]
    sheet = sheet_of(table, np.tile(DAY, 2), condition=np.repeat(["sham", "drug"], 6))
    assert len(detection(table, sheet, scale="as-is").checks) == 12
    assert "count once in each: 'ZT0_1', 'ZT0_7'" in caplog.text


def honest_tables():
    rng = np.random.default_rng(5)
    times = np.arange(0, 48, 2.0).repeat(2)
    waves = np.cos(2 * np.pi * (times % 24 - rng.uniform(0, 24, (200, 1))) / 24)
    yield "one row", rng.normal(8, 0.1, (1, 48)).round(2), times
    yield "two rows", rng.normal(8, 0.02, (2, 48)).round(2), times
    yield "scores", rng.integers(1, 4, (4, 48)), times
    yield "animals at rest", rng.poisson(300, (40, 48)) * (times % 24 > 12), times
    yield "folds of a reference", np.where(times == 0, 1, rng.lognormal(0, 1, (50, 48))), times
    yield "noiseless", waves, times
    yield "noiseless and rounded", waves.round(2), times
    yield "noiseless and unlogged", 100 * 8**waves, times
    yield "noiseless squares", np.sign(waves) * rng.uniform(1, 2, (200, 1)), times


@pytest.mark.parametrize("case", list(honest_tables()), ids=lambda case: case[0])
def test_honest_samples_that_are_identical_are_kept(case):
    _, values, times = case
    assert np.unique(values, axis=1).shape[1] < len(times)
    study = read_study(as_table(values, times))
    assert drop_copies(study, 24) == (study, "")
