"""The tests of the sets in one condition, as a list of steps."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from circakit.rhythms.conditions import Condition
from circakit.rhythms.detect.analysis import _curves
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.detect.significance import typical_period
from circakit.rhythms.detect.table import tabulate_condition
from circakit.rhythms.model.noise import NoiseModel, fit_noise_model
from circakit.rhythms.model.nuisance import nuisance_models, usual_shapes
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.model.shared_noise import candidate_correlations
from circakit.rhythms.model.terms import SampleTerms, independent_noise_model
from circakit.rhythms.pathways.enrichment import enrichment_p_values
from circakit.rhythms.pathways.members import StandardisedGenes, group_means
from circakit.rhythms.pathways.result import SetRhythms
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.multiple_testing import q_values

MOST_LEADING = 10
# The latent factors are learnt from the genes. Sets overlap, so factors that were learnt from their
# means would seem better known than they are, and would depend on which sets are in the file.
SET_MODEL = ModelSettings(latent_factors=False)
DETECT_COLUMNS = ["p_value", "q_value", "peak_h", "peak_low_h", "peak_high_h", "amplitude"]


class GeneNoise(NamedTuple):
    """What the genes of one condition show together."""

    noise: NoiseModel
    cosine: Array  # (2, samples) At the period that their rhythms have in common.
    shapes: Array  # (terms, samples) What many of them may do besides: drift, and a harmonic.


def run_set_tests(
    names: Array,
    sets: csr_array,
    genes: StandardisedGenes,
    condition: Condition,
    periods: PeriodRange,
    detector: RhythmDetector,
    min_amplitude: float,
) -> tuple[pd.DataFrame, SetRhythms]:
    """Test the `sets` (sets, genes) of these `names`. Gives their rows, and what figures draw."""
    n_members, times = sets.sum(axis=1), condition.times
    terms = replace(condition.sample_terms, weights=None)

    # 1. Learn the noise from all the genes, as `detect` does.
    noise, cosine, shapes = _fit_gene_noise(genes, times, periods, terms)

    # 2. Take each set's mean through `detect`'s test, beside the genes' latent factors.
    means = condition._replace(
        values=group_means(sets, genes.z_scores),
        status=np.full(len(names), "ok"),
        sample_terms=replace(terms, factors=noise.model.random),
    )
    fits, set_noise = detector.fit(means.values, times, periods, means.sample_terms, SET_MODEL)
    # In this unit, a mean of z-scores is a weighted mean of the genes on the scale analysed.
    unit = n_members / (sets @ (1 / genes.sd))
    rescaled = replace(fits, amplitude=fits.amplitude * unit)
    rhythms = tabulate_condition(rescaled, means, periods, min_amplitude)

    # 3. Compare each set with the other genes. A missing value counts as its gene's mean.
    gene_model = replace(
        noise.average_model,
        values=np.nan_to_num(genes.z_scores),
        weights=np.ones(genes.z_scores.shape),
        fixed=np.vstack([noise.model.fixed, shapes]),
    )
    waves = gene_model.fit(cosine)
    enrichment_p = enrichment_p_values(gene_model, waves, cosine, sets)
    tested, too_faint = ~np.isnan(enrichment_p), rescaled.amplitude < min_amplitude
    enrichment_q = np.full(len(names), np.nan)
    enrichment_q[tested] = q_values(np.where(too_faint, 1, enrichment_p)[tested])

    # 4. Name the members that do most for each set's rhythm.
    leading = _leading_members(waves.coefficients, sets)

    about = {"set": names, "condition": condition.name, "features": n_members.astype(int)}
    table = pd.DataFrame(about).join(rhythms[DETECT_COLUMNS])
    table["enrichment_p_value"], table["enrichment_q_value"] = enrichment_p, enrichment_q
    table["leading"] = [",".join(genes.names[members]) for members in leading]
    in_z_scores, peaks = rhythms.assign(amplitude=fits.amplitude), rhythms.peak_time_h.to_numpy()
    return table, SetRhythms(
        names=names,
        means=means,
        curves=_curves(means, in_z_scores, peaks, periods.can_tell_drift(times)),
        noise=set_noise._replace(factors=noise.n_factors),
        genes=genes.names,
        z_scores=genes.z_scores,
        members=sets,
        leading=leading,
    )


def _fit_gene_noise(
    genes: StandardisedGenes, times: Array, periods: PeriodRange, terms: SampleTerms
) -> GeneNoise:
    model = independent_noise_model(genes.z_scores * genes.sd[:, None], terms)
    cosine = cosine_design(times, typical_period(model, times, periods))
    shapes = usual_shapes(times, periods, len(model.fixed))
    candidates = candidate_correlations(times, periods, np.zeros(len(times), int), terms.subjects)
    nuisance = nuisance_models(times, periods)
    noise = fit_noise_model(model, genes.level, cosine, shapes, nuisance, candidates, FULL_MODEL)
    return GeneNoise(noise, cosine, shapes)


def _leading_members(waves: Array, sets: csr_array) -> list[Array]:
    """List each set's members whose waves reach furthest along the set's own, from the furthest."""
    leading = []
    for members in np.split(sets.indices, sets.indptr[1:-1]):
        contributions = waves[members] @ waves[members].mean(axis=0)
        # A leading member does at least its share. Rounding must not decide between equals.
        excess = (contributions - contributions.mean()).round(12)
        order = np.argsort(-excess, kind="stable")[:MOST_LEADING]
        leading.append(members[order[excess[order] >= 0]])
    return leading
