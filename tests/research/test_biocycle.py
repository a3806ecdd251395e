"""The steps of BIO_CYCLE that follow its network."""

import numpy as np
import pytest

from circakit.rhythms.biocycle.detector import (
    estimate_amplitude,
    estimate_peak,
    monte_carlo_p_values,
)


def test_a_p_value_is_the_upper_tail_and_never_zero():
    assert list(monte_carlo_p_values(np.array([0, 2, 9]), np.array([3, 1, 2]))) == [1, 0.75, 0.25]


def test_peak_and_amplitude_of_a_clean_cosine():
    times = np.arange(0, 220, 0.5)
    period = np.array([22.0])
    series = 50 + 3 * np.cos(2 * np.pi * (times[None] - 5) / 22)
    peak = estimate_peak(series, times, period)
    assert peak == pytest.approx(5)
    assert estimate_amplitude(series + 0.1 * times, times, period, peak) == pytest.approx(
        3, rel=0.01
    )
