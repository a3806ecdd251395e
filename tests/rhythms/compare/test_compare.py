import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import ttest_ind

from circakit import InputError, compare, comparison, read_study
from circakit.research.benchmarks.rhythms.real_changes import table_and_sheet
from circakit.research.benchmarks.rhythms.simulated_changes import (
    CHANGE_SCENARIOS,
    feature_outcomes,
)
from circakit.research.datasets.load import load
from circakit.rhythms.compare.analysis import compare_study
from circakit.rhythms.compare.condition_model import condition_models
from circakit.rhythms.compare.joint_fit import fit_conditions
from circakit.rhythms.compare.overall import overall_changes
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.simulation import simulate_study
from circakit.stats.circular import circular_distance
from circakit.stats.sandwich import Clusters
from circakit.stats.variances import fit_variance_prior
from made_up import time_course

TIMES = np.arange(0, 24, 4).repeat(3)


def side_by_side(**conditions):
    """Put the conditions' tables side by side, with their names in the headers."""
    return pd.concat([table.add_prefix(f"{name}_") for name, table in conditions.items()], axis=1)


@pytest.mark.parametrize("case", CHANGE_SCENARIOS)
def test_false_positives_classes_and_intervals(case):
    study = simulate_study(CHANGE_SCENARIOS[case], 6000, np.random.default_rng(0))
    result = compare(study.table, study.sheet)
    rates = {name: outcomes.mean() for name, outcomes in feature_outcomes(study, result)}
    assert rates["unchanged_below_0.05"] <= 0.06
    assert rates["same_classed_rightly"] > (0.5 if case == "6 times x 1" else 0.7)
    assert rates["false_discoveries"] < 0.06
    assert rates["changes_classed_same"] < 0.01
    assert rates["changes_classed_rightly"] > (0.8 if case == "6 times x 1" else 0.85)
    assert min(share for name, share in rates.items() if name.endswith("covered")) > 0.87


def test_equal_noise_gives_the_f_test_of_statsmodels():
    first = time_course(TIMES, 3)
    wave = np.column_stack([np.cos(TIMES * np.pi / 12), np.sin(TIMES * np.pi / 12)])
    second = first + 3 + wave @ [0.1, -0.15]
    terms = sm.add_constant(wave)
    design = np.block([[terms, 0 * terms], [terms, terms]])
    table = side_by_side(a=first, b=second)
    for row, values in enumerate(table.to_numpy()):
        # A row by itself has no prior on its variance. The F test knows nothing of the rest.
        study, options = read_study(table.iloc[[row]]), PrepareOptions(scale="as-is")
        plain = ModelSettings(shared_noise=False, common_harmonic=False)
        p = compare_study(study, 24.0, options, settings=plain).results.p_value.item()
        expected = sm.OLS(values, design).fit().f_test(np.eye(6)[4:]).pvalue
        assert p == pytest.approx(expected, rel=1e-6)


def test_the_baseline_interval_is_near_welchs():
    first = time_course(TIMES.repeat(20), 0, 1)
    second = time_course(TIMES.repeat(9), 0, 1, noise=1, seed=1)
    result = compare(side_by_side(a=first, b=second)).iloc[0]
    expected = ttest_ind(second.iloc[0], first.iloc[0], equal_var=False).confidence_interval(0.9)
    assert [result.mesor_change_low, result.mesor_change_high] == pytest.approx(expected, abs=0.003)


def test_the_prior_of_the_variances_is_recovered():
    rng = np.random.default_rng(0)
    variances = 0.3 * 6 / rng.chisquare(6, 50_000) * rng.chisquare(4, 50_000) / 4
    df = np.full(50_000, 4)
    prior = fit_variance_prior(variances, df, np.zeros(50_000))
    moderated, moderated_df = prior.moderate(variances, df)
    assert moderated_df[0] == pytest.approx(10, abs=0.5)
    assert np.median(moderated / ((6 * 0.3 + 4 * variances) / 10)) == pytest.approx(1, abs=0.03)


def test_changes_are_from_the_first_condition_of_the_sheet():
    table = side_by_side(
        a=time_course(TIMES, 50, peak=22), b=2 * time_course(TIMES, 50, peak=3, seed=1)
    )
    sheet = pd.DataFrame({"sample": table.columns, "time_h": np.tile(TIMES, 2)})
    sheet["Diet"] = sheet["sample"].str[0]
    effects = ["amplitude_change", "peak_shift_h", "mesor_change"]
    assert list(compare(table, sheet, by="diet", scale="as-is")[effects].mean()) == pytest.approx(
        [1, 5, 8], abs=0.3
    )
    reverse = compare(table, sheet[::-1], by="diet", scale="as-is")
    assert list(reverse[effects].mean()) == pytest.approx([-1, -5, -8], abs=0.3)


def test_three_conditions():
    def rows(seed, *peaks):
        """Make a row for each peak. None gives a flat one."""
        parts = []
        for row, peak in enumerate(peaks):
            if peak is None:
                parts.append(time_course(TIMES, 0, 1, peak=0, seed=[seed, row]))
            else:
                parts.append(time_course(TIMES, 1, 0, peak=peak, seed=[seed, row]))
        return pd.concat(parts).set_axis([f"g{row}" for row in range(len(peaks))])

    table = side_by_side(
        a=rows(0, 6, 6, None, 6), b=rows(1, 6, 6, 6, None), c=rows(2, 6, None, 6, 14)
    )
    result = compare(table)
    assert list(result.change) == ["same", "lost", "gained", "changed"]
    assert list(result["b.change"]) == ["same", "same", "gained", "lost"]
    assert list(result.rhythmic_in) == [3, 2, 2, 2]
    assert result.change_detail[3] == "weaker+later"
    assert result["c.change_detail"][3] == "later"
    assert result["b.change_detail"].isna().all()
    assert circular_distance(result["c.peak_shift_h"][3], 8) < 1


@pytest.mark.parametrize("count", [3, 5])
def test_many_conditions_with_unequal_noise_keep_their_level(count):
    groups = {
        "abcde"[n] * 2: time_course(TIMES[:: 1 + n % 2], 8000, noise=0.2 * (n + 1), seed=n)
        for n in range(count)
    }
    assert 0.02 < (compare(side_by_side(**groups)).p_value < 0.05).mean() <= 0.06


def test_rows_that_cannot_be_tested_get_a_status():
    first, second = time_course(TIMES, 4), time_course(TIMES, 4, seed=1)
    second.iloc[0] = 0  # Constant in one condition.
    first.iloc[1], second.iloc[1] = 1, 2  # Constant in both.
    second.iloc[2, 2:] = np.nan
    result = compare(side_by_side(WT=first, KO=second))
    assert list(result.status) == ["ok", "constant", "too_few_values", "ok"]
    assert result.change[0] == "lost"
    assert result.iloc[1:3, 2:].drop(columns="q_value").isna().all(axis=None)
    assert list(result.q_value[1:3]) == [1, 1]
    assert list(compare(side_by_side(WT=first, KO=second)[1:3]).status) == list(result.status[1:3])


def test_one_condition_is_refused():
    with pytest.raises(InputError, match="nothing to compare"):
        compare(time_course(TIMES))


def test_a_knock_out_of_rev_erb_flattens_the_clock(public_data):
    result = compare(*table_and_sheet(load("cho2012")[0]))
    targets = result[result.id.isin(["Arntl", "Dbp"])]
    assert list(targets.change) == ["lost", "changed"]
    assert (targets.amplitude_change_high < 0).all()


def test_the_reference_can_be_named_or_be_first_in_an_ordered_categorical():
    table = side_by_side(a=time_course(TIMES, 9, peak=4), b=time_course(TIMES, 9, peak=9, seed=1))
    sheet = pd.DataFrame({"sample": table.columns, "time_h": np.tile(TIMES, 2)})
    sheet["condition"] = pd.Categorical(sheet["sample"].str[0], ["b", "a"], ordered=True)
    for result in (compare(table, reference="b"), compare(table, sheet)):
        assert result.peak_shift_h.mean() == pytest.approx(-5, abs=0.3)
    with pytest.raises(InputError, match="none of the conditions, which are 'a', 'b'"):
        compare(table, reference="c")


@pytest.mark.parametrize("changed", ["amplitude", "peak", "mesor"])
def test_each_kind_of_change_has_a_test_that_the_others_do_not_move(changed):
    first = time_course(TIMES, 1500)
    peak = 12 if changed == "peak" else 7
    second = time_course(TIMES[::2], 1500, peak=peak, noise=0.3, seed=1)
    if changed == "amplitude":
        second += np.cos((TIMES[::2] - 7) * np.pi / 12)
    if changed == "mesor":
        second += 1
    result = compare(side_by_side(a=first, b=second), scale="as-is")
    for name in ("amplitude", "peak", "mesor"):
        share = (result[f"{name}_p_value"] < 0.05).mean()
        assert share > 0.95 if name == changed else 0.03 < share < 0.07


def test_a_rhythm_too_noisy_to_judge_is_undetermined_and_still_a_rhythm():
    table = side_by_side(
        a=time_course(TIMES, 100, noise=0.8), b=time_course(TIMES, 100, noise=0.8, seed=1)
    )
    analysis = comparison(table, scale="as-is")
    unproven = analysis.results.change == "undetermined"
    assert unproven.mean() > 0.8
    assert analysis.rhythmic[:, unproven].any(axis=0).all()
    assert f"{unproven.sum()} undetermined" in analysis.headline


@pytest.mark.parametrize(("rows", "hours"), [(5, 72), (600, 48)])
def test_a_change_of_period_is_not_a_loss_of_amplitude(rows, hours):
    times = np.arange(0, hours, 2)
    first = time_course(times, rows, peak=0)
    short = time_course(times, rows, peak=0, period=21, seed=1)
    result = compare(side_by_side(WT=first, KO=short))
    assert (result.change == "changed").mean() > 0.95
    assert result.period_change_h.mean() == pytest.approx(-3, abs=0.2)
    assert result.amplitude_change.mean() == pytest.approx(0, abs=0.07)
    assert result.peak_shift_h.mean() == pytest.approx(0, abs=0.4)
    if rows > 100:
        covered = (result.period_change_low_h < -3) & (result.period_change_high_h > -3)
        assert covered.mean() == pytest.approx(0.9, abs=0.04)
        assert (result.amplitude_p_value < 0.05).mean() < 0.07


def test_one_day_has_no_period_and_says_that_it_cannot_tell_a_drift():
    analysis = comparison(side_by_side(a=time_course(TIMES), b=time_course(TIMES, seed=1)))
    assert "period_p_value" not in analysis.results
    assert "would look like a rhythm" in analysis.summary()


def test_the_overall_intervals_allow_for_animals_that_move_every_gene_together():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        peaks, parts = rng.uniform(0, 24, (20, 1)), {}
        for name, shift, ratio in (("a", 0, 1), ("b", 1.5, 0.7)):
            body_times, strengths = rng.normal([TIMES, np.ones(len(TIMES))], [[0.7], [0.1]])
            waves = ratio * strengths * np.cos((body_times - peaks - shift) * np.pi / 12)
            parts[name] = time_course(TIMES, 0, 20, noise=0.3, seed=rng) + waves
        overall = comparison(side_by_side(**parts), scale="as-is").overall.iloc[0]
        covered.append(
            [
                overall.peak_shift_low_h < 1.5 < overall.peak_shift_high_h,
                overall.amplitude_ratio_low < 0.7 < overall.amplitude_ratio_high,
                overall.peak_shift_high_h - overall.peak_shift_low_h < 1.4,
            ]
        )
    assert np.mean(covered, axis=0).min() >= 0.8


def overall_of(pair, subjects=None):
    """Find the overall change between two arrays, without the cost of the sample checks.

    Their samples are in order of time, every 4 h. `subjects` numbers them from 0 to 4, and each
    condition has its own five.
    """
    samples = np.arange(pair[0].shape[1])
    times = np.arange(0, 24, 4).repeat(len(samples) // 6)
    conditions = [
        Condition("", samples, samples.astype(str), times, values, np.full(len(values), "ok"))
        for values in pair
    ]
    clusters = [None, None]
    if subjects is not None:
        clusters = [Clusters(subjects, 10), Clusters(subjects + 5, 10)]
    fits = fit_conditions(condition_models(conditions, clusters, 24))
    return overall_changes(fits.models, fits.separate)[0]


def overall_coverage(pairs, subjects=None):
    """Give how often the intervals of the shift and of the ratio cover no change."""
    overall = pd.DataFrame([overall_of(pair, subjects) for pair in pairs])
    shift = (overall.peak_shift_low_h < 0) & (overall.peak_shift_high_h > 0)
    ratio = (overall.amplitude_ratio_low < 1) & (overall.amplitude_ratio_high > 1)
    return np.mean([shift, ratio], axis=1)


def faint_pair(ratio, rng):
    """Simulate two conditions whose rhythms are so faint that noise decides which are clear."""
    waves = rng.exponential(0.25, (1000, 1)) * np.cos(
        TIMES * np.pi / 12 - rng.uniform(0, 7, (1000, 1))
    )
    return [size * waves + rng.normal(0, 0.3, waves.shape) for size in (1, ratio)]


def test_a_condition_without_rhythms_has_no_overall_shift():
    rng = np.random.default_rng(0)
    overall = pd.DataFrame([overall_of(faint_pair(0, rng)) for _ in range(20)])
    assert (overall.peak_shift_low_h * overall.peak_shift_high_h > 0).mean() <= 0.1


def test_the_summary_gives_no_shift_to_a_flat_condition():
    flat = time_course(TIMES, 0, 20, seed=1)
    flat -= flat.T.groupby(TIMES).transform("mean").T
    analysis = comparison(side_by_side(a=time_course(TIMES), b=flat), scale="as-is")
    assert "b has no phase" in analysis.summary()
    assert "peaks are" not in analysis.headline


def test_the_choice_of_rows_does_not_draw_the_overall_ratio_towards_one():
    rng = np.random.default_rng(0)
    ratios = [overall_of(faint_pair(0.3, rng)).amplitude_ratio for _ in range(20)]
    assert np.mean(ratios) == pytest.approx(0.3, abs=0.01)


def test_the_overall_ratio_allows_for_few_subjects_of_unlike_amplitude():
    rng = np.random.default_rng(0)
    times = np.arange(0, 24, 4).repeat(5)
    subjects = np.arange(30) % 5
    waves = np.cos((times - rng.uniform(0, 24, (20, 1))) * np.pi / 12)

    def group():
        return rng.lognormal(0, 0.3, 5)[subjects] * waves + rng.normal(0, 0.4, waves.shape)

    studies = ([group(), group()] for _ in range(200))
    assert 0.86 < overall_coverage(studies, subjects)[1] < 0.97


def test_the_overall_intervals_allow_for_noise_that_replicates_share():
    rng = np.random.default_rng(0)
    waves = np.cos((TIMES - rng.uniform(0, 24, (100, 1))) * np.pi / 12)

    def group():
        shared = rng.normal(0, 0.3, (100, 6)).repeat(3, axis=1)
        return waves + shared + rng.normal(0, 0.3, waves.shape)

    assert overall_coverage([group(), group()] for _ in range(150)).min() > 0.85


def test_a_high_fat_diet_brings_the_whole_liver_forward(public_data):
    table, sheet = table_and_sheet(load("quagliarini2019")[0])
    analysis = comparison(table[::5], sheet)
    assert -2.5 < analysis.overall.peak_shift_low_h[0] < analysis.overall.peak_shift_high_h[0] < 0
    assert "h earlier" in analysis.headline
