"""Mesors made comparable where the conditions share only some of a covariate's groups.

Each condition has its own effects of a covariate, so its mesor is that of its own mix of batches.
The batches that they do share tell how far apart those mixes are.
"""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from circakit.errors import format_names
from circakit.rhythms.compare.waves import MESOR, CosinorFit, drift_terms
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.covariates import encode_column
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, orthonormal_basis, residualise
from circakit.stats.regression import regress
from circakit.stats.sandwich import ClusterInfluence, Clusters, fit_with_influence

log = logging.getLogger(__name__)


class Offsets(NamedTuple):
    """What the covariates add to each condition's mesor. The conditions are the second axis."""

    values: Array
    root: Array  # Of their covariance, in noise of variance 1.
    pulls: ClusterInfluence | None  # On each later condition's adjusted mesor, less the first's.

    def taken_from(self, waves: list[CosinorFit]) -> list[CosinorFit]:
        noise, found = np.sqrt(np.mean([wave.noise for wave in waves], axis=0))[:, None], []
        for place, wave in enumerate(waves):
            coefficients, sources = wave.coefficients.copy(), wave.shared.shape[2]
            coefficients[:, MESOR] -= self.values[:, place]
            shared = wave.with_sources(0, sources + self.root.shape[2]).shared
            shared[:, MESOR, sources:] = noise * self.root[:, place]
            pulls = wave.pulls and ClusterInfluence(*map(np.array, wave.pulls))
            if pulls and self.pulls:
                for own, joint in zip(pulls, self.pulls, strict=True):
                    own[:, MESOR] = joint[:, place - 1] if place else 0
            found.append(wave._replace(coefficients=coefficients, shared=shared, pulls=pulls))
        return found


def offsets_of(
    values: Array,
    sheet: pd.DataFrame,
    adjust: tuple[str, ...],
    conditions: list[Condition],
    subjects: list[Clusters | None],
    period: float,
) -> Offsets | None:
    """`values` is the whole study's, with the covariates' effects still in them."""
    columns = {name: encode_column(sheet, name, False) for name in adjust}
    partial = {
        name: own
        for name, own in columns.items()
        if not all(np.ptp(own[:, each.columns], axis=1).all() for each in conditions)
    }
    if not partial:
        return None
    places = np.hstack([own.columns for own in conditions])
    levels = block_diag(*(np.ones(len(own.times)) for own in conditions))
    shapes = (
        np.vstack([cosine_design(own.times, period), drift_terms(own.times, period)])
        for own in conditions
    )
    whole = [own[:, places] for name, own in columns.items() if name not in partial]
    rest = np.vstack([levels[1:], levels.sum(axis=0), block_diag(*shapes), *whole])
    terms = np.vstack(list(partial.values()))[:, places]
    terms -= terms.mean(axis=1, keepdims=True)
    inner, means = residualise(terms, rest), levels @ terms.T / levels.sum(axis=1, keepdims=True)
    turn, sizes, directions = np.linalg.svd(inner, full_matrices=False)
    kept = sizes > 1e-6
    mix = means @ turn[:, kept]
    if not np.allclose(mix @ turn[:, kept].T, means, atol=1e-6):
        log.warning(
            "%s cannot be told from the conditions, so a change of mesor may be its doing.",
            format_names(partial),
        )
    if not kept.any():
        return None
    mix, design = mix / sizes[kept], np.vstack([directions[kept], orthonormal_basis(rest)])
    fit, count = (
        regress(values[:, places], design, ridge=FIXED_TERM_RIDGE, intercept=False),
        kept.sum(),
    )
    root = mix @ np.linalg.cholesky(fit.unscaled_covariance[:, :count, :count])
    pulls = None
    if units := [own for own in subjects if own]:
        joined = Clusters(np.hstack([own.numbers for own in units]), units[0].total)
        design = np.vstack([rest, turn[:, kept].T @ terms])[None]
        _, pulls = fit_with_influence(
            values[:, places], design, fit.weights, joined, len(levels) - 1
        )
    return Offsets(fit.coefficients[:, :count] @ mix.T, root, pulls)
