"""BIO_CLOCK's inputs: each sample's genes, z-scored within it (the paper's section 3.3)."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.training.clock.course_fits import weighted_mean
from circakit.stats.arrays import Array, row_means, z_scores


def fit_encoder(
    training: pd.DataFrame, genes: int = PAPER_GENES
) -> Callable[[pd.DataFrame], Array]:
    """Make a function that turns a table of samples into inputs of shape (samples, genes).

    A missing gene takes its mean in `training`, plus the mean amount by which the sample's other
    genes exceed theirs.
    """
    gene_means = weighted_mean(profiles_of(training)[:, :genes], np.ones(len(training)))

    def encode(samples: pd.DataFrame) -> Array:
        profiles = profiles_of(samples)[:, :genes]
        imputed = gene_means + row_means(profiles - gene_means)
        return z_scores(np.where(np.isnan(profiles), imputed, profiles))

    return encode
