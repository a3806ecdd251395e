"""The paper's inputs: each sample's genes, with mean 0 and standard deviation 1."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.training.clock.course_fits import weighted_mean
from circakit.stats.arrays import Array, row_means, z_scores


def encoder(training: pd.DataFrame, genes: int = PAPER_GENES) -> Callable[[pd.DataFrame], Array]:
    """A missing gene takes its mean in `training`, moved with the sample's other genes."""
    baseline = weighted_mean(profiles_of(training)[:, :genes], np.ones(len(training)))

    def encode(samples: pd.DataFrame) -> Array:
        profiles = profiles_of(samples)[:, :genes]
        usual = baseline + row_means(profiles - baseline)
        return z_scores(np.where(np.isnan(profiles), usual, profiles))

    return encode
