"""Simulated studies of control against treated, in which each feature's change is known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

# Each kind of feature, with its share of the table and the class that `compare` should give it.
FEATURE_KINDS = {
    "flat": (0.45, "arrhythmic"),
    "same": (0.15, "same"),
    "baseline": (0.15, "same"),  # Only its mesor moves.
    "gained": (0.06, "gained"),
    "lost": (0.06, "lost"),
    "shifted": (0.07, "changed"),
    "stronger": (0.06, "changed"),
}


class Scenario(NamedTuple):
    """The two conditions' times, and how the measurements depart from cosines in normal noise."""

    control: Array  # (samples,) In hours.
    treated: Array
    noise: str = "normal"  # Or "heavy", for Student's t with 3 df; or "counts", to add Poisson's.
    noise_ratio: float = 1  # The treated samples' SD over the controls'.
    gaps: float = 0  # The share of the values that are missing.
    harmonic: float = 0  # The amplitude at 12 h, as a share of that at 24 h.
    drift: float = 0  # The SD of each feature's slope in each condition, for an hour.


class SimulatedStudy(NamedTuple):
    """A simulated table and its sample sheet, with the answers."""

    table: pd.DataFrame
    sheet: pd.DataFrame
    truth: pd.DataFrame  # A row for each feature, with the columns named as `compare`'s are.


class _TrueRhythms(NamedTuple):
    """The truth about each feature in one condition. Each array is (features,)."""

    mesor: Array
    amplitude: Array
    peak: Array
    noise_sd: Array


def simulate_study(case: Scenario, features: int, rng: np.random.Generator) -> SimulatedStudy:
    """Simulate a table with this many features, each of one of the `FEATURE_KINDS`.

    On a log2 scale, amplitudes are 0.7 to 1.5, and the noise's SD is about 0.25. A peak moves by
    4 to 12 h, and an amplitude doubles. A mesor moves by up to 2, unless it is "flat" or "same".
    """
    shares = [share for share, _ in FEATURE_KINDS.values()]
    kinds = rng.choice(list(FEATURE_KINDS), features, p=shares)
    amplitude = rng.uniform(0.7, 1.5, features)
    peak = rng.uniform(0, DAY_H, features)
    shift = rng.uniform(4, 12, features) * rng.choice([-1, 1], features)
    shift[kinds != "shifted"] = 0
    mesor_change = rng.uniform(-2, 2, features)
    mesor_change[np.isin(kinds, ["flat", "same"])] = 0
    mesor = rng.uniform(7, 12, features)
    noise_sd = 0.25 * rng.lognormal(0, 0.3, features)

    before = np.where(np.isin(kinds, ["flat", "gained"]), 0, amplitude)
    after = np.where(np.isin(kinds, ["flat", "lost"]), 0, amplitude)
    after[kinds == "stronger"] *= 2
    control = _TrueRhythms(mesor, before, peak, noise_sd)
    treated = _TrueRhythms(mesor + mesor_change, after, peak + shift, noise_sd * case.noise_ratio)
    values = np.hstack(
        [_measure(control, case.control, case, rng), _measure(treated, case.treated, case, rng)]
    )

    sheet = _sample_sheet(case)
    ids = pd.Index([f"sim{row}_{kind}" for row, kind in enumerate(kinds, 1)], name="simulated_gene")
    truth = {
        "change": [FEATURE_KINDS[kind][1] for kind in kinds],
        "amplitude_change": after - before,
        "peak_shift_h": np.where((before > 0) & (after > 0), shift, np.nan),
        "mesor_change": mesor_change,
    }
    table = pd.DataFrame(values, index=ids, columns=list(sheet["sample"]))
    return SimulatedStudy(table, sheet, pd.DataFrame(truth))


def _measure(
    rhythms: _TrueRhythms, times: Array, case: Scenario, rng: np.random.Generator
) -> Array:
    """Draw one condition's values, (features, samples)."""
    mesor, amplitude, peak, noise_sd = (column[:, None] for column in rhythms)
    angle = 2 * np.pi * (times - peak) / DAY_H
    shape = np.cos(angle) + case.harmonic * np.cos(2 * angle)
    slope = rng.normal(0, case.drift, mesor.shape)
    noise = rng.standard_t(3 if case.noise == "heavy" else 1e6, shape.shape) * noise_sd
    values = mesor + amplitude * shape + slope * (times - times.mean()) + noise
    if case.noise == "counts":
        size_factors = rng.uniform(0.5, 2, len(times))
        values = rng.poisson(2 ** (values - 1) * size_factors).astype(float)
    return np.where(rng.random(values.shape) < case.gaps, np.nan, values)


def _sample_sheet(case: Scenario) -> pd.DataFrame:
    """List the controls and then the treated, with names such as control_ZT4_2."""
    conditions = ["control"] * len(case.control) + ["treated"] * len(case.treated)
    sheet = pd.DataFrame({"time_h": [*case.control, *case.treated], "condition": conditions})
    replicates = sheet.groupby(["time_h", "condition"]).cumcount() + 1
    names = [
        f"{condition}_ZT{time:g}_{replicate}"
        for condition, time, replicate in zip(conditions, sheet.time_h, replicates, strict=True)
    ]
    sheet.insert(0, "sample", names)
    return sheet
