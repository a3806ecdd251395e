"""Test whether two samples carry each other's labels.

Two samples that each stray towards the other are far stronger evidence than either is alone, so
this sees smaller errors than the outlier test does. `pairs` (pairs, 2) holds sample numbers, and
`stated` (samples,) the labels, in cycles.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from circakit.rhythms.qc.scatter import HEALTHY_DISTANCE, SAMPLE_TEST_LEVEL, Scatter, clock_position
from circakit.stats.arrays import Array

# Partners are sought among this many samples, the furthest from their labels, to keep time linear.
MOST_SAMPLES_TO_PAIR = 200
# An error counts as visible if it would pass the test this often. It is named a little less often,
# since each sample of a pair must also lie nearer to the other's label than to its own.
VISIBLE_POWER = 0.9


def candidate_pairs(scatter: Scatter, stated: Array, eligible: Array) -> Array:
    """Pair off `eligible` samples that each fit the other's label better, the likeliest first.

    Labels so close that healthy animals stray as far are not paired.
    """
    samples = np.flatnonzero(eligible)
    distance = np.abs(scatter.position - clock_position(stated))[samples]
    samples = samples[np.argsort(-distance, kind="stable")[:MOST_SAMPLES_TO_PAIR]]
    pairs = samples[np.column_stack(np.triu_indices(len(samples), 1))]
    labels = clock_position(stated[pairs])
    pairs = pairs[np.abs(labels[:, 0] - labels[:, 1]) >= HEALTHY_DISTANCE - 1e-9]
    log_ratios = _exchange_log_ratios(scatter, stated, pairs)
    chosen: list[Array] = []
    taken = np.zeros(len(stated), dtype=bool)
    for pair in pairs[np.argsort(-log_ratios, kind="stable")[: (log_ratios > 0).sum()]]:
        if not taken[pair].any():
            chosen.append(pair)
            taken[pair] = True
    return np.array(chosen, dtype=int).reshape(-1, 2)


def confirmed_pairs(scatter: Scatter, stated: Array, pairs: Array) -> Array:
    """Keep the pairs whose likelihood ratio is beyond chance, given all the pairs in the study."""
    # Two labellings d standard errors apart have a log ratio of t d - d^2 / 2, where t is the
    # pair's error towards the exchange. That is at most t^2 / 2, so the level holds for any d.
    return pairs[_exchange_log_ratios(scatter, stated, pairs) > _critical_t(scatter) ** 2 / 2]


def visible_swap_distance(scatter: Scatter) -> Array:
    """Return how far off a sample's partner must be for a swap to be visible, (samples,)."""
    margin = ndtri(VISIBLE_POWER)
    standard_errors = margin + np.hypot(margin, _critical_t(scatter))
    return np.maximum(standard_errors * np.sqrt(scatter.variance / 2), HEALTHY_DISTANCE)


def _exchange_log_ratios(scatter: Scatter, stated: Array, pairs: Array) -> Array:
    """Return each pair's log likelihood ratio of exchanged against stated labels, (pairs,).

    It is 0 unless each sample fits the other's label, and fits it better than its own. Otherwise
    one mislabelled sample would take a sound one with it.
    """
    position, labels = scatter.position[pairs], clock_position(stated[pairs])
    as_stated, exchanged = np.abs(position - labels), np.abs(position - labels[:, ::-1])
    fits = exchanged < np.minimum(as_stated, scatter.outlier_limit[pairs])
    log_ratios = (as_stated**2 - exchanged**2) / (2 * scatter.variance[pairs])
    return np.where(fits.all(axis=1), log_ratios.sum(axis=1), 0)


def _critical_t(scatter: Scatter) -> float:
    """Return the one-sided critical value of t, with Bonferroni's correction for every pair."""
    n_samples = len(scatter.position)
    n_pairs = n_samples * (n_samples - 1) / 2
    return float(-stdtrit(scatter.df, SAMPLE_TEST_LEVEL / n_pairs))
