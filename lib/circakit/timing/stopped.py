"""What a sample looks like when its clock has stopped, as knock-outs have taught it."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from circakit.stats.arrays import Array
from circakit.timing.mixture import Mixture

# Log weights against a running clock. A stopped clock can pass for a good time of day, and a
# wrong `ok` costs more than a needless `uncertain`, so the known stops outweigh their frequency.
KNOWN_STOP_WEIGHT, ANY_STOP_WEIGHT = 1.25, -0.5


class StoppedClocks(NamedTuple):
    """In doublings from each gene's daily mean."""

    known: Array  # A row for each state in which a clock has been seen to rest.
    spread: Array  # The covariance of such states, for a knock-out of a new kind.

    def log_odds_against(self, mixture: Mixture, profiles: Array) -> Array:
        """Of a running clock against the likelier kind of stop. Under 0, a sample is in doubt."""
        loose = mixture._replace(covariances=mixture.covariances + self.spread)
        stop = loose.densities(profiles, np.zeros((1, len(self.spread))))[0][:, 0] + ANY_STOP_WEIGHT
        if len(self.known):
            each = mixture.densities(profiles, self.known)[0]
            stop = np.maximum(stop, logsumexp(each, 1, 1 / len(self.known)) + KNOWN_STOP_WEIGHT)
        return mixture.log_likelihoods(profiles).evidence - stop
