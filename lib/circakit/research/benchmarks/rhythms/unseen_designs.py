"""Does our detector keep its lead on sampling designs and waveforms that it was never trained on?

The data are simulated: faint rhythms of each waveform below, sampled at each design's times.
"""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.synthetic import compare_aucs
from circakit.rhythms.biocycle.formulas import formula_signals
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array, z_scores

UNSEEN_DESIGNS: dict[str, Array] = {
    "45 h every 5": np.arange(0, 46, 5.0),
    "36 h every 1.5": np.arange(0, 37, 1.5),
    "70 h every 7, twice": np.arange(0, 71, 7.0).repeat(2),
    "17.5 h every 3.5, thrice": np.arange(0, 18, 3.5).repeat(3),
    "dense at dawn and dusk": np.array(
        [-2, -1, 0, 1, 2, 6, 10, 11, 12, 13, 14, 18, 22, 23, 24, 25.0]
    ),
    "three working days": (np.arange(8, 21, 3.0) + 24 * np.arange(3)[:, None]).ravel(),
}
# Each takes the phase, from 0 to 1, and ranges from -1 to 1.
UNSEEN_WAVEFORMS: dict[str, Callable[[Array], Array]] = {
    "sawtooth": lambda phase: 1 - 2 * phase,
    "pulse": lambda phase: np.where(phase < 0.25, 1.0, -1.0),
    "rectified": lambda phase: 2 * np.maximum(np.sin(2 * np.pi * phase), 0) - 1,
    "burst and decay": lambda phase: 2 * (phase / 0.15) * np.exp(1 - phase / 0.15) - 1,
    "arch": lambda phase: 2 * np.sin(np.pi * phase) - 1,
}
# The faint end of the synthetic sets' signal-to-noise ratios, where detectors differ.
FAINT_SNR_RANGE = (1.0, 3.0)


def unseen_design_table(
    design: str, detectors: Mapping[str, Detector], n_signals: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the AUCs on one design, with a row for each waveform and each kind of null.

    The nulls are the paper's aperiodic signals, or flat noise. Each AUC is over `n_signals`, half
    of them nulls. `lead` is our AUC less the best baseline's.
    """
    times = UNSEEN_DESIGNS[design]
    group_size = n_signals // 2
    groups = _draw_groups(times, group_size, rng)
    # At unit variance, so that no detector can tell the groups apart by their size.
    values = z_scores(np.vstack(list(groups.values())))
    scores = {}
    for method, detector in detectors.items():
        by_group = detector(values, times, CIRCADIAN).score.reshape(-1, group_size)
        scores[method] = dict(zip(groups, by_group, strict=True))

    truth = np.repeat([False, True], group_size)
    rows = []
    for nulls, waveform in product(("paper's", "flat"), UNSEEN_WAVEFORMS):
        case_scores = {
            method: np.append(scores[method][nulls], scores[method][waveform]) for method in scores
        }
        aucs = compare_aucs(truth, case_scores, [OURS], rng)
        best_baseline = str(aucs["best_baseline"])
        lead = float(aucs[OURS]) - float(aucs[best_baseline])
        rows.append({"design": design, "waveform": waveform, "nulls": nulls, "lead": lead} | aucs)
    return pd.DataFrame(rows)


def _draw_groups(times: Array, group_size: int, rng: np.random.Generator) -> dict[str, Array]:
    """Draw signals (signals, samples) of each waveform, and of each kind of null."""
    snr = rng.uniform(*FAINT_SNR_RANGE, (group_size, 1))
    periods = rng.uniform(*CIRCADIAN, (group_size, 1))
    phases = (times / periods + rng.random((group_size, 1))) % 1
    groups = {
        name: snr * waveform(phases) + rng.standard_normal(phases.shape)
        for name, waveform in UNSEEN_WAVEFORMS.items()
    }
    paper_signals = formula_signals(times, 2 * group_size, rng)  # Half of them are aperiodic.
    groups["paper's"] = paper_signals.values[~paper_signals.periodic]
    groups["flat"] = rng.standard_normal(phases.shape)
    return groups
