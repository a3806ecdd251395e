"""How often each detector calls noise rhythmic, and how small its p-values can get."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.preprocess.scaling import scale_counts
from circakit.research.benchmarks import OURS
from circakit.research.signals.formulas import ar1
from circakit.research.signals.impostors import Draw, white
from circakit.research.standard_errors import share_with_se
from circakit.rhythms.conditions import row_statuses
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

# Enough that most rows have a gap, and few are left with too few times.
GAP_SHARE = 0.12
# A transcriptome, and the clearest rhythm of the synthetic sets.
GENES, LONE_SNR, LONE_TRIALS = 20_000, 5, 200


def _counts(times: Array, count: int, rng: np.random.Generator) -> Array:
    """Negative-binomial counts in libraries of unequal depth, scaled as `detect` scales them."""
    means = rng.lognormal(4, 1.5, (count, 1)) * rng.lognormal(0, 0.3, len(times))
    shape = 1 / rng.uniform(0.01, 0.3, (count, 1))
    scaled = scale_counts(rng.negative_binomial(shape, shape / (shape + means)).astype(float))
    return scaled.values[scaled.expressed]


def _drifting(times: Array, count: int, rng: np.random.Generator) -> Array:
    slopes = rng.normal(size=(count, 1)) * rng.choice([0.03, 0.1, 1], (count, 1))
    return slopes * times + white(times, count, rng)


NOISES: dict[str, Draw] = {
    "white": white,
    "heavy-tailed": lambda times, count, rng: rng.standard_t(3, (count, len(times))),
    "counts": _counts,
    "drifting": _drifting,
    "autocorrelated": lambda times, count, rng: ar1(white(times, count, rng)),
}


def false_positives(
    times: Array, detectors: Mapping[str, Detector], count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """The other detectors, some of them slow, get an eighth of the nulls."""
    rows = []
    for noise, draw in NOISES.items():
        if noise == "drifting" and not CIRCADIAN.can_tell_drift(times):
            continue
        for gaps in (0, GAP_SHARE):
            values = draw(times, count, rng)
            values[rng.random(values.shape) < gaps] = np.nan
            values = values[row_statuses(values, times) == "ok"]
            for method, fit in detectors.items():
                p = fit(
                    values if method == OURS else values[: count // 8], times, CIRCADIAN
                ).p_value
                row = {"noise": noise, "gaps": gaps, "method": method, "nulls": len(p)}
                for level in (0.05, 0.001):
                    row |= share_with_se(f"below_{level}", p < level)
                rows.append(row)
    return pd.DataFrame(rows)


def lone_rhythm(
    times: Array, detectors: Mapping[str, Detector], rng: np.random.Generator
) -> pd.DataFrame:
    """One clear 24 h cosine among 20,000 genes; the others' p-values are taken as uniform."""
    waves = np.cos(2 * np.pi * (times / CIRCADIAN.middle - rng.random((LONE_TRIALS, 1))))
    values, others = LONE_SNR * waves + rng.standard_normal(waves.shape), rng.random(GENES - 1)
    rows = []
    for method, fit in detectors.items():
        p = fit(values, times, CIRCADIAN).p_value
        found = np.mean([q_values(np.append(each, others))[0] < 0.05 for each in p])
        rows.append(
            {
                "method": method,
                "median_p": np.median(p),
                "smallest_p": p.min(),
                "share_found": found,
            }
        )
    return pd.DataFrame(rows)
