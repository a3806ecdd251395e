"""Variance components, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

from circakit.stats.reml import reml


def test_reml_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    groups = np.arange(60) // 5
    design = np.stack([np.ones(60), rng.normal(size=60)])
    values = design[1] + rng.normal(size=12)[groups] + rng.normal(0, 0.5, 60)
    kernels = np.stack([groups[:, None] == groups, np.eye(60)])
    fit = reml(values, design, kernels, start=np.ones(2))
    theirs = sm.MixedLM(values, design.T, groups).fit()
    assert fit.variances == pytest.approx([theirs.cov_re.item(), theirs.scale], rel=0.03)
    assert fit.coefficients == pytest.approx(theirs.fe_params, abs=0.002)
