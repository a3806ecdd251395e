import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from circakit import InputError, detect, detection
from circakit.research.datasets.load import load
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.stats.circular import circular_distance
from circakit.weights.files import SHIPPED_FOLDER
from made_up import time_course

TWO_DAYS = np.arange(18, 66, 2)
# Files of format 1 do not name their inputs, so these can never change.
RELEASED_INPUTS = 121


def test_every_method_finds_a_cosine(method):
    result = detect(time_course(TWO_DAYS, 30, 170), method=method)
    rhythmic, flat = result[:30], result[30:]
    assert (rhythmic.q_value < 0.01).all()
    assert rhythmic.score.min() > flat.score.max()
    assert circular_distance(rhythmic.peak_h, 7).mean() < 0.7
    assert list(rhythmic[["period_h", "amplitude", "mesor"]].median()) == pytest.approx(
        [24, 1, 8], rel=0.1
    )
    assert list(result.q_value) == pytest.approx(multipletests(result.p_value, method="fdr_bh")[1])


def test_a_bad_row_gets_a_status_and_no_numbers(method):
    table = time_course(TWO_DAYS, 5)
    table.iloc[0], table.iloc[1], table.iloc[2, 1:], table.iloc[3, 4:] = 3, np.nan, np.nan, np.nan
    result = detect(table, method=method)
    assert list(result.status) == ["constant", "too_few_values", "too_few_values", "ok", "ok"]
    assert list(result.pop("n_values")) == [24, 0, 1, 4, 24]
    assert result.iloc[:3, 2:].isna().all(axis=None)
    assert result.p_value[3:].between(0, 1).all()


def test_neither_the_order_of_columns_nor_the_units_matter(method):
    table = time_course(TWO_DAYS, 5, 5)
    result = detect(table, method=method)
    other = detect(table.sample(frac=1, axis=1, random_state=0) * 1e-9, method=method)
    assert list(other.p_value) == pytest.approx(list(result.p_value), rel=1e-3)
    assert list(other.amplitude * 1e9) == pytest.approx(list(result.amplitude), rel=1e-3)


@pytest.mark.parametrize("missing", [0, 0.25])
@pytest.mark.parametrize("drift", [0, 0.01, 0.1])
def test_p_values_hold_under_the_null(drift, missing):
    table = time_course(TWO_DAYS, 0, 10_000) + drift * TWO_DAYS
    table = table.mask(np.random.default_rng(1).random(table.shape) < missing)
    share = (detect(table).p_value < 0.05).mean()
    assert 0.04 <= share < 0.06


def test_peak_intervals_cover_the_truth():
    result = detect(time_course(TWO_DAYS, 3000, noise=0.5, peak=18))
    covered = (18 - result.peak_low_h) % 24 <= (result.peak_high_h - result.peak_low_h) % 24
    assert 0.87 < covered.mean() < 0.94


def test_a_harmonic():
    result = detect(time_course(np.arange(24), period=12, peak=3), period=(10, 14))
    assert result.period_h.median() == pytest.approx(12, abs=0.3)
    assert circular_distance(result.peak_h, 3, 12).max() < 0.5


@pytest.mark.parametrize(
    "times",
    [
        [-3, 0, 2.5, 7, 7, 12, 15, 19, 22, 26, 31, 36, 40],
        np.repeat([1, 7, 13, 19], 3),
        np.arange(200) / 2,
        np.arange(0, 480, 5),
    ],
)
def test_any_design(times):
    table = time_course(times, 20, 100).set_axis([f"mouse {n}" for n in range(len(times))], axis=1)
    result = detect(table, pd.DataFrame({"sample": table.columns, "time_h": times}))
    assert (result.q_value[:20] < 0.05).all()
    assert (result.q_value[20:] < 0.05).sum() <= 4
    assert circular_distance(result.peak_h[:20], 7).mean() < 0.6


def test_a_fixed_period():
    result = detect(time_course(TWO_DAYS), period=(24, 24))
    assert (result.period_h == 24).all()
    assert circular_distance(result.peak_h, 7).max() < 1


def test_one_rhythm_among_twenty_thousand_is_found():
    result = detect(time_course(TWO_DAYS, 1, 19_999))
    assert list(result.id[result.q_value < 0.05]) == ["g0"]
    assert result.p_value[0] < 1e-9


def test_an_outlier_neither_hides_a_rhythm_nor_makes_one():
    table = time_course(TWO_DAYS, 100, 2000)
    table.iloc[:, 5] += 30
    result = detect(table, scale="as-is")
    assert (result.p_value[:100] < 1e-4).all()
    assert result.amplitude[:100].median() == pytest.approx(1, abs=0.1)
    assert (result.p_value[100:] < 0.05).mean() < 0.06


def test_a_straight_line_is_no_rhythm():
    table = time_course(TWO_DAYS, 0, 1, noise=0) + 0.1 * TWO_DAYS
    assert detect(table).p_value[0] == 1


def test_library_size_is_not_taken_for_a_rhythm(caplog):
    rng, times = np.random.default_rng(0), np.repeat(np.arange(0, 24, 4), 3)
    depth = 1 + 0.6 * np.cos(2 * np.pi * times / 24)
    means = np.append(np.zeros(10), rng.lognormal(6, 1, 2000))[:, None] * depth
    result = detect(pd.DataFrame(rng.poisson(means), columns=time_course(times).columns))
    assert (result.status[:10] == "unexpressed").all()
    assert (result.p_value < 0.05).mean() < 0.07
    assert "counts" in caplog.text


def test_an_empty_library_is_named():
    counts = (2 ** time_course(TWO_DAYS, 40, 160)).round().assign(ZT24_4=0)
    with pytest.raises(InputError, match="'ZT24_4': nothing but zeros"):
        detect(counts)


def test_intensities_are_logged_for_biocycle_alone():
    table = time_course(TWO_DAYS)
    pd.testing.assert_frame_equal(detect(2**table), detect(table))
    assert detect(2**table, method="cosinor").mesor.min() > 200
    assert detect(2**table, scale="as-is").mesor.min() > 200


def test_conditions_are_analysed_apart():
    early, late = (
        time_course(TWO_DAYS, 2, peak=3, noise=0.05),
        time_course(TWO_DAYS, 2, peak=15, noise=0.05),
    )
    result = detect(pd.concat([early.add_prefix("WT_"), late.add_prefix("KO_")], axis=1))
    assert list(result.id + result.condition) == ["g0WT", "g0KO", "g1WT", "g1KO"]
    assert list(result.peak_h) == pytest.approx([3, 15, 3, 15], abs=0.7)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([0, 8, 16], "4 times or more"),
        ([0, 1, 2, 3], "half a cycle"),
        ([0, 24, 48, 72], "half a cycle"),
    ],
)
def test_a_design_that_cannot_show_a_rhythm_is_refused(times, message):
    with pytest.raises(InputError, match=message):
        detect(time_course(times))


def test_the_shipped_detector_finds_the_clock_in_real_liver(public_data):
    (liver,) = load("yang2016")
    result = detect(liver.values).set_index("id").loc[["Arntl", "Nr1d1", "Dbp", "Per2"]]
    assert (result.q_value < 0.05).all()
    assert circular_distance(result.peak_h, [22, 7, 10, 14]).max() < 2.5


def test_a_detector_file_of_format_1_gives_the_same_results(tmp_path):
    arrays = {
        name: array
        for name, array in np.load(SHIPPED_FOLDER / "detector.npz").items()
        if name != "inputs"
    }
    np.savez(tmp_path / "old.npz", **arrays | {"format_version": 1})
    table, old = time_course(TWO_DAYS, 5, 5), RhythmDetector.load(tmp_path / "old.npz")
    pd.testing.assert_frame_equal(detect(table, model=old), detect(table))
    assert len(old.estimator.mlp.layers[0][0]) == RELEASED_INPUTS


@pytest.mark.parametrize(("hours", "said"), [(24, True), (48, False)])
def test_the_summary_says_when_a_drift_could_pass_for_a_rhythm(hours, said, caplog):
    summary = detection(time_course(np.arange(0, hours, 2))).summary()
    assert ("a steady rise or fall" in summary) is said
    assert not caplog.text
