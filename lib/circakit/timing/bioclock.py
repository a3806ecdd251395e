"""BIO_CLOCK as published (Agostinelli et al. 2016, sections 3.2 and 3.3): `--method bioclock`.

An MLP takes a sample's 16 clock genes, z-scored within the sample, to the cosine and the sine of
its time. It gives a time and nothing more: no interval, and no doubt about any sample.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES, SYMBOLS
from circakit.errors import option
from circakit.files import PathLike
from circakit.stats.arrays import Array, row_means, z_scores
from circakit.stats.circular import from_circle
from circakit.stats.mlp import MLP
from circakit.timing.inputs.profiles import panel_levels
from circakit.timing.inputs.scales import has_enough_genes, read_profiles
from circakit.timing.shipped.model import ClockModel
from circakit.timing.stamps import MAYBE_CT, TimeEstimates, stamp_table
from circakit.weights.files import SHIPPED_FOLDER, load_model, save_model

log = logging.getLogger(__name__)


def bioclock_inputs(profiles: Array, gene_means: Array) -> Array:
    """Z-score each row of `profiles` (samples, genes), over as many genes as have a mean.

    A missing gene takes its mean in the training samples, plus the mean amount by which the
    sample's other genes exceed theirs.
    """
    profiles = profiles[:, : len(gene_means)]
    imputed = gene_means + row_means(profiles - gene_means)
    return z_scores(np.where(np.isnan(profiles), imputed, profiles))


@dataclass(frozen=True)
class BioClock:
    """A trained BIO_CLOCK, which reads the first genes of the mouse panel."""

    gene_means: Array  # (genes,) The mean log2 profile of the training samples.
    mlp: MLP

    def predict(self, profiles: Array) -> Array:
        """Give the time of day, in hours, of each row of `profiles` (samples, panel genes)."""
        # The paper divides the two outputs by their length, which does not change their angle.
        return from_circle(self.mlp(bioclock_inputs(profiles, self.gene_means)))

    def stamp(
        self, values: Array, gene_indices: Array, reader: ClockModel, scale: str = "auto"
    ) -> pd.DataFrame:
        """Stamp each column of `values` (rows, samples), whose rows have these panel indices.

        `reader` serves only to tell what scale the values are on, as it does for our own clock.
        """
        samples = read_profiles(values, gene_indices, reader, scale, one_scale=False)
        usable = has_enough_genes(samples.profiles[:, :PAPER_GENES], reader)
        time, no_margin = np.full((2, len(usable)), np.nan)
        time[usable] = self.predict(samples.profiles[usable])
        if samples.maybe_ct.any():
            log.warning(
                "%d samples could be qPCR thresholds, and their times 12 h off. Give %s.",
                samples.maybe_ct.sum(),
                option("scale"),
            )
        genes_found = (~np.isnan(panel_levels(values, gene_indices)[:, :PAPER_GENES])).sum(axis=1)
        reason = np.where(samples.maybe_ct, MAYBE_CT, "")
        estimates = TimeEstimates(time, ~samples.maybe_ct, no_margin, reason)
        return stamp_table(estimates, usable, genes_found)

    def digest(self) -> bytes:
        """Hash the parameters, to name a cache of stamps."""
        return sha256(b"".join(array.tobytes() for array in self._arrays().values())).digest()

    def save(self, path: PathLike, made_by: Mapping[str, Any]) -> None:
        """Write the model as an .npz file. `made_by` records where it came from."""
        save_model(path, self._arrays(), SYMBOLS[: len(self.gene_means)], made_by)

    @classmethod
    def load(cls, path: PathLike = SHIPPED_FOLDER / "bioclock.npz") -> Self:
        """Read a model that `save` wrote. The default is the shipped one."""
        arrays = load_model(path, SYMBOLS[:PAPER_GENES])
        return cls(arrays["gene_means"], MLP.from_arrays(arrays, "bioclock"))

    def _arrays(self) -> dict[str, Array]:
        return {"gene_means": self.gene_means} | self.mlp.to_arrays("bioclock")
