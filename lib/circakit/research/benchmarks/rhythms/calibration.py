"""How often does each detector call noise rhythmic, and how small can its p-values get?

The data are simulated at one design's sampling times: five kinds of noise, and clear cosines.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.preprocess.scaling import scale_counts
from circakit.research.benchmarks import OURS
from circakit.research.signals.impostors import NoiseSimulator, ar1, white_noise
from circakit.research.standard_errors import share_with_se
from circakit.rhythms.conditions import row_statuses
from circakit.rhythms.fits import Detector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.arrays import Array
from circakit.stats.multiple_testing import q_values

# Enough that most rows have a gap, and few are left with too few times.
MISSING_SHARE = 0.12
TRANSCRIPTOME_GENES = 20_000
# The lone rhythm's amplitude, in SDs of the noise. It is the clearest of the synthetic sets.
LONE_SNR = 5
LONE_TRIALS = 200


def _heavy_tailed(times: Array, n_rows: int, rng: np.random.Generator) -> Array:
    return rng.standard_t(3, (n_rows, len(times)))


def _counts(times: Array, n_rows: int, rng: np.random.Generator) -> Array:
    """Draw negative-binomial counts in libraries of unequal depth, scaled as `detect` would."""
    means = rng.lognormal(4, 1.5, (n_rows, 1)) * rng.lognormal(0, 0.3, len(times))
    size = 1 / rng.uniform(0.01, 0.3, (n_rows, 1))  # The inverse of the dispersion.
    counts = rng.negative_binomial(size, size / (size + means))
    scaled = scale_counts(counts.astype(float))
    return scaled.values[scaled.expressed]


def _drifting(times: Array, n_rows: int, rng: np.random.Generator) -> Array:
    slopes = rng.normal(size=(n_rows, 1)) * rng.choice([0.03, 0.1, 1], (n_rows, 1))
    return slopes * times + white_noise(times, n_rows, rng)


def _autocorrelated(times: Array, n_rows: int, rng: np.random.Generator) -> Array:
    return ar1(white_noise(times, n_rows, rng))


CALIBRATION_NOISES: dict[str, NoiseSimulator] = {
    "white": white_noise,
    "heavy-tailed": _heavy_tailed,
    "counts": _counts,
    "drifting": _drifting,
    "autocorrelated": _autocorrelated,
}


def calibration_table(
    times: Array, detectors: Mapping[str, Detector], n_rows: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Give the shares of small p-values: a row for each noise, share of gaps and method.

    Ours gets `n_rows` rows of noise. The others, some of them slow, get an eighth of those.
    """
    rows = []
    for noise, draw in CALIBRATION_NOISES.items():
        if noise == "drifting" and not CIRCADIAN.can_tell_drift(times):
            continue
        for gaps in (0, MISSING_SHARE):
            values = draw(times, n_rows, rng)
            values[rng.random(values.shape) < gaps] = np.nan
            values = values[row_statuses(values, times) == "ok"]
            for method, detector in detectors.items():
                nulls = values if method == OURS else values[: n_rows // 8]
                p_values = detector(nulls, times, CIRCADIAN).p_value
                row = {"noise": noise, "gaps": gaps, "method": method, "nulls": len(p_values)}
                for level in (0.05, 0.001):
                    row |= share_with_se(f"below_{level}", p_values < level)
                rows.append(row)
    return pd.DataFrame(rows)


def lone_rhythm_table(
    times: Array, detectors: Mapping[str, Detector], rng: np.random.Generator
) -> pd.DataFrame:
    """Give, in a row for each method, how often one clear cosine among 20,000 genes has q < 0.05.

    A method whose p-values have a floor cannot call it. The other genes' p-values are drawn as
    uniform. Ours learns the noise from the whole table, so its table is filled up with flat genes.
    """
    waves = np.cos(2 * np.pi * (times / CIRCADIAN.middle - rng.random((LONE_TRIALS, 1))))
    values = LONE_SNR * waves + rng.standard_normal(waves.shape)
    null_p_values = rng.random(TRANSCRIPTOME_GENES - 1)
    flat_genes = white_noise(times, TRANSCRIPTOME_GENES - LONE_TRIALS, rng)
    rows = []
    for method, detector in detectors.items():
        table = np.vstack([values, flat_genes]) if method == OURS else values
        p_values = detector(table, times, CIRCADIAN).p_value[:LONE_TRIALS]
        called = [q_values(np.append(p_value, null_p_values))[0] < 0.05 for p_value in p_values]
        rows.append(
            {
                "method": method,
                "median_p": np.median(p_values),
                "smallest_p": p_values.min(),
                "share_found": np.mean(called),
            }
        )
    return pd.DataFrame(rows)
