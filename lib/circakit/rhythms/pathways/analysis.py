"""`pathways` on a whole study: average each set's genes, and test the means as `detect` would."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from circakit.errors import InputError, option
from circakit.rhythms.conditions import Condition, row_statuses
from circakit.rhythms.detect.analysis import _check_size, _curves
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.detect.significance import typical_period
from circakit.rhythms.detect.table import tabulate_condition
from circakit.rhythms.model.nuisance import usual_shapes
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import ModelSettings
from circakit.rhythms.model.terms import independent_noise_model
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.pathways.enrichment import enrichment_p_values
from circakit.rhythms.pathways.members import (
    Membership,
    StandardisedGenes,
    group_means,
    match_members,
    standardise_genes,
)
from circakit.rhythms.pathways.result import Pathways, SetRhythms
from circakit.rhythms.prepare import prepare
from circakit.rhythms.qc.table import sample_checks
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel
from circakit.stats.multiple_testing import q_values
from circakit.study import Study

log = logging.getLogger(__name__)

DEFAULT_SIZE = (10, 500)
MOST_LEADING = 10
# A mean of many genes keeps little noise but the latent factors, and sets overlap. So the sets
# would show the factors as nearly all there is, and leave too little to measure a rhythm against.
SET_MODEL = ModelSettings(latent_factors=False)
DETECT_COLUMNS = ["p_value", "q_value", "peak_h", "peak_low_h", "peak_high_h", "amplitude"]


def analyse_pathways(
    study: Study,
    sets: Mapping[str, Sequence[str]],
    periods: PeriodRange,
    options: PrepareOptions,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    fdr: float = DEFAULT_FDR,
    min_amplitude: float = 0,
    model: RhythmDetector | None = None,
) -> Pathways:
    """Test each set for a rhythm, and for standing out, in each condition separately."""
    membership = match_members(study, sets)
    _check_size(study, periods, options.subject)
    prepared = prepare(study, periods, options)
    detector = model or RhythmDetector.load()

    tables, rhythms, counts = [], [], []
    for condition in prepared.conditions:
        genes = standardise_genes(condition, membership.gene_of_row)
        n_members = membership.matrix[:, genes.index].sum(axis=1)
        counts.append(n_members)
        means = group_means(membership.matrix[:, genes.index], genes.z_scores)
        varies = row_statuses(means, condition.times) == "ok"
        chosen = np.flatnonzero((size[0] <= n_members) & (n_members <= size[1]) & varies)
        if chosen.size:
            table, rhythm = _test_sets(
                membership, chosen, genes, condition, periods, detector, min_amplitude
            )
            tables.append(table)
            rhythms.append(rhythm)
        elif len(prepared.conditions) > 1:
            log.warning("No set could be tested in %r.", condition.name)
    if not tables:
        found = np.array(counts, dtype=int)
        raise InputError(
            f"no set has {size[0]} to {size[1]} members that can be tested: they have "
            f"{found.min()} to {found.max()}. Change {option('size')}, or check that the sets and "
            "the table name their genes alike."
        )

    # Each table is indexed by its sets' places in the file.
    results = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    log.info(
        "Testing %s of the %s sets: those with %d to %d members that can be tested.",
        *(f"{results['set'].nunique():,}", f"{len(sets):,}", *size),
    )
    return Pathways(
        results=results,
        checks=sample_checks(prepared, periods),
        study=prepared.study,
        scaled=prepared.scaled,
        conditions=prepared.conditions,
        cycle=periods.cycle,
        fdr=fdr,
        covariates=prepared.covariates.names,
        noise={rhythm.means.name: rhythm.noise for rhythm in rhythms},
        rhythms=rhythms,
    )


def _test_sets(
    membership: Membership,
    chosen: Array,
    genes: StandardisedGenes,
    condition: Condition,
    periods: PeriodRange,
    detector: RhythmDetector,
    min_amplitude: float,
) -> tuple[pd.DataFrame, SetRhythms]:
    """Test the `chosen` sets in one condition."""
    sets = membership.matrix[chosen][:, genes.index]
    n_members, times = sets.sum(axis=1), condition.times
    terms = replace(condition.sample_terms, weights=None)

    # 1. Take each set's mean through `detect`'s model.
    means = condition._replace(
        values=group_means(sets, genes.z_scores),
        status=np.full(len(chosen), "ok"),
        sample_terms=terms,
    )
    fits, noise = detector.fit(means.values, times, periods, terms, SET_MODEL)
    # With this unit, the mean of z-scores is a weighted mean of the genes on the scale analysed.
    unit = n_members / (sets @ (1 / genes.sd))
    rescaled = replace(fits, amplitude=fits.amplitude * unit)
    table = tabulate_condition(rescaled, means, periods, min_amplitude)
    in_z_scores = table.assign(amplitude=fits.amplitude)
    curves = _curves(
        means, in_z_scores, table.peak_time_h.to_numpy(), periods.can_tell_drift(times)
    )

    # 2. Set each set against the other genes. A missing value counts as its gene's mean.
    gene_model = independent_noise_model(np.nan_to_num(genes.z_scores), terms)
    period = typical_period(independent_noise_model(means.values, terms), times, periods)
    shapes = usual_shapes(times, periods, len(gene_model.fixed))
    gene_model = replace(gene_model, fixed=np.vstack([gene_model.fixed, shapes]))
    cosine = cosine_design(times, period)
    enrichment_p = enrichment_p_values(gene_model, cosine, sets)
    enrichment_q = np.full(len(chosen), np.nan)
    tested = ~np.isnan(enrichment_p)
    too_faint = table.amplitude.to_numpy() < min_amplitude
    enrichment_q[tested] = q_values(np.where(too_faint, 1, enrichment_p)[tested])

    # 3. Name the members that do most for each set's rhythm.
    names, leading = membership.genes[genes.index], _leading_members(gene_model, cosine, sets)
    about = {"set": membership.sets[chosen], "condition": condition.name}
    table = pd.DataFrame(about | {"features": n_members.astype(int)}).join(table[DETECT_COLUMNS])
    table = table.assign(
        enrichment_p_value=enrichment_p,
        enrichment_q_value=enrichment_q,
        leading=[",".join(names[members]) for members in leading],
    )
    rhythm = SetRhythms(
        membership.sets[chosen], means, curves, noise, names, genes.z_scores, sets, leading
    )
    return table.set_axis(chosen), rhythm


def _leading_members(genes: LinearModel, cosine: Array, sets: csr_array) -> list[Array]:
    """List each set's members whose waves reach furthest along the set's own, from the furthest."""
    waves = genes.fit(cosine).coefficients
    leading = []
    for members in np.split(sets.indices, sets.indptr[1:-1]):
        contributions = waves[members] @ waves[members].mean(axis=0)
        # A leading member does at least its share. Rounding must not decide between equals.
        excess = (contributions - contributions.mean()).round(12)
        order = np.argsort(-excess, kind="stable")[:MOST_LEADING]
        leading.append(members[order[excess[order] >= 0]])
    return leading
