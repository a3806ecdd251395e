import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.stats import f, ttest_ind, ttest_rel

from circakit import InputError, compare, comparison
from circakit.reports.pages import report_page
from circakit.research.benchmarks.rhythms.null_designs import (
    NULL_DESIGNS,
    NullDesign,
    false_positive_rates,
    null_study,
)
from circakit.research.benchmarks.rhythms.real_designs import feeding_crossover, human_split_table

# How far subjects differ from each other.
PEOPLE = {"level": 0.5, "amplitude": 0.3, "peak_h": 1.5}


def simulate(design, rows):
    """Simulate a table and its sheet, with no change between the conditions."""
    return null_study(design, rows, np.random.default_rng(0))


def wave(sheet, peak=0):
    """Give a cosine of 24 h and amplitude 1 at the sheet's times."""
    return np.cos((sheet.time_h.to_numpy() - peak) * np.pi / 12)


def test_series_that_the_sheet_names_keep_the_level_of_every_test():
    table, sheet = simulate(NULL_DESIGNS["AR(1) of 0.5, two days"], 2500)
    series = sheet.condition + sheet.groupby(["condition", "time_h"]).cumcount().astype(str)
    changes = compare(table, sheet.assign(subject=series), scale="as-is")
    for _, p_values in changes.filter(regex="p_value$").items():
        assert (p_values.dropna() < 0.05).mean() <= 0.07


@pytest.mark.parametrize("name", NULL_DESIGNS)
def test_false_positives_in_a_large_table(name):
    shares = false_positive_rates(NULL_DESIGNS[name], 2500, 2500, np.random.default_rng(0))
    if NULL_DESIGNS[name].autocorrelation:
        # Only the samples' order says which are one series. See docs/limitations.md.
        del shares["mesor_p_value"], shares["period_p_value"]
    assert all(0.01 < share <= 0.07 for test, share in shares.items() if not test.endswith("_se"))


@pytest.mark.parametrize("crossed", [False, True])
def test_false_positives_with_no_help_from_other_rows(crossed):
    shares = false_positive_rates(
        NullDesign((4, 4), crossed=crossed, **PEOPLE), 1200, 48, np.random.default_rng(0)
    )
    assert all(0.02 < share <= 0.07 for test, share in shares.items() if not test.endswith("_se"))


@pytest.mark.parametrize("crossed", [False, True])
def test_the_mesor_test_is_the_t_test_of_the_subjects_means(crossed):
    table, sheet = simulate(NullDesign((5, 5), crossed=crossed, **PEOPLE), 8)
    means = np.split(table.to_numpy().reshape(8, 10, 6).mean(axis=2), 2, axis=1)
    expected = ttest_rel(*means, axis=1) if crossed else ttest_ind(*means, axis=1, equal_var=False)
    # A row by itself has no prior on its scatter.
    alone = [compare(table.iloc[[row]], sheet, scale="as-is") for row in range(8)]
    assert [row.mesor_p_value.item() for row in alone] == pytest.approx(expected.pvalue, rel=1e-4)


@pytest.mark.filterwarnings("ignore")
def test_many_subjects_give_the_mixed_model_of_statsmodels():
    table, sheet = simulate(NullDesign((30, 30), **PEOPLE), 3)
    table += 0.2 * wave(sheet, 3) * (sheet.condition == "B").to_numpy()
    sheet = sheet.assign(c=wave(sheet), s=wave(sheet, 6))
    ratios = []
    for values, row in zip(
        table.to_numpy(), compare(table, sheet, scale="as-is").itertuples(), strict=True
    ):
        model = smf.mixedlm(
            "y ~ condition * (c + s)", sheet.assign(y=values), groups="subject", re_formula="c + s"
        ).fit()
        terms = ["condition[T.B]:c", "condition[T.B]:s"]
        change, errors = model.fe_params[terms], model.cov_params().loc[terms, terms]
        expected = f.sf(change @ np.linalg.solve(errors, change) / 2, 2, 58)
        ratios.append(np.sqrt(np.log(row.p_value) / np.log(expected)))
        assert row.mesor_change == pytest.approx(model.fe_params.iloc[1], abs=1e-6)
        assert row.mesor_change_high - row.mesor_change == pytest.approx(
            1.67 * model.bse.iloc[1], rel=0.03
        )
    # The mixed model also fits the chance correlation of amplitude and peak, so rows vary.
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)


def test_a_crossover_finds_changes_that_are_small_beside_the_differences_between_people():
    table, sheet = simulate(NullDesign((8, 8), crossed=True, level=0.1), 200)
    second = (sheet.condition == "B").to_numpy()
    rng = np.random.default_rng(1)
    table += wave(sheet) * (rng.normal(0, 1, (200, 8))[:, sheet.subject] + 0.5 * second)
    assert (compare(table, sheet, scale="as-is").q_value < 0.05).mean() > 0.85
    apart = sheet.assign(subject=sheet.subject + 8 * second)
    assert (compare(table, apart, scale="as-is").q_value < 0.05).mean() < 0.1


@pytest.mark.parametrize("batches", [(0, 0, 0, 1, 0, 1, 1, 1), (0, 0, 1, 1, 1, 1, 2, 2)])
@pytest.mark.parametrize("level", [0, 0.1])
def test_batches_that_lean_to_one_condition_do_not_move_its_mesor(batches, level):
    table, sheet = simulate(NullDesign((4, 4), level=level), 1000)
    sheet["batch"] = np.repeat(batches, 6)
    result = compare(table + 2 * sheet.batch.to_numpy(), sheet, scale="as-is")
    assert result.mesor_change.mean() == pytest.approx(0, abs=0.02)
    assert (result.mesor_p_value < 0.05).mean() <= 0.07
    assert (result.p_value < 0.05).mean() <= 0.07


@pytest.mark.parametrize("level", [0, 0.5])
def test_the_interaction_is_against_the_same_change_in_every_level(level):
    table, sheet = simulate(NullDesign((4, 4, 4, 4), level=level), 1500)
    sheet["tissue"] = np.where(sheet.condition < "C", "liver", "fat")
    sheet["condition"] = np.where(sheet.condition.isin(["A", "C"]), "WT", "KO")
    knocked, fat = (sheet.condition == "KO").to_numpy(), (sheet.tissue == "fat").to_numpy()
    table += knocked * wave(sheet, 2) + fat * (3 + wave(sheet, 9))
    table.iloc[:100] -= knocked * fat * wave(sheet, 2)
    analysis = comparison(table, sheet, within="tissue", scale="as-is")
    by_tissue = dict(analysis.levels)
    in_liver, in_fat = by_tissue["liver"], by_tissue["fat"]
    assert len(analysis.results) == 3000
    assert (in_liver.interaction_q_value[:100] < 0.05).mean() > 0.85
    assert 0.015 < (in_liver.interaction_p_value[100:] < 0.05).mean() <= 0.07
    assert (in_liver.q_value < 0.05).mean() > 0.95
    assert (in_fat.p_value[:100] < 0.05).mean() < 0.12
    assert list(analysis.overall.tissue) == ["fat", "liver"]
    assert "depends on tissue" in report_page(analysis).summary[0]


@pytest.mark.filterwarnings("error")
def test_subjects_with_no_testable_row_raise_no_warning():
    table, sheet = simulate(NullDesign((4, 4), **PEOPLE), 2)
    assert list(compare(0 * table + 1, sheet, scale="as-is").status) == ["constant", "constant"]


def test_designs_that_cannot_be_tested_are_refused_by_name():
    table, sheet = simulate(NullDesign((1, 3), level=0.5), 5)
    with pytest.raises(InputError, match="'A' has one 'subject'"):
        compare(table, sheet)
    with pytest.raises(InputError, match="no samples of 'x: B', 'y: A'"):
        compare(table, sheet.assign(site=np.where(sheet.condition == "A", "x", "y")), within="site")
    with pytest.raises(InputError, match="names no column"):
        compare(table, sheet, within="site")


def test_people_split_in_two_do_not_differ(public_data):
    splits = human_split_table(14).set_index("subject").loc["subject"]
    assert splits["below_0.05"] <= 0.07
    assert splits.any_call < 0.2


def test_a_real_crossover_is_paired(public_data, caplog):
    caplog.set_level("INFO")
    analysis = feeding_crossover()
    assert "11 of the 11 subjects" in caplog.text
    assert analysis.overall.features[0] > 100
