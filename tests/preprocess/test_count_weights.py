import numpy as np
import pytest
from scipy.stats import nbinom

from circakit.preprocess.count_weights import log_count_bias_and_weights


def test_the_effects_of_depth_are_those_of_the_negative_binomial():
    rng = np.random.default_rng(0)
    size_factors = np.array([0.3, 0.5, 1, 1, 2, 3.0]).repeat(4)
    for mean in (1.5**5, 1.5**11):
        counts = nbinom(10, 10 / (10 + mean * size_factors)).rvs((20_000, 24), random_state=rng)
        values = np.log2(counts / size_factors + 1)
        bias, weights = log_count_bias_and_weights(values, size_factors)
        true_bias = values.mean(axis=0) - values.mean()
        assert np.median(bias, axis=0) == pytest.approx(true_bias, abs=0.02)
        precision = 1 / values.var(axis=0)
        assert np.median(weights, axis=0) == pytest.approx(precision / precision.mean(), rel=0.1)
