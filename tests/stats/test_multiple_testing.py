import numpy as np
import pytest
from scipy.stats import beta

from circakit.stats.multiple_testing import posterior_probability


def test_the_posterior_follows_bayes_rule_on_a_known_mixture():
    rng = np.random.default_rng(0)
    p = np.append(rng.random(16_000), rng.beta(0.3, 8, 4000))
    rhythmic_density = 0.2 * beta.pdf(p, 0.3, 8)
    assert posterior_probability(p) == pytest.approx(
        rhythmic_density / (rhythmic_density + 0.8), abs=0.04
    )


def test_nulls_alone_get_a_low_posterior():
    assert posterior_probability(np.random.default_rng(0).random(20_000)).mean() < 0.02
