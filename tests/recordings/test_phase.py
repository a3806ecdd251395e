"""Steps and drifts of phase, against known truth."""

import numpy as np
import pytest

import circakit
from circakit.research.benchmarks.recordings.plates import fit_plates, simulated_plates
from circakit.research.benchmarks.recordings.scores import simulated_scores
from made_up_traces import HOURS, table, trace, treated


@pytest.fixture(scope="module")
def scores():
    """Score 200 rhythmic wells of some simulated plates, as the workflow does."""
    studies = simulated_plates(200, seed=11)
    names = ["usual", "drifting cells", "pulse", "slowing drug", "unstated step"]
    fits = fit_plates({name: studies[name] for name in names})
    no_rivals = fits[:0].assign(method="")
    return simulated_scores(fits, no_rivals).set_index("plate")


def test_intervals_widen_for_drifting_cells_and_only_for_them(scores):
    assert 0.85 <= scores.period_covered["drifting cells"] <= 0.95
    assert scores.period_covered["usual"] >= 0.85
    # For normal errors, an exact 90% margin is 2.06 times the mean error.
    assert scores.period_margin_h["usual"] < 3 * scores.period_error_h["usual"]


def test_steps_are_found_where_they_are_and_seldom_elsewhere(scores):
    assert scores.step_found["unstated step"] > 0.8
    assert scores.step_found[["usual", "drifting cells"]].max() <= 0.05


def test_shifts_at_a_treatment_are_unbiased_and_covered(scores):
    stated = scores.loc[["pulse", "slowing drug"]]
    assert (stated.shift_bias_h.abs() < 0.1).all()
    assert stated.shift_covered.between(0.85, 0.97).all()


@pytest.mark.parametrize(("shift", "period_after"), [(0, 24), (3, 24), (-7, 24), (0, 27), (10, 22)])
def test_a_treatment_parts_a_step_from_a_change_of_period(shift, period_after):
    well = circakit.period(table(treated(shift, period_after)), treatment=60).iloc[0]
    assert well.phase_shift_h == pytest.approx(shift, abs=0.3)
    assert [well.period_before_h, well.period_h] == pytest.approx([24, period_after], abs=0.2)
    assert well.first_peak_h == pytest.approx(6, abs=0.3)


def test_a_treatment_may_stop_a_clock_or_start_one():
    flat = trace(amplitude=0)
    stopped = np.where(HOURS < 60, trace(), flat)
    started = np.where(HOURS < 60, flat, trace())
    wells = circakit.period(table(stopped, started), treatment=60)
    assert list(wells.status) == ["arrhythmic", "ok"]
    assert wells.period_h[1] == pytest.approx(24, abs=0.3)
    assert wells[["phase_shift_h", "period_before_h"]].isna().all(axis=None)


@pytest.mark.parametrize("shift", [-5, 4, 10])
def test_an_unstated_step_is_reported_and_does_not_bend_the_period(shift):
    result = circakit.periodicity(table(treated(shift, hour=66), trace(seed=1)))
    stepped, steady = result.results.itertuples()
    assert stepped.period_h == pytest.approx(24, abs=0.15)
    assert stepped.reset_h == pytest.approx(66, abs=3)
    assert stepped.phase_shift_h == pytest.approx(shift, abs=0.4)
    assert np.isnan([steady.reset_h, steady.phase_shift_h]).all()
    assert "The phase steps at about" in result.alerts[0]
