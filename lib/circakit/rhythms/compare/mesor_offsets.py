"""Mesors made comparable where the conditions share only some of a covariate's groups.

Each condition has its own effects of a covariate, so its mesor is that of its own mix of batches.
Say that the controls are in batches 1 and 2, and the treated in 2 and 3. Batch 2 then tells how far
apart those two mixes are, through one fit of all the conditions with common effects of batch.
"""

import logging
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from circakit.errors import format_names
from circakit.rhythms.compare.condition_model import drift_terms
from circakit.rhythms.compare.cosinor_fit import MESOR, CosinorFit
from circakit.rhythms.conditions import Condition
from circakit.rhythms.model.covariates import encode_column
from circakit.rhythms.prepare import PreparedStudy
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import FIXED_TERM_RIDGE, orthonormal_basis, residualise
from circakit.stats.regression import regress
from circakit.stats.sandwich import ClusterInfluence, Clusters, fit_with_influence

log = logging.getLogger(__name__)


class MesorOffsets(NamedTuple):
    """What the covariates add to each condition's mesor, and how well that is known."""

    values: Array  # (rows, conditions)
    errors: Array  # (rows, conditions, sources) A root of their covariance, in noise of variance 1.
    # The subjects' influence on each later condition's adjusted mesor, less the reference's.
    influence: ClusterInfluence | None

    def subtract_from(self, fits: list[CosinorFit]) -> list[CosinorFit]:
        """Take the offsets from the conditions' mesors, and add their errors to the fits'."""
        noise_sd = np.sqrt(np.mean([fit.noise_variance for fit in fits], axis=0))[:, None]
        adjusted = []
        for index, fit in enumerate(fits):
            coefficients = fit.coefficients.copy()
            coefficients[:, MESOR] -= self.values[:, index]
            shared_errors = fit.pad_sources(fit.n_sources + self.errors.shape[2]).shared_errors
            shared_errors[:, MESOR, fit.n_sources :] = noise_sd * self.errors[:, index]
            influence = fit.influence
            if influence is not None and self.influence is not None:
                influence = ClusterInfluence(*(array.copy() for array in influence))
                # Only differences are tested, so the later conditions carry all of the error.
                for array, on_differences in zip(influence, self.influence, strict=True):
                    array[:, MESOR] = on_differences[:, index - 1] if index > 0 else 0
            adjusted.append(
                fit._replace(
                    coefficients=coefficients, shared_errors=shared_errors, influence=influence
                )
            )
        return adjusted


def fit_mesor_offsets(
    prepared: PreparedStudy,
    rows: Array,
    conditions: list[Condition],
    subjects: list[Clusters | None],
    period: float,
) -> MesorOffsets | None:
    """Estimate the offsets of these rows of the study, or return None if there are none to find.

    There are none in the usual study, where every condition has samples in every batch.
    """
    shared, unshared = _split_covariates(prepared, conditions)
    if not unshared:
        return None
    samples = np.hstack([condition.columns for condition in conditions])
    # The conditions' own values have lost the covariates' effects, so go back to the scaled table.
    values = prepared.scaled.values[rows][:, samples]

    # Every design here is (terms, samples), with the conditions' samples end to end.
    indicators = block_diag(*(np.ones(len(condition.times)) for condition in conditions))
    rhythms = block_diag(*(_rhythm_and_drift(condition.times, period) for condition in conditions))
    # The first terms are the later conditions' differences of mesor from the reference.
    others = np.vstack([indicators[1:], indicators.sum(axis=0), rhythms, *shared.values()])
    terms = np.vstack(list(unshared.values()))
    terms -= terms.mean(axis=1, keepdims=True)

    # Only the combinations of those terms that the others cannot mimic have estimable effects.
    combinations, sizes, directions = np.linalg.svd(residualise(terms, others), full_matrices=False)
    estimable = sizes > 1e-6
    combinations = combinations[:, estimable]
    condition_means = indicators @ terms.T / indicators.sum(axis=1, keepdims=True)
    estimable_means = condition_means @ combinations
    if not np.allclose(estimable_means @ combinations.T, condition_means, atol=1e-6):
        log.warning(
            "The conditions are confounded with %s, so a change of mesor (baseline) may be due to "
            "that, and not to the condition.",
            format_names(unshared),
        )
    if not estimable.any():
        return None

    # A condition's offset is its mean of each combination, times that combination's effect.
    n_effects = estimable.sum()
    design = np.vstack([directions[estimable], orthonormal_basis(others)])
    fit = regress(values, design, ridge=FIXED_TERM_RIDGE, intercept=False)
    to_offsets = estimable_means / sizes[estimable]
    offsets = fit.coefficients[:, :n_effects] @ to_offsets.T
    errors = to_offsets @ np.linalg.cholesky(fit.unscaled_covariance[:, :n_effects, :n_effects])

    influence = None
    if by_condition := [clusters for clusters in subjects if clusters is not None]:
        labels = np.hstack([clusters.labels for clusters in by_condition])
        all_subjects = Clusters(labels, by_condition[0].n_clusters)
        design = np.vstack([others, combinations.T @ terms])[None]
        _, influence = fit_with_influence(
            values, design, fit.weights, all_subjects, n_terms=len(conditions) - 1
        )
    return MesorOffsets(offsets, errors, influence)


def _split_covariates(
    prepared: PreparedStudy, conditions: list[Condition]
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Sort the covariates into those whose every term varies in every condition, and the rest.

    Each is given by its name, as (terms, samples) with the conditions' samples end to end.
    """
    shared, unshared = {}, {}
    for name in prepared.covariates.adjust:
        terms = encode_column(prepared.study.samples, name, False)
        by_condition = [terms[:, condition.columns] for condition in conditions]
        if all(np.ptp(block, axis=1).all() for block in by_condition):
            shared[name] = np.hstack(by_condition)
        else:
            unshared[name] = np.hstack(by_condition)
    return shared, unshared


def _rhythm_and_drift(times: Array, period: float) -> Array:
    return np.vstack([cosine_design(times, period), drift_terms(times, period)])
