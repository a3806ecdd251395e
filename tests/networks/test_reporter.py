"""The simulated luciferase reporter, against closed forms, and its options."""

import numpy as np
import pytest

from circakit import InputError, simulate
from circakit.networks.learned.trends import remove_bleaching
from circakit.networks.reporter import USUAL_MRNA, Luciferase, luminescence


def light(mrna, steps, **settings):
    """Record `mrna`, which has a step every minute, with a frame every so many `steps`."""
    rng = np.random.default_rng(0)
    return luminescence(mrna, 1, steps, Luciferase(**settings), np.ones((1, 1)), rng)


@pytest.mark.parametrize("exposure", [1, 0.25])
def test_a_wave_lags_and_shrinks_as_the_closed_form_says(exposure):
    omega = 2 * np.pi / 24
    decay = np.log(2) / 2
    mrna = USUAL_MRNA * (1 + 0.5 * np.cos(omega * np.arange(96 * 60 + 1) / 60))[:, None]
    seen = light(mrna, 120, half_life_h=2, molecules=1e12, photons=1e12, exposure=exposure)
    opens = np.arange(0, 96, 2)
    width = 2 * exposure
    summed = np.exp(1j * omega * opens) * (np.exp(1j * omega * width) - 1) / (1j * omega * width)
    expected = 1 + 0.5 * (summed * decay / (decay + 1j * omega)).real
    assert seen[12:, 0] / 1e12 == pytest.approx(expected[12:], abs=0.002)


def test_molecules_and_photons_each_have_poisson_noise():
    steady = np.full((601, 4000), USUAL_MRNA)
    enzyme = light(steady, 60, molecules=400, photons=1e12, exposure=0.01) / 1e12 * 400
    assert (enzyme.mean(), enzyme.var()) == pytest.approx((400, 400), rel=0.04)
    assert np.corrcoef(enzyme[:-1].ravel(), enzyme[1:].ravel())[0, 1] == pytest.approx(
        0.5, abs=0.03
    )
    photons = light(steady[:121], 10, molecules=1e12, photons=900)
    assert (photons.mean(), photons.var()) == pytest.approx((900, 900), rel=0.03)


def test_the_default_output_is_that_of_version_0_1_0():
    traces = simulate("chain3", 96, interval=5, seed=1)
    assert traces.iloc[:, 1:].sum().tolist() == [153304, 153315, 153063]


def test_bleaching_halves_the_light_and_can_be_undone():
    options = {"interval": 30, "reporter": "luciferase", "photons": 1e10}
    steady = simulate("chain3", 240, **options)
    fading = simulate("chain3", 240, bleaching=48, **options)
    assert steady.time_h.equals(simulate("chain3", 240, interval=30).time_h)
    assert list(fading.m1 / steady.m1) == pytest.approx(list(0.5 ** (steady.time_h / 48)), rel=1e-3)
    from_steady = remove_bleaching(steady.to_numpy()[:, 1:], 30)
    from_fading = remove_bleaching(fading.to_numpy()[:, 1:], 30)
    assert np.corrcoef(from_steady[:, 0], from_fading[:, 0])[0, 1] > 0.99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reporter": "gfp"}, "Choose from: mrna, luciferase"),
        ({"reporter": "mrna", "half_life": 2}, 'needs reporter="luciferase"'),
        ({"exposure": 31}, "to 30 minutes"),
        ({"half_life": 0}, "from 0.1 to 100 hours"),
        ({"photons": np.nan}, "photons"),
        ({"bleaching": "fast"}, "must be a number"),
        ({"hours": 2e6}, "limit of 100,000,000 recorded values"),
    ],
)
def test_a_reporter_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        simulate("chain3", **{"hours": 24, "interval": 30, "reporter": "luciferase"} | options)
