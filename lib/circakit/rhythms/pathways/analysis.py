"""`pathways` on a whole study: average each set's genes, and test the means as `detect` would."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from circakit.errors import InputError, option
from circakit.rhythms.conditions import row_statuses
from circakit.rhythms.detect.analysis import _check_size
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.pathways.members import (
    group_means,
    match_members,
    standardise_genes,
)
from circakit.rhythms.pathways.result import Pathways
from circakit.rhythms.pathways.set_tests import run_set_tests
from circakit.rhythms.prepare import prepare
from circakit.rhythms.qc.table import sample_checks
from circakit.rhythms.result import DEFAULT_FDR
from circakit.study import Study

log = logging.getLogger(__name__)

DEFAULT_SIZE = (10, 500)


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
        genes = standardise_genes(condition, membership)
        members = membership.matrix[:, genes.places]
        n_members = members.sum(axis=1)
        counts.append(n_members)
        chosen = np.flatnonzero((size[0] <= n_members) & (n_members <= size[1]))
        # Two members may cancel, and leave a mean that is constant.
        means = group_means(members[chosen], genes.z_scores)
        chosen = chosen[row_statuses(means, condition.times) == "ok"]
        if chosen.size:
            names = membership.sets[chosen]
            table, rhythm = run_set_tests(
                names, members[chosen], genes, condition, periods, detector, min_amplitude
            )
            tables.append(table.set_axis(chosen))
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
    tested = f"{results['set'].nunique():,} of the {len(sets):,} sets"
    log.info("Tested %s: those with %d to %d members that can be tested.", tested, *size)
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
