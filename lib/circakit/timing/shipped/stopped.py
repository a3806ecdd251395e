"""What a sample looks like when its clock has stopped, as learnt from knock-outs."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from circakit.stats.arrays import Array
from circakit.timing.shipped.mixture import Mixture

# Log prior odds against a running clock. A stopped clock can pass for a good time of day, and a
# wrong `ok` costs more than a needless `uncertain`, so the known stops outweigh their frequency.
KNOWN_STOP_LOG_ODDS = 1.25
NEW_STOP_LOG_ODDS = -0.5


class StoppedClocks(NamedTuple):
    """The states in which stopped clocks rest, in doublings from each gene's daily mean.

    The fields' names are keys in model files.
    """

    known: Array  # (states, genes): those seen in knock-outs.
    spread: Array  # (genes, genes): the covariance of such states, for a knock-out of a new kind.

    def log_odds_of_running(self, mixture: Mixture, profiles: Array) -> Array:
        """Return each sample's log odds of a running clock, against the likelier kind of stop."""
        # A new kind of stop is a random state about the daily mean, which only adds to the noise.
        widened = mixture._replace(covariances=mixture.covariances + self.spread)
        at_daily_mean, _ = widened.log_densities(profiles, np.zeros((1, len(self.spread))))
        stopped = at_daily_mean[:, 0] + NEW_STOP_LOG_ODDS
        if len(self.known):
            by_state, _ = mixture.log_densities(profiles, self.known)
            known_stop = logsumexp(by_state, axis=1, b=1 / len(self.known)) + KNOWN_STOP_LOG_ODDS
            stopped = np.maximum(stopped, known_stop)
        return mixture.log_likelihoods(profiles).evidence - stopped
