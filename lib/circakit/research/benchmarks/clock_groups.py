"""Does `clock --groups` tell a running clock from a shifted, damped or stopped one?

The data are the public mouse studies, each judged by a model that never saw it. A trial judges
one group of samples, beside controls or alone. The group is either a real condition, or controls
whose times were relabelled to plant a known shift. The tables summarise `group_trials`.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import is_repeat, profiles_of
from circakit.research.standard_errors import group_means_with_se
from circakit.research.training.clock.knockouts import controls_of, is_knockout
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance
from circakit.timing.shipped.model import ClockModel
from circakit.timing.verdicts.judge import Group, judge_groups

PLANTED_SHIFT_H = 3.0
# The designs of a trial.
COURSE_WITH_CONTROLS = "time course"
COURSE_ALONE = "time course, no reference"
ONE_TIME = "one time"
VERDICT_COLUMNS = ["running", "shifted", "damped", "stopped", "undetermined"]
# A trial at one time of day is slow, so only about this many of a course's times are tried.
TIMES_PER_COURSE = 4


class GroupTrial(NamedTuple):
    """A group of samples to judge, and the controls to judge it against, if any."""

    design: str
    group: pd.DataFrame
    controls: pd.DataFrame | None = None
    planted_h: float = np.nan  # NaN for a real condition, whose true shift is unknown.


def group_trials(samples: pd.DataFrame, models: Mapping[str, ClockModel]) -> pd.DataFrame:
    """Run every trial, and give a row for each, with its verdict and estimates.

    `samples` has every condition. `models` gives, for each study, the model made without it.
    """
    rows = []
    for name, study in samples.groupby("study"):
        model = models[str(name)]
        predicted, ok, margin, _ = model.predict(profiles_of(study))
        study = study.assign(
            predicted_h=predicted, ok=ok, margin_h=margin, kind=_condition_kinds(study)
        )
        for trial in _study_trials(study):
            sample = trial.group.iloc[0]
            description = {
                "study": name,
                "tissue": sample.material,
                "kind": sample.kind,
                "design": trial.design,
                "planted_h": trial.planted_h,
            }
            verdict = _judge(trial, model).to_dict()
            rows.append(description | verdict | {"condition": sample.condition})
    return pd.DataFrame(rows)


def condition_verdicts(trials: pd.DataFrame) -> pd.DataFrame:
    """List the verdicts on treated or mutant time courses: a row for each course and design."""
    courses = trials[trials.planted_h.isna() & (trials.design != ONE_TIME)]
    treated = courses[~courses.kind.isin(["control", "aged"])]
    return treated.drop(columns=["planted_h", "kind", "compared_with"])


def verdict_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Count the verdicts where no shift was planted: a row for each design and kind of group."""
    unshifted = trials[trials.planted_h.fillna(0) == 0]
    counts = pd.crosstab([unshifted.design, unshifted.kind], unshifted.verdict)
    counts = counts.reindex(columns=VERDICT_COLUMNS).fillna(0).astype(int)
    return counts.assign(groups=counts.sum(axis=1)).reset_index().rename_axis(columns=None)


def planted_shift_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Tabulate how well the planted shift is recovered, with a row for each design.

    The SCN is left out, and studies count equally.
    """
    shifted = trials[(trials.planted_h == PLANTED_SHIFT_H) & (trials.tissue != "scn")]
    errors = circular_distance(shifted.shift_h, PLANTED_SHIFT_H)
    covered = (shifted.shift_low_h <= PLANTED_SHIFT_H) & (shifted.shift_high_h >= PLANTED_SHIFT_H)
    measures = pd.DataFrame(
        {
            "error_h": errors,
            "within_1_h": errors <= 1,
            "coverage": covered,
            "called_shifted": shifted.verdict == "shifted",
        }
    )
    study_means = measures.astype(float).groupby([shifted.design, shifted.study]).mean()
    designs = study_means.groupby("design")
    sizes = pd.DataFrame({"studies": designs.size(), "trials": shifted.groupby("design").size()})
    return sizes.join(group_means_with_se(designs)).reset_index()


def _condition_kinds(samples: pd.DataFrame) -> Array:
    """Name the kind of each sample's condition, by which the verdicts are counted."""
    kinds = {
        "control": samples.control,
        "knock-out": is_knockout(samples),
        "restricted feeding": samples.condition == "restricted",
        "aged": samples.condition == "A",
    }
    return np.select(list(kinds.values()), list(kinds), default="other treatment")


def _study_trials(study: pd.DataFrame) -> Iterator[GroupTrial]:
    """Yield every trial that a study's time courses allow."""
    for _, course in study[~is_repeat(study)].groupby("course"):
        if _has_several_times(course):
            yield GroupTrial(COURSE_ALONE, course)
        if course.control.all():
            yield from _planted_trials(course)
        else:
            yield from _treatment_trials(course, controls_of(course, study[study.control]))


def _treatment_trials(course: pd.DataFrame, controls: pd.DataFrame) -> Iterator[GroupTrial]:
    """Set a real condition against its controls: as a whole, and at single times of day."""
    if controls.empty:
        return
    if _has_several_times(course):
        yield GroupTrial(COURSE_WITH_CONTROLS, course, controls)
    for time in _times_to_try(course):
        group_now = course[course.time_h == time]
        controls_now = controls[controls.time_h == time]
        if len(group_now) > 1 and len(controls_now) > 1:
            yield GroupTrial(ONE_TIME, group_now, controls_now)


def _planted_trials(course: pd.DataFrame) -> Iterator[GroupTrial]:
    """Set some control mice against others, with no shift and with a planted one.

    A sample that is labelled earlier than it was taken seems to have a clock that runs ahead.
    """
    if _has_several_times(course):
        in_order = course.sort_values("time_h", kind="stable")
        controls, group = in_order.iloc[::2], in_order.iloc[1::2]
        for shift in (0, PLANTED_SHIFT_H):
            relabelled = group.assign(time_h=(group.time_h - shift) % DAY_H)
            yield GroupTrial(COURSE_WITH_CONTROLS, relabelled, controls, planted_h=shift)
    for time in _times_to_try(course):
        now = course[course.time_h == time]
        later = course[course.time_h == (time + PLANTED_SHIFT_H) % DAY_H]
        if len(now) >= 4:
            yield GroupTrial(ONE_TIME, now.iloc[1::2], now.iloc[::2], planted_h=0)
        if len(now) > 1 and len(later) > 1:
            yield GroupTrial(ONE_TIME, later.assign(time_h=time), now, planted_h=PLANTED_SHIFT_H)


def _has_several_times(course: pd.DataFrame) -> bool:
    return course.time_h.nunique() > 1


def _times_to_try(course: pd.DataFrame) -> Array:
    times = np.unique(course.time_h)
    step = max(len(times) // TIMES_PER_COURSE, 1)
    return times[::step]


def _judge(trial: GroupTrial, model: ClockModel) -> pd.Series:
    """Give the row that `clock --groups` would write for the trial's group."""
    groups = [_as_group("group", trial.group)]
    if trial.controls is not None:
        groups.append(_as_group("controls", trial.controls))
    return judge_groups(groups, model, reference="controls").iloc[0]


def _as_group(name: str, samples: pd.DataFrame) -> Group:
    return Group(
        name,
        profiles_of(samples),
        samples.time_h.to_numpy(),
        samples.predicted_h.to_numpy(),
        samples.ok.to_numpy(),
        samples.margin_h.to_numpy(),
    )
