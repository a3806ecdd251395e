"""Noise that is partly shared by samples near in time, and the filter that makes it white."""

from dataclasses import dataclass

import numpy as np

from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class Correlation:
    """A `share` of the variance is an AR(1) process that fades over `memory` hours.

    Samples with one label in `series` follow one such process, so replicates in a series share it
    in full. The rest of the variance is each sample's own, and is divided by its weight.
    """

    times: Array
    series: Array
    share: float
    memory: float

    def variances(self, terms: Array) -> Array:
        """Of each term's product with the noise, if every sample has a weight of 1."""
        shared = np.zeros(len(terms))
        for block in row_blocks(len(self.times), len(self.times)):
            kernel = np.exp(-np.abs(self.times[:, None] - self.times[block]) / self.memory)
            kernel *= self.series[:, None] == self.series[block]
            shared += (terms @ kernel * terms[:, block]).sum(axis=1)
        return self.share * shared + (1 - self.share) * (terms**2).sum(axis=1)

    def whiten(self, columns: Array, weights: Array) -> tuple[Array, Array]:
        """Kalman innovations of unit variance, and the log determinant of each covariance.

        `columns` is (groups, columns, samples) and `weights` is (groups, samples), with 0 at a gap.
        Either may have one group. Gaps are exact, and the time is linear in the samples.
        """
        order = np.lexsort((self.times, self.series))
        carried = np.exp(-np.abs(np.diff(self.times[order], prepend=0)) / self.memory)
        carried[np.diff(self.series[order], prepend=-1) != 0] = 0
        own = (weights / (1 - self.share)).T[:, :, None]
        by_sample = np.moveaxis(columns, 2, 0)
        white = np.empty((len(order), max(len(columns), len(weights)), columns.shape[1]))
        precisions = np.empty(own.shape)
        state, variance = np.zeros(white.shape[1:]), np.zeros(own.shape[1:])
        for sample, kept in zip(order.tolist(), carried.tolist(), strict=True):
            state *= kept
            variance = self.share + kept**2 * (variance - self.share)
            precisions[sample] = precision = own[sample] / (1 + own[sample] * variance)
            innovation = np.subtract(by_sample[sample], state, out=white[sample])
            gain = variance * precision
            state += gain * innovation
            variance -= gain * variance
        white *= np.sqrt(precisions)
        log_det = -np.log(np.where(precisions > 0, precisions, 1)).sum(axis=(0, 2))
        return np.moveaxis(white, 0, 2), log_det


def whiten(columns: Array, weights: Array, correlation: Correlation | None) -> tuple[Array, Array]:
    """As `Correlation.whiten`, for noise that may be independent."""
    if correlation is not None:
        return correlation.whiten(columns, weights)
    log_det = -np.log(np.where(weights > 0, weights, 1)).sum(axis=1)
    return columns * np.sqrt(weights)[:, None], log_det
