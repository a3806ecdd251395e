"""Find samples that were pasted twice, as a day often is to draw two, and count each of them once.

A copy repeats its original's noise, and noise that repeats a cycle later looks like a rhythm. But
honest samples can be identical too, if the rows are few, coarse or free of noise. So identical
samples are copies only if their noise could not have agreed by chance.
"""

import logging
from collections import defaultdict

import numpy as np

from circakit.errors import format_names
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.study import Study

log = logging.getLogger(__name__)

# The most that may be risked, in one study, of taking honest samples for copies.
FALSE_COPY_RISK = 1e-6
# A row's noise is what this many harmonics leave, or as many as its times allow.
WAVEFORM_HARMONICS = 3
# Values that differ by less than this share of their size differ only by rounding.
FLOAT_RESOLUTION = 1e-6


def drop_copies(study: Study, cycle: float) -> tuple[Study, str]:
    """Keep the earliest of each sample's copies in a condition, and say which were left out.

    A sample that two conditions share, as a common baseline is, counts once in each.
    """
    original_of: dict[int, int] = {}
    shared: list[int] = []
    for copies in _find_copies(study, cycle):
        first_in_condition: dict[str, int] = {}
        for sample in copies:
            first = first_in_condition.setdefault(study.conditions[sample], sample)
            if first != sample:
                original_of[sample] = first
        if len(first_in_condition) > 1:
            shared.extend(first_in_condition.values())
    if shared:
        log.warning(
            "The same values are in more than one condition, and count once in each: %s. Check "
            "that no column was pasted by mistake.",
            format_names(study.names[shared]),
        )
    if not original_of:
        return study, ""
    dropped, originals = list(original_of), list(dict.fromkeys(original_of.values()))
    note = (
        f"{format_names(study.names[dropped])} left out as "
        f"{'a copy' if len(dropped) == 1 else 'copies'} of {format_names(study.names[originals])}"
    )
    return study.take(np.delete(np.arange(len(study.samples)), dropped)), note


def _find_copies(study: Study, cycle: float) -> list[list[int]]:
    """List each set of samples that are copies of each other, in order of time and then of name."""
    by_values = defaultdict(list)
    for sample in np.lexsort((study.names, study.times)).tolist():
        # Adding 0 turns -0 into 0, whose bytes differ.
        by_values[(study.values[:, sample] + 0).tobytes()].append(sample)
    identical = list(by_values.values())
    if len(identical) == len(study.samples):
        return []

    conditions, n_pairs = study.conditions, len(study.samples) * (len(study.samples) - 1) / 2
    log_chances = np.zeros(len(identical))
    for name in study.condition_order:
        in_condition = [[one for one in same if conditions[one] == name] for same in identical]
        present = [number for number, samples in enumerate(in_condition) if samples]
        distinct = [in_condition[number][0] for number in present]
        values = study.values[:, distinct]
        tie_chances = _tie_chances(values, study.times[distinct], cycle)
        for column, number in enumerate(present):
            if len(identical[number]) > 1:
                log_chance = _log_chance_of_twin(values, column, tie_chances)
                log_chances[number] = min(log_chances[number], log_chance)
    are_copies = log_chances < np.log(FALSE_COPY_RISK / n_pairs)
    return [identical[number] for number in np.flatnonzero(are_copies)]


def _tie_chances(values: Array, times: Array, cycle: float) -> Array:
    """Give each row's chance that its noise makes two samples equal, erring on the high side.

    `values` is (rows, samples). A waveform may be smooth only in logs, so both scales are tried.
    """
    n_phases = len(np.unique((times % cycle).round(6)))
    harmonics = int(np.clip((n_phases - 2) // 2, 1, WAVEFORM_HARMONICS))
    design = cosine_design(times, cycle, harmonics)
    positive = ~(values <= 0).any(axis=1, keepdims=True)
    logs = np.log(values, out=values.copy(), where=positive)

    chances = np.zeros(len(values))
    for rows in (values, logs):
        # No row is recorded more coarsely than the least step between its values.
        steps = np.diff(np.sort(rows, axis=1), axis=1)
        real = steps > FLOAT_RESOLUTION * np.fmax.reduce(np.abs(rows), axis=1, keepdims=True)
        step = np.min(steps, axis=1, where=real, initial=np.inf)
        fit = regress(rows, design)
        variance = fit.rss / np.where(fit.df_residual > 0, fit.df_residual, np.inf)
        # The difference of two normal errors has a density of 1 / sqrt(4 pi variance) at 0.
        with np.errstate(divide="ignore", invalid="ignore"):
            chances = np.maximum(chances, np.fmin(step / np.sqrt(4 * np.pi * variance), 1))
    return chances


def _log_chance_of_twin(values: Array, column: int, tie_chances: Array) -> float:
    """Give the log of the chance that an honest sample equals this column of `values` throughout.

    Zeros, and values that recur in their row, may be floors that many rows reach together, so they
    are no evidence. A value that recurs down the column, as a reference's 1 does, counts once.
    """
    sample = values[:, column]
    telling = ((values == sample[:, None]).sum(axis=1) == 1) & (sample != 0)
    distinct, which = np.unique(sample[telling], return_inverse=True)
    chances = np.zeros(len(distinct))
    np.maximum.at(chances, which, tie_chances[telling])
    return float(np.log(chances).sum())
