"""Choosing the fit that suits each group's design, and turning its estimate into a verdict.

A group is the samples of one condition. docs/clock.md has the rules as a table.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.result import USUAL_CLOCK
from circakit.timing.shipped.mixture import UNKNOWN_TISSUE
from circakit.timing.shipped.model import ClockModel
from circakit.timing.verdicts.axes import ClockAxes, ShiftAndStrength
from circakit.timing.verdicts.course import (
    ClockFit,
    against_reference,
    against_usual_clock,
    fit_time_course,
    strength_without_times,
)
from circakit.timing.verdicts.one_time import ControlClock, TimedProfiles, fit_beside_controls

GROUP_TABLE_COLUMNS = [
    "condition",
    "samples",
    "verdict",
    *ShiftAndStrength._fields,
    "compared_with",
]
FEWEST_IN_COURSE = 3
# Times whose mean resultant length is under this, as two 6 h apart are, make a time course.
MOST_BUNCHED_COURSE = 0.75
RHYTHM_P = 0.05
CLEAR_RHYTHM_P = 0.001
# For `stopped`, the top of the strength's interval must be under these, with a rhythm and without.
STOPPED_TOP = 0.25
STOPPED_TOP_IF_FLAT = 0.5
# For `damped`, the strength must be under the first, and the top of its interval under the second.
DAMPED_STRENGTH = 2 / 3
DAMPED_TOP = 0.8
# Healthy tissues differ so much that, without a reference, the top must be lower.
DAMPED_TOP_ALONE = 0.5
LEAST_SHIFT_H = 1.0
# At one time of day: limits on the distance from a known stop, over that from a running clock.
LIKE_A_STOP = 0.85
UNLIKE_A_STOP = 1.2
# At one time of day, `running` must rule out a halving, and a shift of this much.
HALVED = 0.5
LARGE_SHIFT_H = 3.0
# The tissue's usual strength is known this well, in logs, where controls show which tissue it is.
CONTROL_LOG_STRENGTH_SD = 0.25
# Controls that read this far from their stated time were not timed in the model's hours.
MISTIMED_H = 4.0


class Group(NamedTuple):
    """The samples of one condition."""

    name: str
    profiles: Array  # (samples, genes)
    stated: Array | None  # The sheet's times.
    predicted: Array  # The model's times.
    reliable: Array  # Whether each predicted time is `ok`.
    margins: Array  # Each predicted time's margin of error.

    @property
    def is_course(self) -> bool:
        """Whether the stated times are spread around the clock."""
        return self.stated is not None and _around_the_clock(self.stated)

    @property
    def reads_as_course(self) -> bool:
        """Whether the predicted times are mostly reliable, and spread around the clock."""
        return self.mostly_reliable and _around_the_clock(self.predicted[self.reliable])

    @property
    def mostly_reliable(self) -> bool:
        """Whether at least half of the predicted times are `ok`."""
        return bool(self.reliable.mean() >= 0.5)

    @property
    def lead_h(self) -> float:
        """How far the predicted times are ahead of the stated ones, or of 0, as a circular mean."""
        leads = self.predicted if self.stated is None else self.predicted - self.stated
        mean_point = to_circle(leads).mean(axis=0, keepdims=True)
        return float(circular_difference(from_circle(mean_point), 0)[0])

    @property
    def timed_profiles(self) -> TimedProfiles:
        """The profiles with their stated times, or all at time 0 if none are stated."""
        return TimedProfiles(self.profiles, np.zeros(1) if self.stated is None else self.stated)


class Judgement(NamedTuple):
    """A verdict on a group's clock, and the estimate behind it."""

    verdict: str
    estimate: ShiftAndStrength = ShiftAndStrength()


def judge_groups(
    groups: Sequence[Group],
    model: ClockModel,
    *,
    reference: str | None = None,
    tissue: str | None = None,
    cohort: bool = False,
) -> pd.DataFrame:
    """Return a row for each group, with its verdict, its shift and its strength.

    A group is compared with the one named `reference` if that one's clock runs and their designs
    allow it, and otherwise with the model's usual clock. `cohort` declares that groups without
    stated times were collected around the clock.
    """
    named = (group for group in groups if group.name == reference and len(group.profiles))
    controls = next(named, None)
    of_controls = None if controls is None else _judge_reference(controls, model, tissue, cohort)

    rows = []
    for group in groups:
        judgement = None
        if group is controls:
            judgement = of_controls
        elif controls is not None and of_controls is not None and len(group.profiles):
            judgement = _judge_against_controls(group, controls, model, tissue, cohort)
        compared_with = reference if judgement else USUAL_CLOCK
        verdict, estimate = judgement or _judge_alone(group, model, tissue, cohort)
        if verdict == "stopped":
            estimate = estimate._replace(shift_h=np.nan, shift_low_h=np.nan, shift_high_h=np.nan)
        rows.append((group.name, len(group.profiles), verdict, *estimate, compared_with))
    table = pd.DataFrame(rows, columns=GROUP_TABLE_COLUMNS)
    return table.astype(dict.fromkeys(ShiftAndStrength._fields, float))


def _judge_reference(
    controls: Group, model: ClockModel, tissue: str | None, cohort: bool
) -> Judgement | None:
    """Judge the reference itself. Returns None if its clock is stopped, so that it is of no use."""
    verdict = _judge_alone(controls, model, tissue, cohort).verdict
    if verdict == "stopped":
        return None
    # One time of day cannot show that controls run, so they are taken to if they look usual.
    if verdict == "shifted" or (not controls.is_course and controls.mostly_reliable):
        verdict = "running"
    return Judgement(verdict, ShiftAndStrength(0, 0, 0, 1, 1, 1))


def _judge_alone(group: Group, model: ClockModel, tissue: str | None, cohort: bool) -> Judgement:
    """Judge a group against the model's usual clock."""
    axes = ClockAxes.for_groups(model, [group.profiles], tissue) if len(group.profiles) else None
    if axes is None:
        return Judgement("undetermined")

    if (fit := _fit_if_course(group, axes)) is not None:
        clear = fit.p_value < CLEAR_RHYTHM_P
        # A healthy spleen's rhythm is a fifth of the usual one, so a new tissue's may be too. It is
        # then not damped if it is clear, and not stopped just because it is too faint to show.
        is_new = axes.tissue == UNKNOWN_TISSUE
        return _classify(
            against_usual_clock(fit, model.usual),
            rhythmic=fit.p_value < RHYTHM_P,
            clear=clear,
            damped_top=0 if is_new and clear else DAMPED_TOP_ALONE,
            flat_top=STOPPED_TOP if is_new else STOPPED_TOP_IF_FLAT,
        )
    if group.stated is None and cohort and len(group.profiles) >= FEWEST_IN_COURSE:
        estimate = strength_without_times(axes, group.profiles, None, model.usual)
        return _classify(estimate, rhythmic=group.reads_as_course, damped_top=DAMPED_TOP_ALONE)
    if group.stated is None or not group.mostly_reliable:
        return Judgement("undetermined")

    # One time of day shows only how far the samples read from their stated time.
    shift = group.lead_h
    margin = float(np.median(group.margins[group.reliable]))
    return Judgement("undetermined", ShiftAndStrength(shift, shift - margin, shift + margin))


def _judge_against_controls(
    group: Group, controls: Group, model: ClockModel, tissue: str | None, cohort: bool
) -> Judgement | None:
    """Judge a group against the reference. Returns None if that can say nothing about it."""
    axes = ClockAxes.for_groups(model, [controls.profiles, group.profiles], tissue)
    if axes is None:
        return None
    fit = _fit_if_course(group, axes)
    control_fit = _fit_if_course(controls, axes)
    if control_fit is not None and control_fit.p_value >= RHYTHM_P:
        return None

    if fit is not None:
        if control_fit is None:
            return None
        return _classify(
            against_reference(fit, control_fit),
            rhythmic=fit.p_value < RHYTHM_P,
            clear=fit.p_value < CLEAR_RHYTHM_P,
        )
    if controls.stated is None and (cohort or controls.reads_as_course):
        if min(len(group.profiles), len(controls.profiles)) < FEWEST_IN_COURSE:
            return None
        estimate = strength_without_times(axes, group.profiles, controls.profiles, model.usual)
        return _classify(estimate, rhythmic=group.reads_as_course)

    control_clock = _control_clock(controls, control_fit, model)
    estimate, stop_ratio = fit_beside_controls(
        axes, group.timed_profiles, controls.timed_profiles, control_clock, model.stopped
    )
    return _classify_one_time(estimate, stop_ratio)


def _fit_if_course(group: Group, axes: ClockAxes) -> ClockFit | None:
    if group.stated is None or not group.is_course:
        return None
    return fit_time_course(axes, group.profiles, group.stated)


def _control_clock(controls: Group, fit: ClockFit | None, model: ClockModel) -> ControlClock:
    """Say where on their cycle the controls are, and how large that cycle is.

    Controls of one time of day are taken to be at their stated time, if they have a credible one,
    and otherwise at the time that the model predicts.
    """
    if fit is not None:
        return ControlClock(fit.shift_h, fit.shift_se_h, fit.strength, fit.se_along / fit.strength)
    shift_h = 0.0
    shift_sd_h = model.usual.shift_sd_h
    if controls.stated is None:
        shift_h = controls.lead_h
        if not controls.mostly_reliable:
            shift_sd_h = DAY_H / 6
    elif controls.mostly_reliable and abs(controls.lead_h) > MISTIMED_H:
        shift_h = controls.lead_h
    return ControlClock(shift_h, shift_sd_h, strength=1, log_strength_sd=CONTROL_LOG_STRENGTH_SD)


def _classify(
    estimate: ShiftAndStrength,
    *,
    rhythmic: bool,
    clear: bool = False,
    damped_top: float = DAMPED_TOP,
    flat_top: float = STOPPED_TOP_IF_FLAT,
) -> Judgement:
    """Give the first verdict whose rule the estimate meets. A `clear` rhythm is never stopped."""
    shift_excludes_zero = estimate.shift_low_h > 0 or estimate.shift_high_h < 0
    if not clear and estimate.strength_high < (STOPPED_TOP if rhythmic else flat_top):
        verdict = "stopped"
    elif estimate.strength < DAMPED_STRENGTH and estimate.strength_high < damped_top:
        verdict = "damped"
    elif not rhythmic:
        verdict = "undetermined"
    elif shift_excludes_zero and abs(estimate.shift_h) >= LEAST_SHIFT_H:
        verdict = "shifted"
    else:
        verdict = "running"
    return Judgement(verdict, estimate)


def _classify_one_time(estimate: ShiftAndStrength, stop_ratio: float) -> Judgement:
    """Give a verdict where no rhythm can be seen, so that `running` must rule out the others."""
    if stop_ratio < LIKE_A_STOP:
        return Judgement("stopped")
    rhythmic = estimate.strength_low > HALVED and stop_ratio > UNLIKE_A_STOP
    judgement = _classify(estimate, rhythmic=rhythmic)
    largest_shift = max(abs(estimate.shift_low_h), abs(estimate.shift_high_h))
    if judgement.verdict == "running" and largest_shift > LARGE_SHIFT_H:
        return Judgement("undetermined", estimate)
    return judgement


def _around_the_clock(times: Array) -> bool:
    if len(times) < FEWEST_IN_COURSE:
        return False
    return bool(np.hypot(*to_circle(times).mean(axis=0)) < MOST_BUNCHED_COURSE)
