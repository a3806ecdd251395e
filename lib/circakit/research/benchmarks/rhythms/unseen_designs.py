"""AUC on sampling designs and waveforms that training never draws."""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.synthetic import auc_contrast
from circakit.research.signals.formulas import formula_signals
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array, z_scores

DESIGNS: dict[str, Array] = {
    "45 h every 5": np.arange(0, 46, 5.0),
    "36 h every 1.5": np.arange(0, 37, 1.5),
    "70 h every 7, twice": np.arange(0, 71, 7.0).repeat(2),
    "17.5 h every 3.5, thrice": np.arange(0, 18, 3.5).repeat(3),
    "dense at dawn and dusk": np.array(
        [-2, -1, 0, 1, 2, 6, 10, 11, 12, 13, 14, 18, 22, 23, 24, 25.0]
    ),
    "three working days": (np.arange(8, 21, 3.0) + 24 * np.arange(3)[:, None]).ravel(),
}
# Functions of the share of the cycle that has passed, with a half swing of 1.
WAVEFORMS: dict[str, Callable[[Array], Array]] = {
    "sawtooth": lambda u: 1 - 2 * u,
    "pulse": lambda u: np.where(u < 0.25, 1.0, -1.0),
    "rectified": lambda u: 2 * np.maximum(np.sin(2 * np.pi * u), 0) - 1,
    "burst and decay": lambda u: 2 * (u / 0.15) * np.exp(1 - u / 0.15) - 1,
    "arch": lambda u: 2 * np.sin(np.pi * u) - 1,
}
# The faint end of the synthetic sets, where detectors differ.
SNR_RANGE = (1.0, 3.0)


def unseen_table(
    design: str, detectors: Mapping[str, Detector], count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Each waveform against the paper's aperiodic signals, and against flat noise alone."""
    times, half = DESIGNS[design], count // 2
    snr = rng.uniform(*SNR_RANGE, (half, 1))
    cycle = (times / rng.uniform(*CIRCADIAN, (half, 1)) + rng.random((half, 1))) % 1
    groups = {
        name: snr * shape(cycle) + rng.standard_normal(cycle.shape)
        for name, shape in WAVEFORMS.items()
    }
    papers = formula_signals(times, 2 * half, rng)
    groups |= {"paper's": papers.values[~papers.periodic], "flat": rng.standard_normal(cycle.shape)}
    # At unit variance, so that no detector can tell the groups apart by their size.
    values = z_scores(np.vstack(list(groups.values())))
    scores = {
        name: dict(zip(groups, fit(values, times, CIRCADIAN).score.reshape(-1, half), strict=True))
        for name, fit in detectors.items()
    }
    truth, rows = np.arange(2 * half) >= half, []
    for nulls, waveform in product(("paper's", "flat"), WAVEFORMS):
        own = {name: np.append(score[nulls], score[waveform]) for name, score in scores.items()}
        row = auc_contrast(truth, own, [OURS], rng)
        lead = float(row[OURS]) - float(row[str(row["best_baseline"])])
        rows.append({"design": design, "waveform": waveform, "nulls": nulls, "lead": lead} | row)
    return pd.DataFrame(rows)
