"""`clock --groups` on real conditions, each judged by a model that never saw its study."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import is_repeat, profiles_of
from circakit.research.standard_errors import group_means_with_se
from circakit.research.training.clock.knockouts import controls_of, is_knockout
from circakit.stats.circular import DAY_H, circular_distance
from circakit.timing.groups import Group, judge_groups
from circakit.timing.model import ClockModel

PLANTED_H = 3.0
COURSE, ALONE, ONE_TIME = "time course", "time course, no reference", "one time"
VERDICTS = ["running", "shifted", "damped", "stopped", "undetermined"]
# Of each course, as each costs a grid.
MOST_TIMES = 4


def group_trials(samples: pd.DataFrame, models: Mapping[str, ClockModel]) -> pd.DataFrame:
    """A row for each trial. `samples` has every condition, and `models` is by left-out study."""
    rows = []
    for study, own in samples.groupby("study"):
        model = models[str(study)]
        told, ok, _ = model.tell(profiles_of(own))
        own = own.assign(told=told, ok=ok, kind=_kinds(own))
        for about, group, controls in _trials(own):
            named = {"group": group} | ({} if controls is None else {"controls": controls})
            groups = [_group(name, each) for name, each in named.items()]
            found = judge_groups(groups, model, reference="controls").iloc[0]
            first = group.iloc[0]
            row = {"study": study, "tissue": first.material, "kind": first.kind} | about
            rows.append(row | found.to_dict() | {"condition": first.condition})
    return pd.DataFrame(rows)


def condition_verdicts(trials: pd.DataFrame) -> pd.DataFrame:
    """Each real condition that was followed around the clock."""
    real = trials[trials.planted_h.isna() & (trials.design != ONE_TIME)]
    real = real[~real.kind.isin(["control", "aged"])]
    return real.drop(columns=["planted_h", "kind", "compared_with"])


def verdict_table(trials: pd.DataFrame) -> pd.DataFrame:
    real = trials[trials.planted_h.fillna(0) == 0]
    counts = pd.crosstab([real.design, real.kind], real.verdict).reindex(columns=VERDICTS)
    counts = counts.fillna(0).astype(int)
    return counts.assign(groups=counts.sum(axis=1)).reset_index().rename_axis(columns=None)


def planted_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Peripheral studies count equally."""
    own = trials[(trials.planted_h == PLANTED_H) & (trials.tissue != "scn")]
    errors = circular_distance(own.shift_h, PLANTED_H)
    measures = pd.DataFrame(
        {
            "error_h": errors,
            "within_1_h": errors <= 1,
            "coverage": (own.shift_low_h <= PLANTED_H) & (own.shift_high_h >= PLANTED_H),
            "called_shifted": own.verdict == "shifted",
        }
    )
    studies = measures.astype(float).groupby([own.design, own.study]).mean().groupby("design")
    sizes = pd.DataFrame({"studies": studies.size(), "trials": own.groupby("design").size()})
    return sizes.join(group_means_with_se(studies)).reset_index()


def _kinds(samples: pd.DataFrame) -> Any:
    kinds = {
        "control": samples.control,
        "knock-out": is_knockout(samples),
        "restricted feeding": samples.condition == "restricted",
        "aged": samples.condition == "A",
    }
    return np.select(list(kinds.values()), list(kinds), "other treatment")


def _trials(
    study: pd.DataFrame,
) -> Iterator[tuple[dict[str, Any], pd.DataFrame, pd.DataFrame | None]]:
    for _, own in study[~is_repeat(study)].groupby("course"):
        whole = own.time_h.nunique() > 1
        if whole:
            yield {"design": ALONE, "planted_h": np.nan}, own, None
        if own.control.all():
            yield from _planted(own, whole)
        elif len(controls := controls_of(own, study[study.control])):
            if whole:
                yield {"design": COURSE, "planted_h": np.nan}, own, controls
            for time in _some_times(own):
                pair = own[own.time_h == time], controls[controls.time_h == time]
                if min(map(len, pair)) > 1:
                    yield {"design": ONE_TIME, "planted_h": np.nan}, *pair


def _planted(
    course: pd.DataFrame, whole: bool
) -> Iterator[tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]]:
    """Different mice stand for the two groups. A clock is ahead if its label is too early."""
    ordered = course.sort_values("time_h", kind="stable")
    one, other = ordered.iloc[::2], ordered.iloc[1::2]
    for shift in (0, PLANTED_H) if whole else ():
        relabelled = other.assign(time_h=(other.time_h - shift) % DAY_H)
        yield {"design": COURSE, "planted_h": shift}, relabelled, one
    for time in _some_times(course):
        now, later = (course[course.time_h == t % DAY_H] for t in (time, time + PLANTED_H))
        if len(now) >= 4:
            yield {"design": ONE_TIME, "planted_h": 0}, now.iloc[1::2], now.iloc[::2]
        if min(len(now), len(later)) > 1:
            yield {"design": ONE_TIME, "planted_h": PLANTED_H}, later.assign(time_h=time), now


def _some_times(course: pd.DataFrame) -> Any:
    times = np.unique(course.time_h)
    return times[:: max(len(times) // MOST_TIMES, 1)]


def _group(name: str, samples: pd.DataFrame) -> Group:
    columns = (samples[column].to_numpy() for column in ("time_h", "told", "ok"))
    return Group(name, profiles_of(samples), *columns)
