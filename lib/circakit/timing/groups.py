"""Whether each condition's clock runs, and how far it is shifted or damped."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_difference, from_circle, to_circle
from circakit.timing.group_fits import (
    ClockAxes,
    Estimate,
    Wave,
    against_reference,
    against_usual,
    fit_wave,
    spread_ratio,
)
from circakit.timing.mixture import UNKNOWN_TISSUE
from circakit.timing.model import ClockModel
from circakit.timing.one_time import Anchor, beside_controls

USUAL_CLOCK = "usual clock"
COLUMNS = ["condition", "samples", "verdict", *Estimate._fields, "compared_with"]
FEWEST_IN_COURSE = 3
# Times whose mean resultant length is under this, as two 6 h apart are, make a time course.
MOST_BUNCHED_COURSE = 0.75
RHYTHM_P, CLEAR_RHYTHM_P = 0.05, 0.001
# The strengths that an interval must lie under for `stopped`, with and without a faint rhythm.
STOPPED, STOPPED_IF_FLAT = 0.25, 0.5
# For `damped`: the estimate, and the top of its interval.
DAMPED, DAMPED_AT_MOST = 2 / 3, 0.8
# Healthy tissues differ so much that, without a reference, the top must be lower.
DAMPED_AT_MOST_ALONE = 0.5
LEAST_SHIFT_H = 1.0
# At one time of day: the distance from a known stop, over that from a running clock.
LIKE_A_STOP, UNLIKE_A_STOP = 0.85, 1.2
# The tissue's usual strength is known this well, in logs, where controls show which tissue it is.
LOG_STRENGTH_SD = 0.25
# Where no rhythm is seen, `running` must rule out a halving and a shift of this much.
HALVED, LARGE_SHIFT_H = 0.5, 3.0
# Controls that read this far from their stated time were not timed in the model's hours.
MISTIMED_H = 4.0


class Group(NamedTuple):
    name: str
    profiles: Array
    stated: Array | None  # The sheet's times.
    told: Array
    ok: Array

    @property
    def is_course(self) -> bool:
        return self.stated is not None and _around_the_clock(self.stated)


def judge_groups(
    groups: Sequence[Group],
    model: ClockModel,
    *,
    reference: str | None = None,
    tissue: str | None = None,
    cohort: bool = False,
) -> pd.DataFrame:
    """A row for each group. Without a reference that runs, each is set against a usual clock.

    `cohort` declares that groups without stated times were collected around the clock.
    """
    base = next((own for own in groups if own.name == reference and len(own.profiles)), None)
    base_row = None if base is None else _alone(base, model, tissue, cohort)
    if base_row is not None and base_row[0] == "stopped":
        base = None
    rows = []
    for group in groups:
        found = None
        if base is not None and base_row is not None and group is base:
            found = _as_reference(base, base_row[0]), Estimate(0, 0, 0, 1, 1, 1)
        elif base is not None and len(group.profiles):
            found = _compared(group, base, model, tissue, cohort)
        verdict, estimate = found or _alone(group, model, tissue, cohort)
        if verdict == "stopped":
            estimate = Estimate(np.nan, np.nan, np.nan, *estimate[3:])
        against = reference if found else USUAL_CLOCK
        rows.append((group.name, len(group.profiles), verdict, *estimate, against))
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(Estimate._fields, float))


def _as_reference(group: Group, verdict: str) -> str:
    """One time of day cannot show that controls run, so they are taken to, if they look usual."""
    usual = not group.is_course and group.ok.mean() >= 0.5
    return "running" if usual or verdict == "shifted" else verdict


def _alone(
    group: Group, model: ClockModel, tissue: str | None, cohort: bool
) -> tuple[str, Estimate]:
    axes = ClockAxes.of(model, [group.profiles], tissue) if len(group.profiles) else None
    if axes is None:
        return "undetermined", Estimate()
    if (wave := _wave(group, axes)) is not None:
        estimate = against_usual(wave, model.usual)
        # A healthy spleen's rhythm is a fifth of the usual one, so a new tissue's may be too.
        exempt = axes.tissue == UNKNOWN_TISSUE and wave.p_value < CLEAR_RHYTHM_P
        top = 0 if exempt else DAMPED_AT_MOST_ALONE
        return _verdict(estimate, rhythmic=wave.p_value < RHYTHM_P, damped_under=top), estimate
    if group.stated is None and cohort and len(group.told) >= FEWEST_IN_COURSE:
        estimate = spread_ratio(axes, group.profiles, None, model.usual)
        rhythmic = _reads_as_course(group)
        return _verdict(estimate, rhythmic=rhythmic, damped_under=DAMPED_AT_MOST_ALONE), estimate
    if group.stated is None or group.ok.mean() < 0.5:
        return "undetermined", Estimate()
    shift, margin = _lead(group), float(np.median(model.tell(group.profiles[group.ok])[2]))
    return "undetermined", Estimate(shift, shift - margin, shift + margin)


def _compared(
    group: Group, base: Group, model: ClockModel, tissue: str | None, cohort: bool
) -> tuple[str, Estimate] | None:
    """None if the reference has nothing to say about this group."""
    if (axes := ClockAxes.of(model, [base.profiles, group.profiles], tissue)) is None:
        return None
    wave, base_wave = _wave(group, axes), _wave(base, axes)
    if base_wave is not None and base_wave.p_value >= RHYTHM_P:
        return None
    if wave is not None:
        if base_wave is None:
            return None
        estimate = against_reference(wave, base_wave)
        return _verdict(estimate, rhythmic=wave.p_value < RHYTHM_P), estimate
    if base.stated is None and (cohort or _reads_as_course(base)):
        if min(len(group.told), len(base.told)) < FEWEST_IN_COURSE:
            return None
        estimate = spread_ratio(axes, group.profiles, base.profiles, model.usual)
        return _verdict(estimate, rhythmic=_reads_as_course(group)), estimate
    anchor = _anchor(base, base_wave, model)
    times = [np.zeros(1) if own.stated is None else own.stated for own in (group, base)]
    estimate, stop_ratio = beside_controls(
        axes, (group.profiles, times[0]), (base.profiles, times[1]), anchor, model.stopped
    )
    if stop_ratio < LIKE_A_STOP:
        return "stopped", Estimate()
    verdict = _verdict(
        estimate, rhythmic=estimate.strength_low > HALVED and stop_ratio > UNLIKE_A_STOP
    )
    widest = max(abs(estimate.shift_low_h), abs(estimate.shift_high_h))
    return "undetermined" if verdict == "running" and widest > LARGE_SHIFT_H else verdict, estimate


def _wave(group: Group, axes: ClockAxes) -> Wave | None:
    if group.stated is None or not group.is_course:
        return None
    return fit_wave(axes, group.profiles, group.stated)


def _anchor(base: Group, wave: Wave | None, model: ClockModel) -> Anchor:
    """Where on its cycle the reference is, and how large that cycle is."""
    if wave is not None:
        return Anchor(wave.shift_h, wave.shift_se_h, wave.strength, wave.se / wave.strength)
    lead = _lead(base)
    trusted = base.stated is None or (abs(lead) > MISTIMED_H and base.ok.mean() >= 0.5)
    shift_sd_h = model.usual.shift_sd_h if not trusted or base.ok.mean() >= 0.5 else DAY_H / 6
    return Anchor(lead if trusted else 0, shift_sd_h, 1, LOG_STRENGTH_SD)


def _lead(group: Group) -> float:
    gaps = group.told - (0 if group.stated is None else group.stated)
    return float(
        circular_difference(from_circle(to_circle(gaps).mean(axis=0, keepdims=True)), 0)[0]
    )


def _around_the_clock(times: Array) -> bool:
    if len(times) < FEWEST_IN_COURSE:
        return False
    return bool(np.hypot(*to_circle(times).mean(axis=0)) < MOST_BUNCHED_COURSE)


def _reads_as_course(group: Group) -> bool:
    return bool(group.ok.mean() >= 0.5) and _around_the_clock(group.told[group.ok])


def _verdict(found: Estimate, *, rhythmic: bool, damped_under: float = DAMPED_AT_MOST) -> str:
    if found.strength_high < (STOPPED if rhythmic else STOPPED_IF_FLAT):
        return "stopped"
    if found.strength < DAMPED and found.strength_high < damped_under:
        return "damped"
    if not rhythmic:
        return "undetermined"
    moved = found.shift_low_h > 0 or found.shift_high_h < 0
    return "shifted" if moved and abs(found.shift_h) >= LEAST_SHIFT_H else "running"
