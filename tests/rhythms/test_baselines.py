from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lombscargle

from circakit.rhythms.baselines.jonckheere import two_sided_p
from circakit.rhythms.baselines.registry import BASELINES
from circakit.rhythms.fits import CIRCADIAN

EVEN = ["24h_4h_x3", "24h_4h_x3_missing_ties", "48h_2h_x1", "48h_3h_x1_real_missing", "48h_4h_x1"]


def ours_and_rs(shared, design, method, file):
    folder = shared / "oracle" / design
    values = pd.read_csv(folder / "input.tsv", sep="\t", index_col=0)
    times = pd.read_csv(folder / "samples.tsv", sep="\t").time_h.to_numpy(float)
    varies = (values.std(axis=1) > 0).to_numpy()
    fits = BASELINES[method](values.to_numpy()[varies], times, CIRCADIAN)
    return fits, pd.read_csv(folder / f"{file}.tsv", sep="\t")[varies], times


def assert_close(ours, rs):
    np.testing.assert_allclose(np.nan_to_num(ours), rs, rtol=1e-6, atol=1e-14)


@pytest.mark.parametrize(
    ("design", "file"), [*((d, "jtk") for d in EVEN), ("uneven_24h_x3", "jtk_padded_to_1h_grid")]
)
def test_jtk_equals_r(shared, design, file):
    fits, r, times = ours_and_rs(shared, design, "jtk", file)
    assert_close(fits.p_value, r["ADJ.P"])
    assert_close(fits.period, r.PER)
    assert_close(fits.peak - times[0], r.LAG)
    assert_close(fits.amplitude, r.AMP)


@pytest.mark.parametrize("design", [*EVEN, "uneven_24h_x3"])
def test_lomb_scargle_equals_r(shared, design):
    fits, r, _ = ours_and_rs(shared, design, "ls", "ls")
    assert_close(fits.p_value, r.p)
    assert_close(fits.period, r.Period)


@pytest.mark.parametrize(
    ("design", "file"),
    [("48h_2h_x1", "ars"), ("48h_4h_x1", "ars_nomle"), ("24h_4h_x3", "ars_on_means_nomle")],
)
def test_arser_equals_r(shared, design, file):
    fits, r, _ = ours_and_rs(shared, design, "arser", file)
    assert_close(fits.p_value, r.pvalue)


@pytest.mark.parametrize("design", EVEN[:4])
def test_meta2d_equals_r(shared, design):
    fits, r, _ = ours_and_rs(shared, design, "meta2d", "meta2d")
    assert_close(fits.p_value, r.meta2d_pvalue)
    assert_close(fits.period, r.meta2d_period)


def test_the_jonckheere_null_counts_orderings():
    groups = np.array([0, 1, 1, 2, 2, 2])
    expected = np.sign(groups[:, None] - groups)
    orders = np.array(list(permutations(range(6))))
    s = (np.sign(orders[:, :, None] - orders[:, None, :]) * expected).sum(axis=(1, 2)) / 2
    sizes = np.unique(np.abs(s))
    assert two_sided_p(sizes, (1, 2, 3)) == pytest.approx([(np.abs(s) >= x).mean() for x in sizes])


def test_cosinor_and_lomb_scargle_equal_their_references_despite_a_gap():
    rng = np.random.default_rng(0)
    times, series = np.sort(rng.uniform(0, 48, 15)), rng.normal(size=15)
    values = np.array([series, series])
    values[0, 3] = np.nan
    t, y = np.delete(times, 3), np.delete(series, 3)
    ols = sm.OLS(y, np.column_stack([t**0, np.cos(t * np.pi / 12), np.sin(t * np.pi / 12)])).fit()
    cosinor = BASELINES["cosinor"](values, times, CIRCADIAN)
    assert cosinor.p_value[0] == pytest.approx(ols.f_pvalue)
    assert cosinor.amplitude[0] == pytest.approx(np.hypot(*ols.params[1:]))
    grid = np.linspace(1 / 28, 1 / 20, 60)
    best = grid[lombscargle(t, y - y.mean(), 2 * np.pi * grid).argmax()]
    assert BASELINES["ls"](values, times, CIRCADIAN).period[0] == pytest.approx(1 / best)
