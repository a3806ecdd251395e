"""Simulated studies of control against treated, in which each feature's change is known."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H

# Each kind's share of the features, and its class.
KINDS = {
    "flat": (0.45, "arrhythmic"),
    "same": (0.15, "same"),
    "baseline": (0.15, "same"),
    "gained": (0.06, "gained"),
    "lost": (0.06, "lost"),
    "shifted": (0.07, "changed"),
    "stronger": (0.06, "changed"),
}


class Scenario(NamedTuple):
    """The two conditions' times, and how the measurements depart from cosines in normal noise."""

    control: Array
    treated: Array
    noise: str = "normal"
    noise_ratio: float = 1
    gaps: float = 0
    harmonic: float = 0
    drift: float = 0


class SimulatedStudy(NamedTuple):
    table: pd.DataFrame
    sheet: pd.DataFrame
    truth: pd.DataFrame


def simulated_study(case: Scenario, features: int, rng: np.random.Generator) -> SimulatedStudy:
    """On a log2 scale, amplitudes are 0.7 to 1.5, and the noise's SD is about 0.25.

    A peak moves by 4 to 12 h, an amplitude doubles, and a baseline moves by up to 2.
    """
    kind = rng.choice(list(KINDS), features, p=[share for share, _ in KINDS.values()])
    amplitude, peak = rng.uniform(0.7, 1.5, features), rng.uniform(0, DAY_H, features)
    shift = (kind == "shifted") * rng.uniform(4, 12, features) * rng.choice([-1, 1], features)
    lift = (kind != "same") * (kind != "flat") * rng.uniform(-2, 2, features)
    before = amplitude * ~np.isin(kind, ["flat", "gained"])
    after = amplitude * ~np.isin(kind, ["flat", "lost"]) * (1 + (kind == "stronger"))
    level, sd = rng.uniform(7, 12, features), 0.25 * rng.lognormal(0, 0.3, features)
    halves = [
        _measure(case, case.control, level, before, peak, sd, rng),
        _measure(case, case.treated, level + lift, after, peak + shift, sd * case.noise_ratio, rng),
    ]
    conditions = ["control"] * len(case.control) + ["treated"] * len(case.treated)
    sheet = pd.DataFrame({"time_h": [*case.control, *case.treated], "condition": conditions})
    replicate = sheet.groupby(["time_h", "condition"]).cumcount() + 1
    names = list(map("{}_ZT{:g}_{}".format, conditions, sheet.time_h, replicate))
    sheet.insert(0, "sample", names)
    ids = pd.Index([f"sim{row}_{each}" for row, each in enumerate(kind, 1)], name="simulated_gene")
    truth = {
        "change": [KINDS[each][1] for each in kind],
        "amplitude_change": after - before,
        "peak_shift_h": np.where(before * after > 0, shift, np.nan),
        "mesor_change": lift,
    }
    return SimulatedStudy(pd.DataFrame(np.hstack(halves), ids, names), sheet, pd.DataFrame(truth))


def _measure(
    case: Scenario, times: Array, level: Array, amplitude: Array, peak: Array, sd: Array,
    rng: np.random.Generator,
) -> Array:  # fmt: skip
    angle = 2 * np.pi * (times - peak[:, None]) / DAY_H
    shape = np.cos(angle) + case.harmonic * np.cos(2 * angle)
    slope = rng.normal(0, case.drift, (len(level), 1))
    noise = rng.standard_t(3 if case.noise == "heavy" else 1e6, shape.shape) * sd[:, None]
    values = level[:, None] + amplitude[:, None] * shape + slope * (times - times.mean()) + noise
    if case.noise == "counts":
        values = rng.poisson(2 ** (values - 1) * rng.uniform(0.5, 2, len(times))).astype(float)
    return np.where(rng.random(values.shape) < case.gaps, np.nan, values)
