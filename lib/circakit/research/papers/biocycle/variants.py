"""How far Tables 1 and 3 to 5 move under readings that depart from the BIO_CYCLE paper's text.

They were sought to explain Table 5. Each is scored on the same random draws as the default, so that
a small set measures the change well. The MLPs are the run's own, and are not trained again.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.research.benchmarks.rhythms.synthetic import scores_by_subset
from circakit.research.papers.biocycle.baselines import paper_baselines
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.research.signals.sets import SIGNAL_SOURCES, design_times
from circakit.rhythms.biocycle.detector import estimate_amplitude
from circakit.rhythms.biocycle.formulas import BIOCYCLE_FORM, FormulaSet, formula_signals
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.replicates import replicate_means
from circakit.stats.seeds import random_stream

TABLES = {
    "auc": "biocycle_auc",
    "period_r2": "biocycle_period",
    "lag_r2": "biocycle_lag",
    "amplitude_r2": "biocycle_amplitude",
}


class Reading(NamedTuple):
    """One way to make BioCycle_Form, and to estimate the networks' amplitudes."""

    # ARSER's set, which the paper extends, raises the SNR by a larger wave and not by less noise.
    amplitude_times_snr: bool = False
    # The paper's text removes a linear trend before its equation 3, but the equation does not.
    detrend: bool = True
    formulas: FormulaSet = BIOCYCLE_FORM


# Given amplitudes times the SNR, these fit the baselines' cells of 24_4 and 48_4 best, of 36 tried.
REFITTED_FORM = replace(
    BIOCYCLE_FORM,
    periodic={
        **BIOCYCLE_FORM.periodic,
        "cosine_times_exponential": lambda x: np.cos(x.angle) * np.exp(0.25 * x.slope * x.hours),
    },
    outlier_sds=lambda noise_sd, rng: rng.uniform(-10, 10, len(noise_sd)) / noise_sd,
)
VARIANTS = {
    "amplitudes times the SNR": Reading(amplitude_times_snr=True),
    "amplitudes times the SNR, and no detrending": Reading(amplitude_times_snr=True, detrend=False),
    "amplitudes times the SNR, no detrending, and outliers and growth refitted": Reading(
        amplitude_times_snr=True, detrend=False, formulas=REFITTED_FORM
    ),
}


def variant_changes(
    design: str, networks: Mapping[str, Detector], count: int, seed: int
) -> pd.DataFrame:
    """Measure each variant's change to each number of one design, with its standard error.

    The columns are `CHANGE_COLUMNS`.
    """
    default = _measure(Reading(), design, networks, count, seed)
    rows = []
    for variant, reading in VARIANTS.items():
        scores = _measure(reading, design, networks, count, seed)
        for measure, table in TABLES.items():
            for method, change in (scores[measure] - default[measure]).items():
                if abs(change.mean()) >= 0.001:
                    number = (table, f"form_{design}", method)
                    rows.append((*number, variant, change.mean(), change.sem()))
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)


def _measure(
    reading: Reading, design: str, networks: Mapping[str, Detector], count: int, seed: int
) -> dict[str, pd.DataFrame]:
    """Compute each measure as (subsets, methods), on the same subsets for every reading."""
    times = np.repeat(design_times(design), SIGNAL_SOURCES["form"].replicates)
    rng = random_stream(seed, "variants", design)
    signals = formula_signals(times, count, rng, CIRCADIAN, reading.formulas)
    if reading.amplitude_times_snr:
        values, amplitude = signals.values * signals.snr[:, None], signals.amplitude * signals.snr
        signals = replace(signals, values=values, amplitude=amplitude)

    fits = paper_baselines(signals.values, times, CIRCADIAN)
    for name, network in networks.items():
        fit = network(signals.values, times, CIRCADIAN)
        if not reading.detrend:
            means, distinct = replicate_means(signals.values, times)
            fit = replace(fit, amplitude=estimate_amplitude(means, distinct, fit.period, fit.peak))
        fits[name] = fit
    return scores_by_subset(signals, fits, CIRCADIAN, random_stream(seed, "splits"))
