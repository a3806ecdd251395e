"""p-values for the Bayes factor, by importance sampling on the user's own design and gaps."""

import numpy as np

from circakit.progress import steps
from circakit.rhythms.universal.bank import HARMONIC_VARIANCES, MODEL_PRIOR, STRENGTHS
from circakit.rhythms.universal.bayes_factor import BayesFactor
from circakit.rhythms.universal.design import Design
from circakit.stats.arrays import Array, row_blocks
from circakit.stats.seeds import stream

# More draws make p-values less noisy, at the cost of as many more rows in the table.
DRAWS = 12_000
# Rows whose numbers of values differ by less than this factor share their simulations.
SIMILAR = 1.15
# The highest few draws are too far apart to interpolate between.
UNUSED_DRAWS = 30
# Within these, an exponential neither rounds to 0 nor overflows.
LOWEST_LOG_P, HIGHEST_LOG_RATIO = -700, 600


def p_values(log_bayes_factors: Array, present: Array, design: Design) -> Array:
    """The chance of so large a Bayes factor from white noise about any constant, or any drift."""
    df = present.sum(axis=1) - 2
    levels = np.ceil(np.log((present.shape[1] - 2) / df) / np.log(SIMILAR))
    p = np.empty(len(present))
    for level in steps(np.unique(levels), "Simulating nulls"):
        rows = levels == level
        draws, tail = _null_tail(present[rows], design)
        observed = log_bayes_factors[rows]
        # Under the null, a Bayes factor K times larger is about K times rarer, or more.
        beyond = np.maximum(observed - draws[-1], 0)
        p[rows] = np.exp(
            np.maximum(np.interp(observed, draws, np.log(tail), left=0) - beyond, LOWEST_LOG_P)
        )
    return p


def _null_tail(present: Array, design: Design) -> tuple[Array, Array]:
    """Simulated statistics in rising order, and the null chance of reaching each.

    Half the draws are rhythms from the bank's prior. Weighted by their exact likelihood ratio,
    they measure tails that nulls alone would need billions of draws to reach.
    """
    rng, statistics, ratios = stream(0, "p-values"), [], []
    patterns, counts = np.unique(np.packbits(present, axis=1), axis=0, return_counts=True)
    for rows in row_blocks(DRAWS, design.cells_per_row):
        count = rows.stop - rows.start
        values = rng.standard_normal((count, present.shape[1]))
        values[::2] += _rhythms(design, len(values[::2]), rng)
        packed = patterns[rng.choice(len(patterns), count, p=counts / counts.sum())]
        seen = np.unpackbits(packed, axis=1, count=present.shape[1])
        factor = BayesFactor(np.where(seen, values, np.nan), design, design.drifts)
        statistics.append(factor.log_bayes_factor)
        ratios.append(factor.rhythm[0] - factor.plain.null)
    order = np.argsort(np.concatenate(statistics))
    weights = np.exp(
        -np.logaddexp(0, np.minimum(np.concatenate(ratios)[order], HIGHEST_LOG_RATIO), dtype=float)
    )
    tail = np.cumsum(weights[::-1])[::-1] / weights.sum()
    return np.concatenate(statistics)[order][:-UNUSED_DRAWS], tail[:-UNUSED_DRAWS]


def _rhythms(design: Design, count: int, rng: np.random.Generator) -> Array:
    models = rng.choice(MODEL_PRIOR.size, count, p=MODEL_PRIOR.ravel())
    strength, extra = np.unravel_index(models, MODEL_PRIOR.shape)
    included = np.arange(len(HARMONIC_VARIANCES)) <= extra[:, None]
    spread = np.sqrt(STRENGTHS[strength, None] * HARMONIC_VARIANCES * included).repeat(2, axis=1)
    waves = design.basis[2:, rng.choice(len(design.frequencies), count, p=design.prior)]
    return np.einsum("rk,krt->rt", rng.normal(0, spread), waves)[:, design.slot]
