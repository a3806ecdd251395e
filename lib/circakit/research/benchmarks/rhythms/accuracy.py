"""Our detector's AUC and estimation errors on the paper's test sets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.synthetic import auc_contrast, completed
from circakit.research.benchmarks.splits import contrast, score_splits
from circakit.research.signals.signals import Signals
from circakit.research.standard_errors import share_with_se
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference, circular_distance


def accuracy(
    signals: Signals, fits: Mapping[str, Fits], periods: PeriodRange, rng: np.random.Generator
) -> pd.DataFrame:
    """Peaks are compared as users see them: nearest the middle of the span, modulo 24 h."""
    scores = {method: fit.score for method, fit in fits.items()}
    rows: dict[str, Mapping[str, float | str]] = {
        "auc": auc_contrast(signals.periodic, scores, [OURS], rng)
    }
    known = ~np.isnan(signals.peak)
    if known.any():
        errors = {method: _errors(signals, fit, periods)[known] for method, fit in fits.items()}
        for place, name in enumerate(["period_error_h", "peak_error_h", "amplitude_error"]):
            answers = {method: own[:, place] for method, own in errors.items()}
            means = score_splits(lambda _, e: float(e.mean()), signals.peak[known], answers, rng)
            rows[name] = contrast(means, [OURS], higher_is_better=False)
        covered = _errors(signals, fits[OURS], periods)[:, 1] <= fits[OURS].peak_margin
        for name, own in (("cosines", covered[signals.kind == "cosine"]), ("all", covered[known])):
            rows[f"peak_coverage_{name}"] = share_with_se(OURS, own)
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="measure")


def _errors(signals: Signals, fit: Fits, periods: PeriodRange) -> Array:
    period, peak, amplitude = completed(fit, periods).T
    middle = (signals.times[0] + signals.times[-1]) / 2
    ours, true = (
        circular_difference(peak, middle, period),
        circular_difference(signals.peak, middle, signals.period),
    )
    return np.column_stack(
        [
            np.abs(period - signals.period),
            circular_distance(ours, true, periods.middle),
            np.abs(amplitude - signals.amplitude),
        ]
    )
