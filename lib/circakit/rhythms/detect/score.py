"""The score: the p-value's evidence, the network's view of the shape, and what like rows show."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from circakit.rhythms.detect.significance import Significance
from circakit.stats.arrays import Array

# The network's share of the score: where the rows have much in common, and where they have nothing.
LEAST_NETWORK, MOST_NETWORK = 0.15, 0.9
# With this prior for the variances, the share is halfway. Real studies give 3 to 12.
HALFWAY_DF = 2.0
# The network was never shown a 12 h wave or a step, so its log odds are held near the test's.
MOST_LEAD = 3.0
FEWEST_ROWS = 1000
BINS, SMOOTHING_BINS = 48, 2.5
# Only clear rhythms should teach: a row counts as half of one at this -log p.
CLEAR = 5.0
# This many imaginary rhythms, spread evenly, keep a table with few real ones from teaching noise.
EVEN_RHYTHMS = 50


def ranking_score(test: Significance, log_odds: Array, values: Array) -> Array:
    """The network ranks best a row that stands alone, and the test a row in a table of its like.

    In a large table, a row also gains if rhythms are common among rows with like `traits`.
    """
    evidence = -np.log(test.p_value)
    alone = max(1 / (1 + (test.prior_df / HALFWAY_DF) ** 6), test.free_running)
    share = LEAST_NETWORK + (MOST_NETWORK - LEAST_NETWORK) * alone
    score = (1 - share) * evidence + share * np.minimum(log_odds, evidence + MOST_LEAD)
    if len(score) < FEWEST_ROWS:
        return score
    traits = np.nanmean(values, axis=1), np.nanstd(values, axis=1)
    rhythmic = expit(evidence - CLEAR)
    return score + (1 - alone) * sum(enrichment(trait, rhythmic) for trait in traits)


def enrichment(trait: Array, rhythmic: Array) -> Array:
    """The log of the share of rhythms among rows of like rank in `trait`, over that in all."""
    # Ranked in single precision, so that rows scaled to one variance tie.
    trait = trait.astype(np.float32)
    bins = np.searchsorted(np.sort(trait), trait) * BINS // len(trait)
    found, expected = (
        gaussian_filter1d(np.bincount(bins, weights, BINS), SMOOTHING_BINS) + EVEN_RHYTHMS / BINS
        for weights in (rhythmic, np.full(len(bins), rhythmic.mean()))
    )
    return np.log(found / expected)[bins]
