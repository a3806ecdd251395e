import numpy as np
import pytest
from scipy.stats import beta

from circakit.research.papers.biocycle.detector import (
    estimate_amplitude,
    estimate_peak,
    monte_carlo_p_values,
)
from circakit.stats.multiple_testing import posterior_probability


def test_a_p_value_is_the_upper_tail_and_never_zero():
    assert list(monte_carlo_p_values(np.array([0, 2, 9]), np.array([3, 1, 2]))) == [1, 0.75, 0.25]


def test_the_posterior_follows_bayes_rule_on_a_known_mixture():
    rng = np.random.default_rng(0)
    p = np.append(rng.random(16_000), rng.beta(0.3, 8, 4000))
    rhythmic_density = 0.2 * beta.pdf(p, 0.3, 8)
    assert posterior_probability(p) == pytest.approx(
        rhythmic_density / (rhythmic_density + 0.8), abs=0.04
    )


def test_nulls_alone_get_a_low_posterior():
    assert posterior_probability(np.random.default_rng(0).random(20_000)).mean() < 0.02


def test_peak_and_amplitude_of_a_clean_cosine():
    times = np.arange(0, 220, 0.5)
    period = np.array([22.0])
    series = 50 + 3 * np.cos(2 * np.pi * (times[None] - 5) / 22)
    peak = estimate_peak(series, times, period)
    assert peak == pytest.approx(5)
    assert estimate_amplitude(series + 0.1 * times, times, period, peak) == pytest.approx(
        3, rel=0.01
    )
