"""Noise that is partly shared by samples near in time, and the filter that makes it white."""

from dataclasses import dataclass

import numpy as np

from circakit.stats.arrays import Array, row_blocks


@dataclass(frozen=True)
class Correlation:
    """The covariance of a row's noise: an AR(1) process in time, plus independent noise.

    `times` and `series` are (samples,). Two samples with the same label in `series`, h hours apart,
    have the covariance  share * exp(-h / memory).  Samples of different series are independent.
    Each sample also has independent noise, of variance  (1 - share) / its weight.
    """

    times: Array
    series: Array
    share: float
    memory: float

    def variances(self, terms: Array) -> Array:
        """Return the variance of `term @ noise` for each of `terms` (terms, samples).

        Every sample is taken to have a weight of 1.
        """
        shared = np.zeros(len(terms))
        for block in row_blocks(len(self.times), len(self.times)):
            kernel = np.exp(-np.abs(self.times[:, None] - self.times[block]) / self.memory)
            kernel *= self.series[:, None] == self.series[block]
            shared += (terms @ kernel * terms[:, block]).sum(axis=1)
        return self.share * shared + (1 - self.share) * (terms**2).sum(axis=1)

    def whiten(self, columns: Array, weights: Array) -> tuple[Array, Array]:
        """Transform `columns` so that noise of this covariance becomes white, by a Kalman filter.

        `columns` is (groups, columns, samples), where a group is usually one row of the table.
        `weights` is (groups, samples), with 0 at a missing value. Either may have just one group.
        Returns the standardised innovations, (groups, columns, samples), and the log determinant
        of each group's covariance. Missing values are exact, and the cost is linear in the samples.
        """
        n_samples = len(self.times)
        if columns.shape[1] > 2 * n_samples:
            # The filter is linear, so for many columns it is quicker to find its matrix.
            matrix, log_det = self.whiten(np.eye(n_samples)[None], weights)
            return columns @ np.ascontiguousarray(matrix), log_det
        order = np.lexsort((self.times, self.series))
        decays = np.exp(-np.abs(np.diff(self.times[order], prepend=0)) / self.memory)
        decays[np.diff(self.series[order], prepend=-1) != 0] = 0
        inv_noise = (weights / (1 - self.share)).T[:, :, None]
        by_sample = np.moveaxis(columns, 2, 0)
        white = np.empty((len(order), max(len(columns), len(weights)), columns.shape[1]))
        precisions = np.empty(inv_noise.shape)
        state, variance = np.zeros(white.shape[1:]), np.zeros(inv_noise.shape[1:])
        for sample, decay in zip(order.tolist(), decays.tolist(), strict=True):
            state *= decay
            variance = self.share + decay**2 * (variance - self.share)
            precisions[sample] = precision = inv_noise[sample] / (1 + inv_noise[sample] * variance)
            innovation = np.subtract(by_sample[sample], state, out=white[sample])
            gain = variance * precision
            state += gain * innovation
            variance -= gain * variance
        white *= np.sqrt(precisions)
        log_det = -np.log(np.where(precisions > 0, precisions, 1)).sum(axis=(0, 2))
        return np.moveaxis(white, 0, 2), log_det


def whiten(columns: Array, weights: Array, correlation: Correlation | None) -> tuple[Array, Array]:
    """Whiten as `Correlation.whiten` does, or by the weights alone if there is no correlation."""
    if correlation is not None:
        return correlation.whiten(columns, weights)
    log_det = -np.log(np.where(weights > 0, weights, 1)).sum(axis=1)
    return columns * np.sqrt(weights)[:, None], log_det
