import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import chi2, ncx2

from circakit import InputError, plan, planning
from circakit.research.benchmarks.rhythms.real_plans import planned_call_table
from circakit.rhythms.detect.detector import RhythmDetector
from command_line import run, table_of
from made_up import time_course

TIMES = [0, 4, 8, 12, 16, 20]


def test_the_power_is_near_that_of_a_cosinor_with_a_known_variance():
    (row,) = plan(TIMES, 3, amplitude=0.3, noise=0.25).itertuples()
    noncentrality = 18 / 2 * (0.3 / 0.25) ** 2

    def power(level):
        return ncx2.sf(chi2.isf(level, 2), 2, noncentrality)

    # The level at which Benjamini-Hochberg calls, with a fifth of the rows rhythmic.
    level = brentq(lambda p: p - 0.05 * (0.8 * p + 0.2 * power(p)), 1e-6, 0.05)
    assert power(level) - 0.15 < row.power < power(level) + 0.04
    peak_se_h = 24 / (2 * np.pi) / np.sqrt(noncentrality)
    assert row.peak_error_h == pytest.approx(0.674 * peak_se_h, rel=0.15)


def test_a_pilot_gives_its_true_amplitudes_and_not_those_that_noise_inflates():
    pilot = time_course(np.repeat(TIMES, 2), 600, 1400, noise=0.8)
    planned = planning(TIMES, 4, pilot=pilot, scale="as-is").results
    stated = plan(TIMES, 4, amplitude=1, noise=0.8, rhythmic=0.3, features=2000)
    assert planned.calls[0] == pytest.approx(stated.calls[0], rel=0.15)


def test_the_command_plans_a_comparison_and_draws_it(tmp_path):
    design = ["--times", "0,4,8,12,16,20", "--replicates", "1,4", "--features", "2500"]
    table = table_of(run("plan", *design, "--compare", "--report", tmp_path / "plan.html"))
    assert list(table.samples) == [12, 48]
    assert table.power[0] + 0.3 < table.power[1]
    assert "data:image/svg+xml" in (tmp_path / "plan.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"times": "0,4,x"}, "a list of numbers"),
        ({"times": [0, 12, 24, 36]}, "less than half a day apart"),
        ({"replicates": [0, 2]}, "whole numbers"),
        ({"replicates": 5000}, "the limit is"),
        ({"noise": 0}, "positive"),
        ({"rhythmic": 2}, "a share"),
    ],
)
def test_bad_plans_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        plan(**{"times": TIMES} | keywords)


def test_half_of_a_real_study_foretells_the_whole(public_data):
    designs = planned_call_table("yang2016", 5, np.random.default_rng(0), RhythmDetector.load())
    whole = designs.iloc[-1]
    assert whole.planned_calls == pytest.approx(whole.calls, rel=0.25)
