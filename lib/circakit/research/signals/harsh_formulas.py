"""The formula signals that our own detector trains on: BioCycle_Form's kinds, made harsher.

Waves have sharp corners, outliers are larger, amplitudes grow and fade faster, and the nulls are
shared by replicates, one of them with a real autocorrelation.
"""

from functools import partial

import numpy as np

from circakit.research.signals.impostors import ar1
from circakit.rhythms.biocycle.formulas import BIOCYCLE_FORM, FormulaSet, formula_signals

HARSH_FORM = FormulaSet(
    periodic={
        **BIOCYCLE_FORM.periodic,
        "cosine2": lambda x: (np.cos(x.angle) + np.cos(3 * x.angle) / 2) / 1.5,
        "square": lambda x: np.sign(np.cos(x.angle)),
        "triangle": lambda x: 1 - 2 * np.arccos(np.cos(x.angle)) / np.pi,
        "cosine_plus_exponential": lambda x: np.cos(x.angle) + np.exp(x.slope * x.hours),
        "cosine_times_exponential": lambda x: np.cos(x.angle) * np.exp(x.slope * x.hours),
    },
    aperiodic={
        **BIOCYCLE_FORM.aperiodic,
        "white_noise": lambda x: x.innovations,
        "ar1": lambda x: ar1(x.innovations),
    },
    steepest_per_h=0.05,
    noise_sd=1,
    outlier_sds=lambda noise_sd, rng: 20 * rng.choice([-1, 1], len(noise_sd)),
    extra_noise_sd={},
)

harsh_formula_signals = partial(formula_signals, formulas=HARSH_FORM)
