"""BIO_CLOCK's inputs from tables of timed samples, for it and for the learners beside it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.datasets.timed_samples import profiles_of
from circakit.stats.arrays import Array
from circakit.timing.bioclock import bioclock_inputs


def mean_profile(training: pd.DataFrame, genes: int = PAPER_GENES) -> Array:
    """Average each of the panel's first genes over the samples. One that none has gets 0."""
    return np.nan_to_num(pd.DataFrame(profiles_of(training)[:, :genes]).mean().to_numpy())


def fit_encoder(
    training: pd.DataFrame, genes: int = PAPER_GENES
) -> Callable[[pd.DataFrame], Array]:
    """Make a function that turns a table of samples into inputs of shape (samples, genes)."""
    gene_means = mean_profile(training, genes)
    return lambda samples: bioclock_inputs(profiles_of(samples), gene_means)
