"""`detect` on a whole study: prepare it, run a method on each condition, and check the samples."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.parallel import share_cores
from circakit.rhythms.conditions import Condition
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.detect.result import Detection
from circakit.rhythms.detect.table import tabulate_condition
from circakit.rhythms.methods import DEFAULT_METHOD, PUBLISHED_METHODS
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.prepare import prepare, prepare_for_baseline
from circakit.rhythms.qc.table import sample_checks
from circakit.rhythms.replicates import find_replicates
from circakit.rhythms.result import DEFAULT_FDR, Curves, alias_warnings, with_text_columns
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_wave
from circakit.stats.regression import regress
from circakit.study import Study

log = logging.getLogger(__name__)

# The search for a period holds every time at every period tried, and tries only so many.
MOST_SAMPLES, MOST_CYCLES = 20_000, 500


@share_cores()
def detect_study(
    study: Study,
    periods: PeriodRange,
    options: PrepareOptions,
    *,
    method: str = DEFAULT_METHOD,
    fdr: float = DEFAULT_FDR,
    min_amplitude: float = 0,
    model: RhythmDetector | None = None,
    settings: ModelSettings = FULL_MODEL,
    used_for_timing: Array | None = None,
) -> Detection:
    """Test every feature for a rhythm, in each condition separately.

    `used_for_timing` marks the rows from which the times were inferred, if they were. Those rows
    are not tested, and the samples are not checked against such times.
    """
    is_published = method in PUBLISHED_METHODS
    if is_published:
        prepared = prepare_for_baseline(study, periods, options)
    else:
        _check_size(study, periods, options.subject)
        prepared = prepare(study, periods, options, settings=settings)
    # Rhythms of 12 h are common. Those of 8 h are rare, so only the summary speaks of them.
    for warning in alias_warnings(prepared.conditions, periods.cycle, orders=(2,)):
        log.warning("%s", warning)
    if used_for_timing is not None:
        for condition in prepared.conditions:
            condition.status[used_for_timing] = "used_for_timing"

    tables, curves, noise = [], [], {}
    for condition in prepared.conditions:
        testable = condition.status == "ok"
        values, times, fits = condition.values[testable], condition.times, None
        if testable.any() and is_published:
            fits = PUBLISHED_METHODS[method](values, times, periods)
        elif testable.any():
            detector = model or RhythmDetector.load()
            terms = condition.sample_terms.rows(testable)
            fits, noise[condition.name] = detector.fit(values, times, periods, terms, settings)
        table = tabulate_condition(fits, condition, periods, min_amplitude)
        if is_published:
            table.loc[:, "period_note"] = None  # These pass the range only by rounding.
        drift = not is_published and periods.can_tell_drift(condition.times)
        curves.append(_curves(condition, table, table.pop("peak_time_h").to_numpy(), drift))
        table.insert(0, "id", study.ids)
        if len(prepared.conditions) > 1:
            table.insert(1, "condition", condition.name)
        tables.append(table)

    by_feature = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    return Detection(
        results=with_text_columns(by_feature, study),
        checks=sample_checks(prepared, periods, stated_times=used_for_timing is None),
        study=prepared.study,
        scaled=prepared.scaled,
        conditions=prepared.conditions,
        curves=curves,
        rhythmic=np.array([table.q_value < fdr for table in tables]),
        peaks=np.array([table.peak_h for table in tables]),
        cycle=periods.cycle,
        fdr=fdr,
        covariates=prepared.covariates.names,
        noise=noise,
    )


def _check_size(study: Study, periods: PeriodRange, subject: str | None) -> None:
    measured = ~np.isnan(study.values).all(axis=0)
    measured &= ~pd.Index(find_replicates(study.samples, subject).numbers).duplicated()
    for name in study.condition_order:
        times = study.times[(study.conditions == name) & measured]
        if len(times) > MOST_SAMPLES:
            raise InputError(
                f"{len(times):,} samples in one condition are more than the limit of "
                f"{MOST_SAMPLES:,}. Average them in bins, such as of half an hour."
            )
        if len(times) and (cycles := np.ptp(times) / periods.cycle) > MOST_CYCLES:
            raise InputError(
                f"the times span {cycles:,.0f} cycles of {periods.cycle:g} h, past the limit of "
                f"{MOST_CYCLES}. Check that they are hours, or analyse a part at a time."
            )


def _curves(condition: Condition, table: pd.DataFrame, peak: Array, drift: bool) -> Curves:
    """Fit a level, and with `drift` a slope, to what each row's reported cosine leaves."""
    amplitude, period = table.amplitude.to_numpy(), table.period_h.to_numpy()
    drawn = ~np.isnan(amplitude + period + peak)
    wave = cosine_wave(condition.times, period[drawn], peak[drawn])
    residuals = condition.values[drawn] - amplitude[drawn, None] * wave
    # A term of zeros gets a slope of 0.
    line = regress(residuals, condition.times[None] if drift else np.zeros((1, wave.shape[1])))
    level, slope = np.full((2, len(drawn)), np.nan)
    level[drawn], slope[drawn] = line.intercept, line.coefficients[:, 0]
    return Curves(level, slope, amplitude, period, peak)
