"""qPCR as it is done: thresholds known by their headers, and set against reference genes."""

import numpy as np
import pandas as pd
import pytest

import circakit
from circakit import InputError, read_study
from circakit.preprocess.scaling import scale_study

TIMES = np.arange(0, 24, 4).repeat(3)
NAMES = [f"ZT{time}_{n % 3 + 1}" for n, time in enumerate(TIMES)]


def wave(peak):
    return np.cos(2 * np.pi * (TIMES - peak) / 24)


# The amount of cDNA has a wave of its own, which cancels Bmal1's and gives Flat one.
LEVELS = pd.DataFrame(
    [-18 + 0 * TIMES, -20 + 0 * TIMES, -25 + wave(14), -24 + wave(22), -27 + 0 * TIMES],
    pd.Index(["Actb", "Gapdh", "Per2", "Bmal1", "Flat"], name="gene"),
    NAMES,
)
CYCLES = -LEVELS + wave(22) + np.random.default_rng(0).normal(0, 0.1, LEVELS.shape)
LAYOUTS = {
    "long": CYCLES.reset_index().melt("gene", var_name="sample", value_name="Cq"),
    "rows": CYCLES.T.add_suffix(" Ct"),
    "columns": CYCLES.add_suffix("_Cq"),
    "corner": CYCLES.rename_axis("Ct"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reference_genes_are_asked_for_and_bring_back_the_rhythms(layout):
    with pytest.raises(InputError, match=r'normalise_to="Actb".*normalise=False'):
        circakit.detect(LAYOUTS[layout])
    raw = circakit.detect(LAYOUTS[layout], normalise=False)
    assert list(raw.q_value[3:] < 0.05) == [False, True]
    results = circakit.detect(LAYOUTS[layout], normalise_to=["actb", "Gapdh"])
    assert list(results.status) == ["reference"] * 2 + ["ok"] * 3
    assert list(results.q_value[2:] < 0.05) == [True, True, False]
    assert list(results.peak_h[2:4]) == pytest.approx([14, 22], abs=1)


@pytest.mark.parametrize(
    ("suffix", "scale"),
    [(" delta Ct", "ct"), ("_ddCT", "ct"), (" ΔCq", "ct"), (" 2^-ddCt", "auto"), (" -dCt", "auto")],
)
def test_differences_of_thresholds_are_known_by_their_headers(suffix, scale):
    assert read_study((CYCLES - CYCLES.loc["Actb"]).T.add_suffix(suffix)).scale == scale


def test_a_reference_that_was_subtracted_already_is_not_asked_about():
    assert len(circakit.detect(CYCLES - CYCLES.loc["Actb"], scale="ct")) == len(CYCLES)


@pytest.mark.parametrize(
    ("scale", "table"), [("ct", CYCLES), ("as-is", -CYCLES), ("log2", 2**-CYCLES)]
)
def test_the_values_are_minus_delta_ct_on_any_scale(scale, table):
    scaled = scale_study(read_study(table), 24, scale, normalise_to=["Actb", "Gapdh"])
    np.testing.assert_allclose(scaled.values[2:], CYCLES[:2].mean() - CYCLES[2:])


def test_counts_are_divided_by_their_spike_ins():
    depth = np.resize([1, 2, 4], len(TIMES))
    counts = pd.DataFrame(np.outer([100, 30], depth), ["ERCC-1", "g"], NAMES)
    scaled = scale_study(read_study(counts), 24, "counts", normalise_to=["ERCC-1"])
    np.testing.assert_allclose(scaled.size_factors, depth / 2)
    np.testing.assert_allclose(scaled.values[1], np.log2(61))


def test_a_gap_in_one_reference_does_not_shift_its_sample():
    table = -LEVELS.astype(float)
    table.iloc[0, 0] = table.iloc[:2, 1] = np.nan
    values = scale_study(read_study(table), 24, "ct", normalise_to=["Actb", "Gapdh"]).values
    np.testing.assert_allclose(values[4, :3], [-8, np.nan, -8])


def test_the_baselines_and_compare_obey_it_too():
    results = circakit.detect(CYCLES, scale="ct", method="cosinor", normalise_to="Actb")
    assert list(results.q_value[2:] < 0.01) == [True, True, False]
    noise = np.random.default_rng(1).normal(0, 0.1, CYCLES.shape)
    tables = {"WT": CYCLES, "more cDNA": 2 - LEVELS + noise}
    changes = circakit.compare(tables, scale="ct", normalise_to="Actb")
    assert changes.status[0] != "ok"
    assert list(changes.mesor_change[1:]) == pytest.approx([0] * 4, abs=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"normalise_to": "Tbp"}, "no 'Tbp' among"),
        ({"normalise_to": list(CYCLES.index)}, "leaves none"),
        ({"normalise_to": "Actb", "normalise": True}, "Give one"),
    ],
)
def test_references_that_cannot_be_used_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        circakit.detect(CYCLES, scale="ct", **options)


def test_controls_named_ct_are_no_thresholds():
    assert read_study((LEVELS + 32).add_prefix("Ct_")).scale == "auto"
