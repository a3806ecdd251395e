"""Learning what a stopped clock looks like, from knock-outs beside their controls."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.clock_genes import SYMBOLS
from circakit.research.datasets.timed_samples import profiles_of
from circakit.stats.arrays import Array
from circakit.timing.shipped.stopped import StoppedClocks


class Knockout(NamedTuple):
    """A study's knock-out of the clock."""

    name: str
    condition: str  # Its name in the study's samples.
    genes: tuple[str, ...]  # Those deleted.


KNOCKOUTS = {
    "aviram2021": Knockout("Per1/2 knock-out", "PerDKO", ("Per1", "Per2")),
    "cho2012": Knockout("Rev-erb knock-out", "knockout", ("Nr1d1", "Nr1d2")),
    "weger2021": Knockout("Cry1/2 knock-out", "CRY_KO", ("Cry1", "Cry2")),
    "yang2016": Knockout("Bmal1 knock-out", "KO", ("Arntl",)),
}
# In doublings, as a root mean square over genes. A state nearer than this to the daily mean is
# already known as no clock at all.
LEAST_DISTINCT_STATE = 0.5
# Another tissue, or another allele, may go further the same way.
STOPPED_STATE_GAINS = (1.0, 1.5)


def is_knockout(samples: pd.DataFrame) -> pd.Series:
    """Say for each sample whether it is from one of KNOCKOUTS."""
    conditions = {study: knockout.condition for study, knockout in KNOCKOUTS.items()}
    return samples.condition == samples.study.map(conditions)


def resting_states(controls: pd.DataFrame, perturbed: pd.DataFrame) -> dict[str, Array]:
    """Return for each study how far its knock-outs' genes rest from the controls' daily means.

    `controls` must include those that a knock-out's data set repeats.
    """
    states = {}
    for study, knockouts in perturbed[is_knockout(perturbed)].groupby("study"):
        matched = controls_of(knockouts, controls)
        if len(matched):
            state = profiles_of(knockouts).mean(axis=0) - profiles_of(matched).mean(axis=0)
            state = np.nan_to_num(state - np.nanmedian(state))
            # What is left of the deleted genes' own RNA depends on the allele.
            deleted = np.isin(SYMBOLS, KNOCKOUTS[str(study)].genes)
            states[str(study)] = np.where(deleted, 0, state)
    return states


def controls_of(group: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """Pick the controls of a group's study and material, from its own data set if that has any."""
    first = group.iloc[0]
    matched = controls[(controls.study == first.study) & (controls.material == first.material)]
    same_dataset = matched[matched.dataset == first.dataset]
    return same_dataset if len(same_dataset) else matched


def fit_stopped_clocks(states: list[Array]) -> StoppedClocks | None:
    """Build the model of stopped clocks from resting states. Returns None if there are none."""
    if not states:
        return None
    stacked = np.array(states)
    distinct = stacked[np.sqrt((stacked**2).mean(axis=1)) > LEAST_DISTINCT_STATE]
    return StoppedClocks(
        known=np.vstack([gain * distinct for gain in STOPPED_STATE_GAINS]),
        spread=stacked.T @ stacked / len(stacked),
    )
