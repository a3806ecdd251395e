import numpy as np
import pandas as pd
import pytest

from circakit import InputError, compare, detect, detection
from circakit.research.benchmarks.rhythms.nulls import covariate_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.covariates import choose_covariates
from made_up import time_course

TIMES, REPLICATE = np.arange(0, 24, 4.0).repeat(4), np.tile(np.arange(4), 6)


def study(effect=0.0, **columns):
    table = time_course(TIMES, 10, 10) + effect
    return table, pd.DataFrame({"sample": table.columns, "time_h": TIMES, **columns})


def detect_as_is(table, sheet, **options):
    return detection(table, sheet, scale="as-is", **options)


def test_the_power_is_that_of_a_cosinor_with_the_same_terms():
    table = covariate_table(RhythmDetector.load(), 2000, np.random.default_rng(0))
    for _, scores in table.groupby("column"):
        power = scores.set_index("method").power
        assert power["circakit"] > power["cosinor with the terms"] - 0.02
        assert power["circakit, small tables"] > power["cosinor with the terms"] - 0.1
    assert table.false_positives.max() < 0.07


@pytest.mark.parametrize(
    "column",
    [
        "subject",
        "Donor",
        "mouse",
        "participant",
        "mouse_id",
        "Patient ID",
        "batch",
        "Batch ID",
        "Sex",
        "gender",
    ],
)
def test_the_usual_columns_are_groups_and_are_used_unasked(column):
    table, sheet = study(np.array([0, 9, -9, 0])[REPLICATE], **{column: REPLICATE})
    result = detect_as_is(table, sheet)
    assert result.covariates == (column,)
    assert f"Adjusted for '{column}'" in result.summary()
    rhythms = result.results[:10]
    assert (rhythms.q_value < 1e-6).all()
    assert list(rhythms[["amplitude", "mesor", "peak_h"]].mean()) == pytest.approx(
        [1, 8, 7], abs=0.1
    )
    # The figures' points are adjusted, so that they lie about the curve.
    assert np.std(result.conditions[0].values[0] - result.curves[0].at(0, TIMES)) < 0.3
    unadjusted = detect_as_is(table, sheet, subject="none", adjust="none")
    assert unadjusted.covariates == ()
    assert np.array_equal(unadjusted.conditions[0].values, table)


@pytest.mark.parametrize("column", ["participant", "mouse_id", "Patient ID"])
def test_compare_finds_the_subjects_under_any_synonym(column):
    table, sheet = study(np.array([0, 3, -3, 1])[REPLICATE], condition=list("aabb") * 6)
    sheet[column] = REPLICATE
    unasked = compare(table, sheet, scale="as-is")
    pd.testing.assert_frame_equal(unasked, compare(table, sheet, scale="as-is", subject=column))
    assert not unasked.equals(compare(table, sheet, scale="as-is", subject="none"))


@pytest.mark.parametrize(
    ("headers", "chosen"),
    [
        (["mouse", "donor"], "donor"),
        (["participant", "mouse"], "mouse"),
        (["subject_id", "mouse"], "mouse"),
        (["mouse_id", "Patient ID"], "Patient ID"),
        (["mouse_no", "mouse_id"], "mouse_id"),
        (["Batch ID", "batch"], "batch"),
        (["gender", "sex"], "sex"),
    ],
)
def test_the_choice_among_synonyms_does_not_depend_on_their_order(headers, chosen):
    for order in (headers, headers[::-1]):
        _, sheet = study(condition="", **dict.fromkeys(order, REPLICATE))
        assert choose_covariates(sheet, None, None).names == (chosen,)


def test_other_covariates_are_adjusted_for_only_on_request():
    _, sheet = study(condition="", **dict.fromkeys(["cage", "lane", "weight", "run_id"], REPLICATE))
    assert choose_covariates(sheet, None, None).names == ()


def test_a_number_that_follows_the_hour_makes_no_rhythm_once_named():
    quality = np.cos(2 * np.pi * TIMES / 24) + np.random.default_rng(1).normal(0, 0.7, 24)
    table, sheet = study(quality, rin=quality, cage=list("abcd") * 6)
    assert (detect_as_is(table, sheet).results.q_value[10:] < 0.05).all()
    result = detect_as_is(table, sheet, adjust=["rin", "cage"]).results
    assert list(result.q_value < 0.01) == [True] * 10 + [False] * 10


def test_a_row_that_the_covariates_use_up_gets_a_status():
    table, sheet = study(subject=REPLICATE)
    table.iloc[0] = 8.0 + REPLICATE
    table.iloc[1, ~np.isin(range(24), [0, 5, 10, 15, 16])] = np.nan
    assert list(detect_as_is(table, sheet).results.status[:3]) == [
        "constant",
        "too_few_values",
        "ok",
    ]


def test_animals_that_were_each_sampled_once_are_not_subjects():
    assert detect_as_is(*study(mouse=[0, *range(23)])).covariates == ()


def test_a_covariate_within_subjects_adds_nothing():
    table, sheet = study(subject=REPLICATE, sex=REPLICATE % 2)
    pd.testing.assert_frame_equal(
        detect_as_is(table, sheet).results, detect_as_is(table, sheet, adjust="none").results
    )


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"batch": TIMES}, {}, "'batch' is confounded with time.*adjust=\"none\""),
        ({"light": TIMES < 12}, {"adjust": "light"}, "'light' is confounded with time"),
        ({"tag": range(24)}, {"subject": "tag"}, "'tag' is confounded with time.*subject=\"none\""),
        ({"rin": [np.nan, *REPLICATE[1:]]}, {"adjust": "rin"}, "'rin' has no number for 'ZT0_1'"),
        ({}, {"adjust": "rin"}, "names no column"),
        ({"sex": REPLICATE % 2}, {"adjust": "sex", "method": "jtk"}, "cannot adjust for 'sex'"),
        ({}, {"adjust": 3}, "adjust"),
        ({}, {"fdr": 5}, "between 0 and 1"),
        ({}, {"min_amplitude": -1}, "0 or more"),
    ],
)
def test_a_design_that_cannot_be_used_is_refused_by_name(columns, options, message):
    with pytest.raises(InputError, match=message):
        detect_as_is(*study(**columns), **options)


def test_a_batch_for_each_day_is_not_confounded():
    times = np.arange(0, 48, 4.0)
    table = time_course(times, 10) + 5 * (times >= 24)
    sheet = pd.DataFrame({"sample": table.columns, "time_h": times, "batch": times // 24})
    assert (detect_as_is(table, sheet).results.q_value < 0.01).all()


def test_the_rate_and_the_least_amplitude_decide_the_calls():
    table = pd.concat([time_course(TIMES, 10, 10), time_course(TIMES, 10) / 4], ignore_index=True)
    strict = detection(table, scale="as-is", fdr=1e-30)
    assert not strict.rhythmic.any()
    assert "q < 1e-30" in strict.headline
    plain, large = (detect(table, scale="as-is", min_amplitude=least) for least in (0, 0.5))
    assert (plain.q_value[20:] < 0.05).all()
    assert list(large.q_value == 1) == [False] * 10 + [True] * 20
    assert list(large.p_value) == list(plain.p_value)
