"""The simulated series are what their labels and the paper's equations say."""

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared

from circakit.research.signals import gaussian, impostors
from circakit.research.signals.harsh_formulas import HARSH_FORM
from circakit.research.signals.sets import SIGNAL_SOURCES, design_times, signal_sampler
from circakit.rhythms.biocycle import formulas


@pytest.mark.parametrize("source", SIGNAL_SOURCES)
def test_the_seed_and_the_use_decide_a_balanced_set(source):
    first, same, reseeded, training = (
        signal_sampler(source, "48_4", seed, use)(400)
        for seed, use in [(1, "test"), (1, "test"), (2, "test"), (1, "training")]
    )
    assert np.array_equal(first.values, same.values)
    assert not np.isin(first.values, [reseeded.values, training.values]).any()
    assert first.periodic.sum() == 200


def test_every_formula_is_drawn_with_three_replicates():
    signals = signal_sampler("form", "24_U", 0, "test")(400)
    assert len(set(signals.kind[signals.periodic])) == 10
    assert set(signals.kind[~signals.periodic]) == {"flat", "linear", "white_noise", "ar1"}
    assert list(signals.times) == sorted([0, 5, 9, 14, 19, 24] * 3)


def test_a_design_shorter_than_a_cycle_has_no_drifting_nulls():
    assert "linear" not in signal_sampler("form", "20_4", 0, "test")(400).kind


@pytest.mark.parametrize("kind", ["cosine", "cosine2", "cosine_peaked", "square", "triangle"])
def test_a_shape_swings_from_one_at_its_peak_to_minus_one(kind):
    angle = np.linspace(-np.pi, np.pi, 101)
    inputs = formulas.FormulaInputs(angle, hours=angle, slope=0, snr=1, innovations=angle)
    shape = HARSH_FORM.periodic[kind](inputs)
    assert (shape[50], shape.max(), shape.min()) == pytest.approx((1, 1, -1))


@pytest.mark.parametrize("kind", ["square", "triangle"])
def test_the_authors_waves_are_the_sharp_ones_up_to_the_fifth_harmonic(kind):
    angle = (np.arange(4096) + 0.5) / 4096 * 2 * np.pi
    inputs = formulas.FormulaInputs(angle, hours=angle, slope=0, snr=1, innovations=angle)
    spectrum = np.fft.rfft(HARSH_FORM.periodic[kind](inputs))
    spectrum[6:] = 0
    smooth = formulas.BIOCYCLE_FORM.periodic[kind](inputs)
    assert smooth == pytest.approx(np.fft.irfft(spectrum), abs=1e-4)


def test_the_labels_describe_the_signals():
    times = design_times("48_1")
    signals = formulas.signals_of_kind("cosine", times, 2000, np.random.default_rng(0))
    angle = 2 * np.pi * (signals.times - signals.peak[:, None]) / signals.period[:, None]
    noise_sd = (signals.values - signals.amplitude[:, None] * np.cos(angle)).std(axis=1, ddof=1)
    assert np.mean(noise_sd * signals.snr / signals.amplitude) == pytest.approx(2**0.5, rel=0.02)


def test_ar1_is_stationary():
    series = impostors.ar1(np.random.default_rng(0).normal(size=(50_000, 4)))
    lags = np.abs(np.subtract.outer(range(4), range(4)))
    assert np.cov(series.T) == pytest.approx(0.5**lags / 0.75, abs=0.03)


def test_the_kernels_are_scikit_learns():
    hours = design_times("48_U")
    one = np.ones(1)
    periodic = ExpSineSquared(length_scale=2 * 0.7, periodicity=23) + 0.01 * DotProduct(0)
    assert gaussian.periodic_kernel(hours, 23 * one, 0.7 * one, 0.01 * one)[0] == pytest.approx(
        periodic(hours[:, None])
    )
    assert gaussian.aperiodic_kernel(hours, 3 * one)[0] == pytest.approx(RBF(3)(hours[:, None]))


def test_gaussian_draws_have_the_kernels_covariance(monkeypatch):
    monkeypatch.setattr(gaussian, "AMPLITUDE_RANGE", (1, 1))
    monkeypatch.setattr(gaussian, "OFFSET_RANGE", (0, 0))
    hours = design_times("24_4")
    rng = np.random.default_rng(0)
    signals = gaussian.gaussian_signals(hours, 60_000, rng)
    for periodic in (True, False):
        kernels, noise_sd, _ = gaussian.draw_prior(hours, 30_000, periodic, rng)
        expected = kernels.mean(axis=0) + np.mean(noise_sd**2) * np.eye(len(hours))
        assert np.cov(signals.values[signals.periodic == periodic].T) == pytest.approx(
            expected, abs=0.04
        )
