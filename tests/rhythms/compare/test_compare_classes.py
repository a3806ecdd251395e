import numpy as np
import pandas as pd
import pytest

from circakit import InputError, compare, comparison, detect, detection
from circakit.research.benchmarks.rhythms.real_changes import table_and_sheet
from circakit.research.datasets.load import load
from circakit.rhythms.compare.classes import ClassEvidence, classify
from circakit.stats.multiple_testing import q_values

ONE_DAY = np.arange(0, 24, 4).repeat(3)
TWO_DAYS = np.arange(0, 48, 2)
MIRRORS = {"gained": "lost", "weaker": "stronger", "earlier": "later", "faster": "slower"}
MIRRORS |= {second: first for first, second in MIRRORS.items()}


def made_up_study(times, rows, *conditions, noise=0.3):
    """Make a table and its sheet. A condition is an amplitude, a peak and a period, or arrays."""
    rng, blocks = np.random.default_rng(0), []
    for condition in conditions:
        amplitude, peak, period = (np.reshape(part, (-1, 1)) for part in condition)
        waves = amplitude * np.cos(2 * np.pi * (times - peak) / period)
        blocks.append(8 + waves + rng.normal(0, noise, (rows, len(times))))
    table = pd.DataFrame(np.hstack(blocks)).add_prefix("s").add_prefix("g", axis=0)
    names = np.repeat(list("abc")[: len(conditions)], len(times))
    sheet = {"sample": table.columns, "time_h": np.tile(times, len(conditions)), "condition": names}
    return table, pd.DataFrame(sheet)


def varied_study(times, n_conditions=2):
    """Make a study with rhythms and changes of every size, so that many rows are on an edge."""
    rng = np.random.default_rng(1)
    amplitude = rng.exponential(0.6, 600)
    conditions = [
        (amplitude * rng.choice([0, 0.6, 1, 1], 600), *rng.normal([[6], [24]], 1, (2, 600)))
        for _ in range(n_conditions)
    ]
    return made_up_study(times, 600, *conditions)


def assert_classes_follow_calls(change, in_first, in_second):
    differs = change.isin(["gained", "lost", "changed"])
    assert ((change == "lost") == (differs & in_first & ~in_second)).all()
    assert ((change == "gained") == (differs & ~in_first & in_second)).all()
    assert ((change == "arrhythmic") == (change.notna() & ~differs & ~in_first & ~in_second)).all()


@pytest.mark.parametrize(
    ("significant", "has_rhythm", "equivalent", "expected"),
    [
        (True, (False, True), False, "gained"),
        (True, (True, False), False, "lost"),
        (True, (True, True), True, "changed"),
        (True, (False, False), False, "changed"),
        (False, (True, True), True, "same"),
        (False, (True, True), False, "undetermined"),
        (False, (True, False), False, "undetermined"),
        (False, (False, False), True, "arrhythmic"),
    ],
)
def test_the_decision_table(significant, has_rhythm, equivalent, expected):
    evidence = ClassEvidence(
        significant=np.array([significant]),
        pairwise_p_values=np.array([[0.02]]),
        equivalent=np.array([[equivalent]]),
        has_rhythm=np.array(has_rhythm)[:, None],
        directions=np.array([[[-1], [0], [1]]]),
    )
    classes = classify(evidence)
    assert classes.change.item() == expected
    assert classes.detail.item() == ("weaker+slower" if expected == "changed" else "")


@pytest.mark.parametrize("subjects", [False, True])
def test_the_classes_follow_the_calls_of_detect(subjects):
    table, sheet = varied_study(ONE_DAY)
    table.iloc[:100, 20:] = (
        np.nan
    )  # These cannot be compared, but `detect` tests them in the first.
    if subjects:
        sheet["subject"] = np.tile([0, 1, 2], 12) + 3 * (sheet.condition == "b")
        sheet["age"] = np.random.default_rng(2).normal(size=36)
        table += np.random.default_rng(3).normal(0, 1, (600, 6))[:, sheet.subject]
    options = {"scale": "as-is", "adjust": "age" if subjects else None}
    change = compare(table, sheet, **options).change
    assert {"gained", "lost", "arrhythmic"} <= set(change)
    assert_classes_follow_calls(change, *detection(table, sheet, **options).rhythmic)


def test_the_classes_of_a_real_knock_out_follow_the_calls_of_detect(public_data):
    table, sheet = table_and_sheet(load("cho2012")[0])
    change = compare(table[::4], sheet).change
    assert (change == "lost").sum() > 30
    assert_classes_follow_calls(change, *detection(table[::4], sheet).rhythmic)


def test_subjects_that_detect_refuses_are_still_compared():
    table, sheet = made_up_study(ONE_DAY, 30, (2, 6, 24), (0, 6, 24))
    # Each subject is seen at two neighbouring times.
    sheet["subject"] = np.arange(36) // 6
    with pytest.raises(InputError, match="confounded with time"):
        detect(table, sheet, scale="as-is")
    assert (compare(table, sheet, scale="as-is").change == "lost").mean() > 0.9


@pytest.mark.parametrize(
    ("second", "detail"),
    [
        ((1, 0, 24), "weaker"),
        ((3, 0, 24), "stronger"),
        ((2, 21, 24), "earlier"),
        ((1, 4, 24), "weaker+later"),
        ((2, 0, 28), "slower"),
        ((2, 0, 18), "faster"),  # Outside `detect`'s range, but not lost.
    ],
)
def test_the_detail_says_how_a_rhythm_changed(second, detail):
    result = compare(*made_up_study(TWO_DAYS, 100, (2, 0, 24), second), scale="as-is")
    assert (result.change == "changed").all()
    assert (result.change_detail == detail).mean() > 0.8


def test_a_rhythm_that_falls_under_the_least_amplitude_is_lost():
    table, sheet = made_up_study(ONE_DAY, 20, (2, 6, 24), (0.5, 6, 24), noise=0.1)
    for least, expected in ((0, "changed"), (1, "lost"), (3, "arrhythmic")):
        assert set(compare(table, sheet, scale="as-is", min_amplitude=least).change) == {expected}


def test_a_rhythm_is_sought_near_the_stated_period():
    table, sheet = made_up_study(TWO_DAYS / 2, 20, (2, 3, 12), (0, 3, 12))
    assert (compare(table, sheet, scale="as-is", period=12).change == "lost").mean() > 0.9


def test_changes_of_mesor_are_corrected_and_counted():
    table, sheet = made_up_study(ONE_DAY, 200, (1, 6, 24), (1, 6, 24))
    table.iloc[:20, 18:] += 1
    analysis = comparison(table, sheet, scale="as-is")
    results = analysis.results
    assert list(results.mesor_q_value) == pytest.approx(q_values(results.mesor_p_value.to_numpy()))
    called = results.mesor_q_value < 0.05
    assert called[:20].all()
    assert f"The mesor changes in {called.sum()}." in analysis.summary()
    assert "rhythmic_in" not in results


@pytest.mark.parametrize("times", [ONE_DAY, TWO_DAYS], ids=["one day", "two days"])
def test_swapping_the_reference_only_mirrors_the_classes(times):
    def words(column, mirrors):
        return [[mirrors.get(word, word) for word in cell.split("+")] for cell in column.fillna("")]

    table, sheet = varied_study(times)
    forward, back = (compare(table, sheet, scale="as-is", reference=name) for name in "ab")
    assert forward.change.nunique() == 6
    assert list(back.q_value) == pytest.approx(list(forward.q_value), rel=1e-5)
    for column in ("change", "change_detail"):
        assert words(back[column], MIRRORS) == words(forward[column], {})


def test_the_reference_moves_no_p_value_among_three_conditions():
    table, sheet = varied_study(TWO_DAYS, 3)
    first, last = (compare(table, sheet, scale="as-is", reference=name) for name in "ac")
    for column in ("p_value", "period_p_value", "rhythmic_in"):
        assert list(last[column]) == pytest.approx(list(first[column]), rel=1e-5, nan_ok=True)
