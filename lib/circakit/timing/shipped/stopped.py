"""What a sample looks like when it cannot tell the time: a stopped clock, or fold changes."""

from typing import NamedTuple

import numpy as np

from circakit.stats.arrays import Array
from circakit.timing.shipped.log_space import log_sum
from circakit.timing.shipped.mixture import UNKNOWN_TISSUE, Mixture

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
        stopped = _log_density_at_rest(mixture, profiles, self.spread) + NEW_STOP_LOG_ODDS
        if len(self.known):
            by_state, _ = mixture.log_densities(profiles, self.known)
            known_stop = log_sum(by_state) - np.log(len(self.known)) + KNOWN_STOP_LOG_ODDS
            stopped = np.maximum(stopped, known_stop)
        return mixture.log_likelihoods(profiles).evidence - stopped


class ClocklessTissue(NamedTuple):
    """A tissue that training never saw, whose clock rests anywhere, or has not yet started.

    Embryos and cultured cells are such. Their genes are far from any adult tissue's, in ways that
    some hour of the day will partly explain. The fields' names are keys in model files.
    """

    spread: Array  # (genes, genes): the covariance of resting states.
    least_log_odds: float  # What a running clock must have against this, for a reliable time.

    def explains(self, mixture: Mixture, profiles: Array, evidence: Array) -> Array:
        """Say for each sample whether `evidence`, its log likelihood if running, falls short."""
        at_rest = _log_density_at_rest(mixture.of_tissue(UNKNOWN_TISSUE), profiles, self.spread)
        return evidence - at_rest < self.least_log_odds


def log_density_of_fold_changes(centred: Mixture, profiles: Array) -> Array:
    """Score each sample as the difference between two samples of one tissue, at unknown times.

    Such values have lost the genes' levels, and so tell no time. `centred` has no baselines.
    """
    mixture = centred.of_tissue(UNKNOWN_TISSUE)
    rhythm = mixture.rhythm.mean(axis=0)
    # Over the day a rhythm's covariance is half this product. Both samples bring that, and noise.
    return _log_density_at_rest(mixture, profiles, rhythm.T @ rhythm + mixture.covariances[0])


def _log_density_at_rest(mixture: Mixture, profiles: Array, spread: Array) -> Array:
    """Score samples as resting in a random state about the daily mean, which adds to the noise."""
    widened = mixture._replace(covariances=mixture.covariances + spread)
    at_daily_mean, _ = widened.log_densities(profiles, np.zeros((1, len(spread))))
    return at_daily_mean[:, 0]
