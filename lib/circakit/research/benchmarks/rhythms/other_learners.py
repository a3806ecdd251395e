"""Other learners on the MLPs' inputs: nearest neighbours, and a Gaussian process."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from circakit.research.papers.biocycle.examples import BioCycleExamples
from circakit.stats.arrays import Array, row_blocks

# Steps of about three, from a noisy vote to a blunt one.
NEIGHBOURS = (10, 30, 100, 300)
# A Gaussian process costs the cube of its examples: its kernel is tuned on a few, then kept.
GP_TUNING_EXAMPLES, GP_EXAMPLES = 500, 2500


def nearest_neighbours(
    training: BioCycleExamples, validation: BioCycleExamples, inputs: Array
) -> Array:
    """The share of periodic neighbours, with their number chosen on the validation examples."""
    index = NearestNeighbors(algorithm="brute").fit(training.inputs)

    def votes(queries: Array, count: int) -> Array:
        return training.periodic[index.kneighbors(queries, count, return_distance=False)]

    trial = votes(validation.inputs, max(NEIGHBOURS))
    best = max(
        NEIGHBOURS, key=lambda k: roc_auc_score(validation.periodic, trial[:, :k].mean(axis=1))
    )
    # Nearer neighbours count a little more, which breaks the ties in a plain vote.
    return votes(inputs, best) @ np.linspace(1, 0.5, best)


def gaussian_process(training: BioCycleExamples, inputs: Array) -> Array:
    x, y = training.inputs[:GP_EXAMPLES].astype(float), training.periodic[:GP_EXAMPLES]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        tuned = GaussianProcessClassifier(ConstantKernel(10) * RBF(3))
        tuned.fit(x[:GP_TUNING_EXAMPLES], y[:GP_TUNING_EXAMPLES])
    fitted = GaussianProcessClassifier(tuned.kernel_, optimizer=None).fit(x, y).base_estimator_
    # The latent mean alone; the variance would cost a thousand times more.
    dual_coefficients = fitted.y_train_ - fitted.pi_
    return np.concatenate(
        [
            tuned.kernel_(inputs[rows], x) @ dual_coefficients
            for rows in row_blocks(len(inputs), len(x))
        ]
    )
