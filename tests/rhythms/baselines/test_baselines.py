"""The baselines, against MetaCycle's results in R and against other references."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lombscargle

from circakit.research.signals.impostors import ar1
from circakit.rhythms.baselines.jonckheere import jonckheere_p_values
from circakit.rhythms.baselines.likelihood import maximum_likelihood
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.circular import circular_distance

STORED = Path(__file__).with_name("metacycle")
EVEN_DESIGNS = [
    "24h_4h_x3",
    "24h_4h_x3_missing_ties",
    "48h_2h_x1",
    "48h_3h_x1_real_missing",
    "48h_4h_x1",
]


def fits_and_r_results(shared, design, method, file, **options):
    """Run a baseline on one design, and return its fits, R's results in `file`, and the times."""
    folder = shared / "oracle" / design
    values = pd.read_csv(folder / "input.tsv", sep="\t", index_col=0)
    times = pd.read_csv(folder / "samples.tsv", sep="\t").time_h.to_numpy(float)
    varies = (values.std(axis=1) > 0).to_numpy()
    fits = BASELINES[method](values.to_numpy()[varies], times, CIRCADIAN, **options)
    return fits, pd.read_csv(folder / f"{file}.tsv", sep="\t")[varies], times


def assert_close(ours, from_r):
    """Compare with R, which gives 0 where we give NaN."""
    np.testing.assert_allclose(np.nan_to_num(ours), from_r, rtol=1e-6, atol=1e-14)


@pytest.mark.parametrize(
    ("design", "file"),
    [*((name, "jtk") for name in EVEN_DESIGNS), ("uneven_24h_x3", "jtk_padded_to_1h_grid")],
)
def test_jtk_equals_r(shared, design, file):
    fits, r, times = fits_and_r_results(shared, design, "jtk", file)
    assert_close(fits.p_value, r["ADJ.P"])
    assert_close(fits.period, r.PER)
    assert_close(fits.peak - times[0], r.LAG)
    assert_close(fits.amplitude, r.AMP)


@pytest.mark.parametrize("design", [*EVEN_DESIGNS, "uneven_24h_x3"])
def test_lomb_scargle_equals_r(shared, design):
    fits, r, _ = fits_and_r_results(shared, design, "ls", "ls")
    assert_close(fits.p_value, r.p)
    assert_close(fits.period, r.Period)


@pytest.mark.parametrize(
    ("design", "file"),
    [("48h_2h_x1", "ars"), ("48h_4h_x1", "ars_nomle"), ("24h_4h_x3", "ars_on_means_nomle")],
)
def test_arser_without_its_likelihood_step_equals_r(shared, design, file):
    fits, r, _ = fits_and_r_results(shared, design, "arser", file, likelihood=False)
    assert_close(fits.p_value, r.pvalue)


@pytest.mark.parametrize(("design", "file"), [("48h_4h_x1", "ars"), ("24h_4h_x3", "ars_on_means")])
def test_arser_with_its_likelihood_step_is_close_to_r(shared, design, file):
    fits, r, _ = fits_and_r_results(shared, design, "arser", file)
    assert np.isclose(fits.p_value, r.pvalue, rtol=1e-6).mean() > 0.85
    assert np.isclose(fits.p_value, r.pvalue, rtol=0.1).mean() > 0.95


@pytest.mark.parametrize(
    "design", ["48h_2h_x1", "48h_4h_x1", "24h_4h_x3", "48h_3h_x1_real_missing"]
)
def test_meta2d_phase_and_amplitude_are_close_to_r(shared, design):
    fits, r, _ = fits_and_r_results(shared, design, "meta2d", "meta2d")
    clear = r.meta2d_pvalue < 0.05
    assert circular_distance(fits.peak, r.meta2d_phase, fits.period)[clear].median() < 0.6
    assert (fits.amplitude / r.meta2d_AMP - 1)[clear].abs().median() < 0.03


@pytest.mark.parametrize("case", ["every_2h", "every_4h", "replicates_gaps_ties"])
def test_stored_r_results_on_made_up_tables(case):
    """The tables and R's results are written by benchmarks/agreement.py."""
    header, *_ = (STORED / f"{case}.input.tsv").read_text().splitlines()
    times = np.array(header.split("\t")[1:], dtype=float)
    values = pd.read_csv(STORED / f"{case}.input.tsv", sep="\t", index_col=0)
    r = pd.read_csv(STORED / f"{case}.r.tsv", sep="\t", index_col=0)
    fits = {name: fit(values.to_numpy(), times, CIRCADIAN) for name, fit in BASELINES.items()}
    assert_close(fits["jtk"].p_value, r.JTK_pvalue)
    assert_close(fits["jtk"].period, r.JTK_period)
    assert_close(fits["jtk"].peak % fits["jtk"].period, r.JTK_adjphase.fillna(0))
    assert_close(fits["jtk"].amplitude, r.JTK_amplitude)
    assert_close(fits["ls"].p_value, r.LS_pvalue)
    least_share_equal = (
        0.8 if case == "every_4h" else 1
    )  # Only that one takes ARSER's likelihood step.
    assert (
        np.isclose(fits["meta2d"].p_value, r.meta2d_pvalue, rtol=1e-6).mean() >= least_share_equal
    )
    if "ARS_pvalue" in r:
        assert (
            np.isclose(fits["arser"].p_value, r.ARS_pvalue, rtol=1e-6).mean() >= least_share_equal
        )


def test_maximum_likelihood_equals_statsmodels():
    series = ar1(np.random.default_rng(0).normal(size=(1, 23)))
    theirs = sm.tsa.ARIMA(series[0], order=(3, 0, 0)).fit().arparams
    assert maximum_likelihood(series, 3)[0] == pytest.approx(theirs, abs=0.005)


@pytest.mark.parametrize("design", EVEN_DESIGNS[:4])
def test_meta2d_equals_r(shared, design):
    fits, r, _ = fits_and_r_results(shared, design, "meta2d", "meta2d")
    assert_close(fits.p_value, r.meta2d_pvalue)
    assert_close(fits.period, r.meta2d_period)


def test_the_jonckheere_null_counts_orderings():
    groups = np.array([0, 1, 1, 2, 2, 2])
    time_signs = np.sign(groups[:, None] - groups)
    orders = np.array(list(permutations(range(6))))
    value_signs = np.sign(orders[:, :, None] - orders[:, None, :])
    absolute_s = np.abs((value_signs * time_signs).sum(axis=(1, 2)) / 2)
    possible_s = np.unique(absolute_s)
    expected = [(absolute_s >= s).mean() for s in possible_s]
    assert jonckheere_p_values(possible_s, (1, 2, 3)) == pytest.approx(expected)


def test_cosinor_and_lomb_scargle_equal_their_references_despite_a_gap():
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 48, 15))
    series = rng.normal(size=15)
    values = np.array([series, series])
    values[0, 3] = np.nan
    t, y = np.delete(times, 3), np.delete(series, 3)
    design = np.column_stack([np.ones(len(t)), np.cos(t * np.pi / 12), np.sin(t * np.pi / 12)])
    ols = sm.OLS(y, design).fit()
    cosinor = BASELINES["cosinor"](values, times, CIRCADIAN)
    assert cosinor.p_value[0] == pytest.approx(ols.f_pvalue)
    assert cosinor.amplitude[0] == pytest.approx(np.hypot(*ols.params[1:]))
    grid = np.linspace(1 / 28, 1 / 20, 60)
    best = grid[lombscargle(t, y - y.mean(), 2 * np.pi * grid).argmax()]
    assert BASELINES["ls"](values, times, CIRCADIAN).period[0] == pytest.approx(1 / best)
