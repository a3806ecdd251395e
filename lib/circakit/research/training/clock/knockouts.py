"""Learning what a stopped clock looks like, from knock-outs beside their controls."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.clock_genes import SYMBOLS
from circakit.research.datasets.timed_samples import profiles_of
from circakit.stats.arrays import Array
from circakit.timing.stopped import StoppedClocks


class Knockout(NamedTuple):
    name: str
    condition: str
    genes: tuple[str, ...]


KNOCKOUTS = {
    "aviram2021": Knockout("Per1/2 knock-out", "PerDKO", ("Per1", "Per2")),
    "cho2012": Knockout("Rev-erb knock-out", "knockout", ("Nr1d1", "Nr1d2")),
    "weger2021": Knockout("Cry1/2 knock-out", "CRY_KO", ("Cry1", "Cry2")),
    "yang2016": Knockout("Bmal1 knock-out", "KO", ("Arntl",)),
}
# In doublings, as a root mean square over genes. A state nearer than this to the daily mean is
# already known as no clock at all.
LEAST_DISTINCT = 0.5
# Another tissue, or another allele, may go further the same way.
GAINS = (1.0, 1.5)


def is_knockout(samples: pd.DataFrame) -> pd.Series:
    return samples.condition == samples.study.map({s: k.condition for s, k in KNOCKOUTS.items()})


def resting_states(controls: pd.DataFrame, perturbed: pd.DataFrame) -> dict[str, Array]:
    """By study: how far each gene rests from its daily mean. `controls` includes repeats."""
    states = {}
    for study, own in perturbed[is_knockout(perturbed)].groupby("study"):
        beside = controls_of(own, controls)
        if len(beside):
            gaps = profiles_of(own).mean(axis=0) - profiles_of(beside).mean(axis=0)
            gaps = np.nan_to_num(gaps - np.nanmedian(gaps))
            # What is left of the deleted genes' own RNA depends on the allele.
            states[str(study)] = np.where(np.isin(SYMBOLS, KNOCKOUTS[str(study)].genes), 0, gaps)
    return states


def controls_of(group: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """Those of its study and material; from its own data set, if that has any."""
    first = group.iloc[0]
    own = controls[(controls.study == first.study) & (controls.material == first.material)]
    return own[own.dataset == first.dataset] if first.dataset in set(own.dataset) else own


def stopped_clocks(states: list[Array]) -> StoppedClocks | None:
    if not states:
        return None
    every = np.array(states)
    distinct = every[np.sqrt((every**2).mean(axis=1)) > LEAST_DISTINCT]
    return StoppedClocks(
        np.vstack([gain * distinct for gain in GAINS]), every.T @ every / len(every)
    )
