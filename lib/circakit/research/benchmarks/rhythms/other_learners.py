"""BIO_CYCLE's rivals among learners: nearest neighbours, and a Gaussian process.

Both learn from the MLPs' own inputs, and give a score for each row of `inputs` (signals, inputs).
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from circakit.rhythms.biocycle.examples import BioCycleExamples
from circakit.stats.arrays import Array, row_blocks

# Steps of about threefold, from a noisy vote to a blunt one.
NEIGHBOUR_COUNTS = (10, 30, 100, 300)
# A Gaussian process costs the cube of its examples, so its kernel is tuned on a few, then kept.
GP_TUNING_EXAMPLES = 500
GP_EXAMPLES = 2500


def nearest_neighbours(
    training: BioCycleExamples, validation: BioCycleExamples, inputs: Array
) -> Array:
    """Score by a vote of the k nearest training examples, with k chosen by the validation AUC."""
    index = NearestNeighbors(algorithm="brute").fit(training.inputs)

    def neighbour_labels(queries: Array, k: int) -> Array:
        return training.periodic[index.kneighbors(queries, k, return_distance=False)]

    votes = neighbour_labels(validation.inputs, max(NEIGHBOUR_COUNTS))
    best_k = max(
        NEIGHBOUR_COUNTS,
        key=lambda k: roc_auc_score(validation.periodic, votes[:, :k].mean(axis=1)),
    )
    # Nearer neighbours count a little more, which breaks the ties in a plain vote.
    return neighbour_labels(inputs, best_k) @ np.linspace(1, 0.5, best_k)


def gaussian_process(training: BioCycleExamples, inputs: Array) -> Array:
    """Score by the latent mean of a Gaussian-process classifier with an RBF kernel."""
    examples = training.inputs[:GP_EXAMPLES].astype(float)
    labels = training.periodic[:GP_EXAMPLES]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        tuner = GaussianProcessClassifier(ConstantKernel(10) * RBF(3))
        kernel = tuner.fit(examples[:GP_TUNING_EXAMPLES], labels[:GP_TUNING_EXAMPLES]).kernel_
    model = GaussianProcessClassifier(kernel, optimizer=None).fit(examples, labels).base_estimator_
    # `predict_proba` would also compute the latent variance, which costs a thousand times more.
    dual_coefficients = model.y_train_ - model.pi_
    blocks = row_blocks(len(inputs), len(examples))
    return np.concatenate([kernel(inputs[rows], examples) @ dual_coefficients for rows in blocks])
