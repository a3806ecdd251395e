"""The human clock: the mouse's, on orthologues, turned to the wall clock and made less sure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.clock_genes import HUMAN
from circakit.research.datasets.timed_samples import profiles_of, study_weights
from circakit.research.training.clock.calibration import calibrated
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.cohort import cohort_log_likelihoods
from circakit.timing.group_fits import ClockAxes, fit_wave
from circakit.timing.mixture import HARMONICS, UNKNOWN_TISSUE, Mixture
from circakit.timing.model import ClockModel, Prediction, UsualClock, predict

# Fewer than the mouse's, since published human panels are small.
FEWEST_GENES = 7
# One biopsy is seldom good to 6 h, and a wide interval still says more than none.
WIDEST_MARGIN_H = 8.0
# In squared doublings: how far a human gene may be from its mouse orthologue.
BASELINE_VARIANCE, RHYTHM_VARIANCE = 0.5, 0.1


def human_clock(mouse: ClockModel, samples: pd.DataFrame) -> ClockModel:
    """People set only the offset, one gain, and the limits of what is `ok`."""
    spread_h = mouse.usual.shift_sd_h
    mouse = replace(
        mouse,
        panel=HUMAN,
        fewest_genes=FEWEST_GENES,
        detailed=None,
        stopped=None,
        usual=UsualClock(),
    )
    offset, times = offset_h(mouse, samples), samples.time_h.to_numpy()
    gain = float(np.mean([_strength(mouse, own) for _, own in samples.groupby("study")]))
    alone, cohort = (_turned(own, offset, gain) for own in (mouse.alone, mouse.cohort))
    unit = np.eye(len(HUMAN.symbols))
    alone = alone._replace(covariances=alone.covariances + BASELINE_VARIANCE * unit)
    cohort = cohort._replace(covariances=cohort.covariances + RHYTHM_VARIANCE * unit)
    # Two studies cannot show how much studies differ, so each is also moved as mouse studies are.
    moved = pd.concat([samples.assign(time_h=times + way * spread_h) for way in (-1, 1)])
    one_by_one, together = (
        Prediction(*np.tile(_by_study(mixture, samples, cohort=whole), 2))
        for mixture, whole in ((alone, False), (cohort, True))
    )
    misfit, widening = mouse.alone_limits.worst_misfit, mouse.alone_limits.widening
    limits = calibrated(moved, one_by_one, worst_misfit=misfit, widest_margin_h=WIDEST_MARGIN_H)
    return replace(
        mouse,
        alone=alone,
        cohort=cohort,
        # A mouse tissue that a human one resembles says nothing of how strong its clock should be.
        detailed=alone.of_tissue(UNKNOWN_TISSUE),
        # The model cannot know people better than it knows mice.
        alone_limits=limits._replace(widening=max(limits.widening, widening)),
        cohort_limits=calibrated(
            moved,
            together,
            worst_misfit=mouse.cohort_limits.worst_misfit,
            lowest_odds=_lowest_odds(cohort, samples),
        ),
    )


def _lowest_odds(cohort: Mixture, samples: pd.DataFrame) -> float:
    """Half way between a whole study's odds of a clock and those of its samples of one time."""
    whole, parts = (
        np.median(
            [
                predict(cohort_log_likelihoods(cohort, profiles_of(own))).clock_odds[0]
                for _, own in samples.groupby(columns)
            ]
        )
        for columns in (["study"], ["study", "time_h"])
    )
    return float(whole + parts) / 2


def offset_h(mouse: ClockModel, samples: pd.DataFrame) -> float:
    """The mouse model's time, less the wall clock's."""
    gaps = _by_study(mouse.cohort, samples, cohort=True).time - samples.time_h.to_numpy()
    mean = study_weights(samples.study) @ to_circle(gaps)
    return float(circular_difference(from_circle(mean[None]), 0)[0])


def _by_study(mixture: Mixture, samples: pd.DataFrame, *, cohort: bool) -> Prediction:
    columns = np.empty((len(Prediction._fields), len(samples)))
    for rows in samples.groupby("study").indices.values():
        profiles = profiles_of(samples.iloc[rows])
        columns[:, rows] = predict(
            cohort_log_likelihoods(mixture, profiles)
            if cohort
            else mixture.log_likelihoods(profiles)
        )
    return Prediction(*columns)


def _strength(mouse: ClockModel, study: pd.DataFrame) -> float:
    axes = ClockAxes.of(mouse, [profiles_of(study)], UNKNOWN_TISSUE)
    return (
        1 if axes is None else fit_wave(axes, profiles_of(study), study.time_h.to_numpy()).strength
    )


def _turned(mixture: Mixture, hours: float, gain: float) -> Mixture:
    """Its rhythm at t becomes the old one's at t + hours."""
    waves: Array = mixture.rhythm[:, 0::2] + 1j * mixture.rhythm[:, 1::2]
    waves = (
        gain * waves * np.exp(-2j * np.pi * hours / DAY_H * np.arange(1, HARMONICS + 1)[:, None])
    )
    rhythm = np.stack([waves.real, waves.imag], axis=2).reshape(mixture.rhythm.shape)
    return mixture._replace(rhythm=rhythm)
