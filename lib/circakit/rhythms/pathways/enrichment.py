"""Whether a set's members are more in step than the table's other genes.

Each standardised gene has a wave: its coefficients of a cosine and a sine. The mean of a set's
waves is long if they are strong and point the same way. It would have some length in any case:

- the other genes' waves have a mean of their own;
- a few genes drawn from among them scatter about that mean;
- the members' noise is correlated, so it does not average out as that of independent genes would.

The p-value is the chance of so long a mean from these three alone. Like limma's camera, this
measures the correlation in the residuals. But it widens only the noise by it, and not the scatter
of the genes' real rhythms.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from circakit.stats.arrays import Array
from circakit.stats.linear import LinearFit, LinearModel

# Fewer other genes cannot show how the genes' waves scatter.
FEWEST_OTHER_GENES = 10


def enrichment_p_values(
    genes: LinearModel, fit: LinearFit, cosine: Array, sets: csr_array
) -> Array:
    """Test each of the `sets` (sets, genes). It is NaN for a set that leaves too few other genes.

    `genes` holds the standardised genes, with no gaps and equal weights. `fit` is their fit of
    the `cosine` (2, samples).
    """
    # Imported here, since it is slow to load, and no other command needs it.
    from scipy.stats import ncf

    n_genes, n_members = sets.shape[1], sets.sum(axis=1)
    n_others = np.maximum(n_genes - n_members, 1)

    def means_inside_and_outside(values: Array) -> tuple[Array, Array]:
        sums = sets @ values
        return sums / n_members[:, None], (values.sum(axis=0) - sums) / n_others[:, None]

    # 1. Average the genes' waves inside and outside each set.
    inside, outside = means_inside_and_outside(fit.coefficients)

    # 2. Were the members drawn at random, and independent, the two means would differ this much.
    drawn = 1 / n_members + 1 / n_others
    covariance = drawn[:, None, None] * _scatter_of_waves(fit)

    # 3. Add the noise that the members share: what their mean has, beyond that of random genes.
    differences = np.subtract(*means_inside_and_outside(genes.values))
    contrast = replace(genes, values=differences, weights=np.ones(differences.shape)).fit(cosine)
    independent_noise = drawn * fit.variance.mean()
    noise = np.maximum(contrast.variance, independent_noise)
    covariance += (noise - independent_noise)[:, None, None] * contrast.unscaled_covariance

    # 4. Only that noise rests on the samples' few degrees of freedom (Satterthwaite's rule).
    precision = np.linalg.pinv(covariance, hermitian=True)
    noise_share = noise * np.einsum("sij,sji->s", precision, contrast.unscaled_covariance) / 2
    df = 1 / (noise_share**2 / np.maximum(contrast.df, 1) + 1 / n_others)

    # 5. Set the squared length of the set's mean against that of the other genes' mean.
    observed, expected = (np.einsum("si,sij,sj->s", m, precision, m) for m in (inside, outside))
    p_value = ncf.sf(observed / 2, 2, df, np.maximum(expected, 1e-9))
    return np.where((n_others >= FEWEST_OTHER_GENES) & (contrast.df > 0), p_value, np.nan)


def _scatter_of_waves(fit: LinearFit) -> Array:
    """Give the covariance of the waves over the genes, (2, 2). It is at least that of noise."""
    centred = fit.coefficients - fit.coefficients.mean(axis=0)
    from_noise = fit.variance.mean() * fit.unscaled_covariance[0]
    sizes, axes = np.linalg.eigh(centred.T @ centred / len(centred) - from_noise)
    return from_noise + axes * np.maximum(sizes, 0) @ axes.T
