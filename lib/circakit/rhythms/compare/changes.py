"""All that `compare` finds out about one set of conditions."""

from math import tau
from typing import NamedTuple

import numpy as np

from circakit.rhythms.compare.classes import Classes, Evidence, classify
from circakit.rhythms.compare.effects import effects, p_of_amplitudes, p_of_peaks
from circakit.rhythms.compare.hypotheses import (
    all_equal,
    coefficient,
    p_of_equal,
    p_of_waves,
    pooled,
    promise,
)
from circakit.rhythms.compare.joint import fit_together, with_correlation
from circakit.rhythms.compare.mesors import Offsets
from circakit.rhythms.compare.overall import Overall, overall
from circakit.rhythms.compare.periods import OwnPeriods, own_periods
from circakit.rhythms.compare.waves import MESOR, ConditionModel, CosinorFit
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_difference
from circakit.stats.weighting import hypothesis_weights, weighted_q_values

# Where the period is tested too, it has this share of the error rate.
PERIOD_SHARE = 0.2
# A changed feature is described at each condition's own period if they differ at this p-value.
OWN_PERIOD_P = 0.01


class Changes(NamedTuple):
    columns: dict[str, Array]
    classes: Classes
    waves: list[CosinorFit]  # At the stated period.
    plain: list[CosinorFit]  # The same, with each condition fitted apart.
    curves: list[list[Array]]  # Level at time 0, slope, amplitude, period and a peak.
    overall: list[Overall]  # For each condition after the first.
    weights: Array


def changes_among(
    conditions: dict[str, ConditionModel], fdr: float, min_amplitude: float, offsets: Offsets | None
) -> Changes:
    """From the first condition."""
    names, series = list(conditions), with_correlation(list(conditions.values()))
    period, plain = series[0].period, [own.fit() for own in series]
    promising = promise(plain)
    stated, free = fit_together(series, plain, promising[0]), own_periods(series)
    p_value = p_of_waves(stated, all_equal(len(stated)))
    pairwise = np.array(
        [p_of_waves([stated[0], own], all_equal(2)) for own in stated[1:]]
        if len(stated) > 2
        else [p_value]
    )
    if free:
        p_value, pairwise = _either(p_value, free.p_value), _either(pairwise, free.p_values)
    faint = np.max([wave.amplitude for wave in stated], axis=0) < min_amplitude
    weights = hypothesis_weights(p_value, promising)
    q_value = weighted_q_values(np.where(faint, 1, p_value), weights)

    waves, periods = stated, np.full((len(stated), len(p_value)), period)
    if free and (freed := (q_value < fdr) & (free.p_value < OWN_PERIOD_P)).any():
        waves, periods = _at_own_periods(stated, free, freed, period)
    waves = offsets.taken_from(waves) if offsets else waves
    sizes = [effects(waves[0], own, period) for own in waves[1:]]
    alone = np.array([pooled([wave]).p_value for wave in waves])
    alike = np.array([own.alike for own in sizes])
    evidence = Evidence(q_value < fdr, pairwise, alike, alone, pooled(waves).p_value, faint)
    classes = classify(evidence, fdr)

    columns = {
        "p_value": p_value,
        "q_value": q_value,
        "change": classes.change,
        "amplitude_p_value": p_of_amplitudes(waves),
        "peak_p_value": p_of_peaks(waves, alone),
        "mesor_p_value": p_of_equal(waves, [coefficient(wave, MESOR) for wave in waves]),
    } | ({"period_p_value": free.p_value} if free else {})
    for place, (name, size) in enumerate(zip(names[1:], sizes, strict=True)):
        own = {"change": classes.changes[place]} | size.amplitude.columns("amplitude_change")
        own |= size.peak.columns("peak_shift", "_h") | size.mesor.columns("mesor_change")
        own |= free.changes[place].columns("period_change", "_h") if free else {}
        columns |= {f"{name}." * (len(names) > 2) + label: each for label, each in own.items()}
    curves, start = [], free.start if free else 0
    for place, (name, wave) in enumerate(zip(names, waves, strict=True)):
        mesor, peak = wave.coefficients[:, MESOR], wave.angle / tau % 1 * period
        own = {"amplitude": wave.amplitude, "peak_h": peak, "mesor": mesor}
        own |= {"period_h": free.periods[place]} if free else {}
        columns |= {f"{name}.{label}": each for label, each in own.items()}
        mesor = mesor + offsets.values[:, place] if offsets else mesor
        level = mesor - wave.slope * series[place].times[[0, -1]].mean()
        peak = start + circular_difference(peak, start, period) * periods[place] / period
        curves.append([level, wave.slope, wave.amplitude, periods[place], peak])
    whole = [
        overall([series[0], series[other]], [plain[0], plain[other]])
        for other in range(1, len(series))
    ]
    return Changes(columns, classes, stated, plain, curves, whole, weights)


def _either(of_wave: Array, of_period: Array) -> Array:
    """Simes's test, weighted."""
    least = np.minimum(of_wave / (1 - PERIOD_SHARE), of_period / PERIOD_SHARE)
    return np.where(np.isnan(least), of_wave, np.minimum(least, np.maximum(of_wave, of_period)))


def _at_own_periods(
    stated: list[CosinorFit], free: OwnPeriods, freed: Array, period: float
) -> tuple[list[CosinorFit], Array]:
    """At the stated period, a rhythm of another would seem to have lost amplitude."""
    chosen = freed & ~np.isnan(free.periods)
    waves = [
        wave.with_rows(rows, own.rows(rows[free.rows]))
        for wave, own, rows in zip(stated, free.waves, chosen, strict=True)
    ]
    return waves, np.where(chosen, free.periods, period)
