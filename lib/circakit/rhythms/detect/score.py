"""The score that ranks the rows: the test's evidence, blended with the network's log odds."""

import numpy as np

from circakit.rhythms.detect.significance import Significance
from circakit.stats.arrays import Array

# The network's share of the score, where the rows have nothing in common.
MOST_NETWORK_SHARE = 0.9
# With this prior for the variances, the share is halfway. Real studies give 3 to 12.
HALFWAY_PRIOR_DF = 2.0
# The network was never shown a 12 h wave or a step, so its log odds are held near the test's.
MOST_NETWORK_LEAD = 3.0


def ranking_score(significance: Significance, prior_df: float, log_odds: Array) -> Array:
    """Blend -log p with the network's `log_odds` (rows,) of a rhythm.

    The test ranks best where rows can borrow from each other: their variances are alike, which
    `prior_df` measures, and they keep the cycle. Otherwise the network does, as it knows more
    waveforms.
    """
    evidence = -np.log(significance.p_value)
    unlike = max(1 / (1 + (prior_df / HALFWAY_PRIOR_DF) ** 6), significance.free_running)
    share = MOST_NETWORK_SHARE * unlike
    return (1 - share) * evidence + share * np.minimum(log_odds, evidence + MOST_NETWORK_LEAD)
