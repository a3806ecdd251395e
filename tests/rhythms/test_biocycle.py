"""BIO_CYCLE as users run it, and the steps that follow its networks."""

import logging
import subprocess
import sys

import numpy as np
import pytest

from circakit import InputError, detect, detection, errors
from circakit.errors import CircakitError
from circakit.remote.sources import cache_folder
from circakit.rhythms.biocycle.detector import (
    estimate_amplitude,
    estimate_peak,
    monte_carlo_p_values,
)
from circakit.stats.circular import circular_distance
from made_up import time_course

UNEVEN = np.array([30, 35, 39, 44, 49, 54, 60, 66, 73.5]).repeat([3, 3, 2, 3, 3, 3, 3, 3, 2])


def cosines(times, count, period):
    """Noisy cosines of amplitude 2 that peak at 54 h, and as many rows of noise."""
    table = time_course(times, 0, 2 * count, noise=0.5)
    table.iloc[:count] += 2 * np.cos(2 * np.pi * (times - 54) / period)
    return table


def test_it_finds_and_describes_rhythms_at_uneven_times(trainings):
    result = detection(cosines(UNEVEN, 500, period=22), method="biocycle")
    rhythmic, flat = result.results[:500], result.results[500:]
    assert (rhythmic.q_value < 0.05).mean() > 0.95
    assert (rhythmic.score > 0).mean() > 0.95 > 0.2 > (flat.score > 0).mean()
    assert rhythmic.probability.median() > 0.9 > 0.2 > flat.probability.median()
    assert rhythmic.period_h.median() == pytest.approx(22, abs=0.7)
    assert np.median(circular_distance(rhythmic.peak_h, 6)) < 0.5
    assert rhythmic.amplitude.median() == pytest.approx(2, rel=0.1)
    assert "BIO_CYCLE (Agostinelli" in result.summary()


def test_gaps_do_not_inflate_the_false_positives(trainings):
    noise = time_course(np.arange(0, 48, 2.0), 0, 4000)
    with_gaps = noise.mask(np.random.default_rng(1).random(noise.shape) < 0.4)
    for table in (noise, with_gaps):
        assert 0.02 < (detect(table, method="biocycle").p_value < 0.05).mean() < 0.07


def test_networks_are_trained_once_for_each_design_and_range(trainings, tmp_path):
    table = cosines(UNEVEN, 5, period=24)
    first = detect(table, method="biocycle")
    detect(cosines(UNEVEN - 29.9, 5, period=24), method="biocycle")
    assert trainings == [(np.unique(UNEVEN) - 30).tolist()]

    table.to_csv(tmp_path / "t.csv")
    without_tensorflow = (
        "import sys, circakit; sys.modules['tensorflow'] = None; "
        "print(circakit.detect(sys.argv[1], method='biocycle').score[0])"
    )
    score = subprocess.check_output([sys.executable, "-c", without_tensorflow, tmp_path / "t.csv"])
    assert float(score) == pytest.approx(first.score[0], rel=1e-4)

    (stored,) = cache_folder().glob("biocycle/*")
    stored.write_bytes(stored.read_bytes()[:1000])
    assert detect(table, method="biocycle").equals(first)
    assert set(detect(table, method="biocycle", period=(12, 12)).period_h) == {12}
    assert len(trainings) == 3


def test_a_cache_that_cannot_be_written_costs_only_a_warning(trainings, caplog):
    cache_folder().write_text("a file in the folder's place")
    with caplog.at_level(logging.WARNING):
        assert detect(cosines(UNEVEN, 5, period=24), method="biocycle").p_value[0] < 0.05
    assert "could not be cached" in caplog.text


def test_without_tensorflow_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(CircakitError, match=r"circakit\[train\]"):
        detect(cosines(UNEVEN, 5, period=24), method="biocycle")


def test_too_many_samples_are_refused_before_any_training(trainings):
    with pytest.raises(InputError, match="limit of 500"):
        detect(time_course(np.arange(0, 24, 4.0).repeat(90), 2, 2), method="biocycle")
    assert trainings == []


def test_the_default_method_has_a_name_of_its_own():
    table = cosines(UNEVEN, 20, period=24)
    assert detect(table, method="circakit").equals(detect(table))


def test_a_p_value_is_the_upper_tail_and_never_zero():
    assert list(monte_carlo_p_values(np.array([0, 2, 9]), np.array([3, 1, 2]))) == [1, 0.75, 0.25]


def test_peak_and_amplitude_of_a_clean_cosine():
    times = np.arange(0, 220, 0.5)
    period = np.array([22.0])
    series = 50 + 3 * np.cos(2 * np.pi * (times[None] - 5) / 22)
    peak = estimate_peak(series, times, period)
    assert peak == pytest.approx(5)
    assert estimate_amplitude(series, times, period, peak) == pytest.approx(3)


def test_a_linear_trend_does_not_count_as_amplitude(trainings):
    times = np.arange(0, 48, 2.0)
    table = cosines(times, 100, period=24)[:100] + 0.2 * times
    assert detect(table, method="biocycle").amplitude.median() == pytest.approx(2, rel=0.15)
