import numpy as np
import pytest

from circakit.stats.mixtures import fit_mixture_weights


def test_the_shares_of_a_mixture_are_recovered():
    true_means = np.arange(10_000) % 5 == 0  # A fifth are 1, and the rest 0.
    draws = np.random.default_rng(0).normal(true_means, 0.5)
    log_likelihoods = -2 * (draws - np.array([[0], [1]])) ** 2
    shares = fit_mixture_weights(
        log_likelihoods, prior=np.full(2, 0.5), row_weights=np.ones(10_000)
    )
    assert shares == pytest.approx([0.8, 0.2], abs=0.02)
