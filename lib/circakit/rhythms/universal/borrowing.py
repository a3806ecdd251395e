"""What the rest of a table says of a row: its rhythms favour some variances, hours and periods."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from circakit.stats.arrays import Array

# A smaller table, such as a panel of chosen genes, has too few rhythms to learn a pattern from.
FEWEST_ROWS = 1000
# Half-hour bins of a day. Less smoothing follows sharper patterns, and more of their noise.
BINS = 48
SMOOTHING_BINS = 2.5
# Only clear rhythms should teach, so each row's odds are first cut by this much, on a log scale.
CAUTION = 3.0
# This many imaginary rhythms, spread evenly, keep a table with few real ones from teaching noise.
EVEN_RHYTHMS = 50
# The share of training rhythms whose period is at the middle of the range.
TRAINED_CENTRAL_SHARE = 0.35
# It counts for this many rhythms when the table's own share is estimated.
TRAINED_SHARE_WEIGHT = 10


def log_prior_weights(
    log_odds: Array, spread: Array, peak_cycles: Array, centrality: Array
) -> Array:
    """What to add to each row's log odds. A small table teaches nothing."""
    if len(log_odds) < FEWEST_ROWS:
        return np.zeros(len(log_odds))
    rhythmic = expit(log_odds - CAUTION)
    # Ranked in single precision, so that rows scaled to one variance tie.
    spread = spread.astype(np.float32)
    rank = np.searchsorted(np.sort(spread), spread) / len(spread)
    return (
        _enrichment(rank, rhythmic, "reflect")
        + _enrichment(peak_cycles % 1, rhythmic, "wrap")
        + _entrainment(centrality, rhythmic)
    )


def _enrichment(position: Array, rhythmic: Array, ends: str) -> Array:
    """The share of rhythms near each position, between 0 and 1, over their share in all."""
    bins, overall = np.minimum(position * BINS, BINS - 1).astype(int), rhythmic.mean()
    found, expected = (
        gaussian_filter1d(np.bincount(bins, weights, BINS), SMOOTHING_BINS, mode=ends)
        + EVEN_RHYTHMS / BINS
        for weights in (rhythmic, np.full(len(bins), overall))
    )
    return np.log(found / expected)[bins]


def _entrainment(centrality: Array, rhythmic: Array) -> Array:
    """Swap the trained share of rhythms at the middle period for this table's likeliest share."""
    shares = np.linspace(0.05, 0.95, 19)

    def likelihood(share: float) -> Array:
        return np.log1p(share * np.expm1(centrality))

    trained = TRAINED_CENTRAL_SHARE
    prior = trained * np.log(shares) + (1 - trained) * np.log1p(-shares)
    best = shares[
        np.argmax([rhythmic @ likelihood(share) for share in shares] + TRAINED_SHARE_WEIGHT * prior)
    ]
    return likelihood(best) - likelihood(trained)
