"""Whether the change between conditions differs between the levels of a second factor."""

from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.changes import LevelChanges
from circakit.rhythms.compare.cosinor_fit import CosinorFit
from circakit.rhythms.compare.pooled import q_value_weights
from circakit.rhythms.compare.significance import wave_contrast_p_values
from circakit.rhythms.compare.wald import reference_contrasts
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.stats.arrays import Array
from circakit.stats.weighting import weighted_q_values


class InteractionTest(NamedTuple):
    """The outcome for the features that were tested in every level."""

    tested: Array  # (features,) Which those are.
    p_value: Array  # (rows,)
    q_value: Array  # (rows,)


def interaction_test(
    levels: list[LevelChanges], settings: ModelSettings = FULL_MODEL
) -> InteractionTest:
    """Test each feature against the same change of wave in every level, at the stated period."""
    tested = np.all([level.tested for level in levels], axis=0)
    if not tested.any():
        return InteractionTest(tested, np.empty(0), np.empty(0))

    joint_by_level, separate = [], []
    for level in levels:
        rows = tested[level.tested]
        joint_by_level.append([fit.rows(rows) for fit in level.changes.fits.joint])
        separate += [fit.rows(rows) for fit in level.changes.fits.separate]

    # Each contrast is a difference of differences: between conditions, and then between levels.
    n_conditions = len(joint_by_level[0])
    contrasts = np.kron(reference_contrasts(len(levels)), reference_contrasts(n_conditions))
    p_value = wave_contrast_p_values(_join_levels(joint_by_level), contrasts)
    weights = q_value_weights(p_value, separate, settings)
    return InteractionTest(tested, p_value, weighted_q_values(p_value, weights))


def _join_levels(fits_by_level: list[list[CosinorFit]]) -> list[CosinorFit]:
    """List all the levels' fits. They were fitted apart, so each keeps its own sources of error."""
    n_sources = sum(fits[0].n_sources for fits in fits_by_level)
    joined, start = [], 0
    for fits in fits_by_level:
        joined += [fit.pad_sources(n_sources, start) for fit in fits]
        start += fits[0].n_sources
    return joined
