import numpy as np

from circakit.stats.cosine import cosine_design
from circakit.stats.outliers import shrink_outliers

TIMES = np.array([0, 0, 3, 7, 7, 7, 12, 16, 21, 25, 30, 30.5])


def test_only_outliers_are_moved():
    values = np.random.default_rng(0).normal(size=(5000, 12))
    wave = cosine_design(TIMES, 24)
    assert 0.005 < (shrink_outliers(values, wave) != values).any(axis=1).mean() < 0.015
    values[:, 6] += 100
    assert np.isnan(shrink_outliers(values, wave)[:, 6]).all()
