"""The human clock: the mouse's, on orthologues, turned to the wall clock and made less sure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.clock_genes import HUMAN
from circakit.research.datasets.timed_samples import profiles_of, study_weights
from circakit.research.training.clock.calibration import calibrate
from circakit.research.training.clock.course_fits import from_phasors, to_phasors
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.shipped.cohort import Adaptation, cohort_log_likelihoods
from circakit.timing.shipped.mixture import CLOCK_HARMONICS, UNKNOWN_TISSUE, Mixture
from circakit.timing.shipped.model import ClockModel, UsualClock
from circakit.timing.shipped.prediction import PosteriorSummary, summarise_posterior
from circakit.timing.verdicts.axes import ClockAxes
from circakit.timing.verdicts.course import fit_time_course

# Fewer than the mouse's, since published human panels are small.
FEWEST_HUMAN_GENES = 7
# One biopsy is seldom good to 6 h, and a wide interval still says more than none.
WIDEST_HUMAN_MARGIN_H = 8.0
# In squared doublings: how far a human gene may be from its mouse orthologue.
ORTHOLOGUE_BASELINE_VARIANCE = 0.5
ORTHOLOGUE_RHYTHM_VARIANCE = 0.03
# No human baseline is known, so a sample must show its clock by odds of e to 1, and not just even.
LEAST_HUMAN_LOG_ODDS = 1.0


def fit_human_clock(mouse: ClockModel, samples: pd.DataFrame) -> ClockModel:
    """Adapt the mouse clock to people.

    The timed human `samples` set only an offset in time, one gain, and the limits of what is `ok`.
    """
    spread_h = mouse.usual.shift_sd_h
    model = replace(
        mouse,
        panel=HUMAN,
        fewest_genes=FEWEST_HUMAN_GENES,
        detailed=None,
        stopped=None,
        usual=UsualClock(),
        clockless=mouse.clockless and mouse.clockless._replace(least_log_odds=LEAST_HUMAN_LOG_ODDS),
    )
    offset = wall_clock_offset_h(model, samples)
    gain = float(np.mean([_strength(model, study) for _, study in samples.groupby("study")]))
    alone = _adapt_mixture(model.alone, offset, gain, ORTHOLOGUE_BASELINE_VARIANCE)
    cohort = _adapt_mixture(model.cohort, offset, gain, ORTHOLOGUE_RHYTHM_VARIANCE)

    # So few studies cannot show how much studies differ, so each counts twice: early and late by as
    # much as mouse studies are.
    times = samples.time_h.to_numpy()
    moved = pd.concat(
        [
            samples.assign(time_h=times + shift, study=samples.study + name)
            for name, shift in ((" early", -spread_h), (" late", spread_h))
        ]
    )
    alone_limits = calibrate(
        moved,
        PosteriorSummary(*np.tile(_predict_by_study(alone, samples), 2)),
        worst_misfit=mouse.alone_limits.worst_misfit,
        widest_margin_h=WIDEST_HUMAN_MARGIN_H,
    )
    cohort_limits = calibrate(
        moved,
        PosteriorSummary(*np.tile(_predict_by_study(cohort, samples, model.adaptation), 2)),
        worst_misfit=mouse.cohort_limits.worst_misfit,
        lowest_odds=_lowest_log_odds(cohort, samples, model.adaptation),
    )
    # The model cannot know people better than it knows mice.
    widening = max(alone_limits.widening, mouse.alone_limits.widening)
    return replace(
        model,
        alone=alone,
        cohort=cohort,
        # A mouse tissue that a human one resembles says nothing of how strong its clock should be.
        detailed=alone.of_tissue(UNKNOWN_TISSUE),
        alone_limits=alone_limits._replace(widening=widening),
        cohort_limits=cohort_limits,
    )


def wall_clock_offset_h(mouse: ClockModel, samples: pd.DataFrame) -> float:
    """Return how far the mouse model reads ahead of the wall clock, with studies counting alike."""
    leads = (
        _predict_by_study(mouse.cohort, samples, mouse.adaptation).time - samples.time_h.to_numpy()
    )
    mean_point = study_weights(samples.study) @ to_circle(leads)
    return float(circular_difference(from_circle(mean_point[None]), 0)[0])


def _strength(model: ClockModel, study: pd.DataFrame) -> float:
    """Measure a study's rhythm against the usual mouse one, or return 1 if it has too few genes."""
    profiles = profiles_of(study)
    axes = ClockAxes.for_groups(model, [profiles], UNKNOWN_TISSUE)
    if axes is None:
        return 1
    return fit_time_course(axes, profiles, study.time_h.to_numpy()).strength


def _adapt_mixture(mixture: Mixture, hours: float, gain: float, variance: float) -> Mixture:
    """Make the rhythm at t `gain` times the old one at t + `hours`, and add to each variance."""
    harmonics = np.arange(1, CLOCK_HARMONICS + 1)[:, None]
    rotation = np.exp(-2j * np.pi * hours / DAY_H * harmonics)
    return mixture._replace(
        rhythm=from_phasors(gain * to_phasors(mixture.rhythm) * rotation),
        covariances=mixture.covariances + variance * np.eye(len(HUMAN.symbols)),
    )


def _predict_by_study(
    mixture: Mixture, samples: pd.DataFrame, adaptation: Adaptation | None = None
) -> PosteriorSummary:
    """Predict each sample's time, alone or, given an `adaptation`, with its study as a cohort."""
    columns = np.empty((len(PosteriorSummary._fields), len(samples)))
    for rows in samples.groupby("study").indices.values():
        profiles = profiles_of(samples.iloc[rows])
        if adaptation:
            likelihoods = cohort_log_likelihoods(mixture, profiles, adaptation)
        else:
            likelihoods = mixture.log_likelihoods(profiles)
        columns[:, rows] = summarise_posterior(likelihoods)
    return PosteriorSummary(*columns)


def _lowest_log_odds(mixture: Mixture, samples: pd.DataFrame, adaptation: Adaptation) -> float:
    """Set the limit half way between whole studies' log odds of a clock and single times'."""

    def median_log_odds(cohort_columns: list[str]) -> float:
        log_odds = []
        for _, cohort in samples.groupby(cohort_columns):
            # A cohort's samples share one value.
            log_odds.append(_predict_by_study(mixture, cohort, adaptation).clock_log_odds[0])
        return float(np.median(log_odds))

    return (median_log_odds(["study"]) + median_log_odds(["study", "time_h"])) / 2
