"""`circakit detect`."""

import logging
from functools import partial

import numpy as np
import pandas as pd

from circakit.api import arguments
from circakit.api.design import Adjust, checked, modelled
from circakit.api.manual import as_table, documented
from circakit.api.provenance import traced
from circakit.api.read import with_symbols, with_text_columns
from circakit.errors import InputError, blaming, check_choice, option
from circakit.rhythms.analysis import SIGNIFICANT, Curves, Detection
from circakit.rhythms.conditions import Condition, conditions_of, sample_checks
from circakit.rhythms.covariates import Covariates
from circakit.rhythms.fits import CIRCADIAN, Periods
from circakit.rhythms.methods import BASELINES, DEFAULT_METHOD, METHODS
from circakit.rhythms.scaling import on_scale
from circakit.rhythms.summary import summarise
from circakit.rhythms.universal.detector import UniversalDetector
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_wave
from circakit.stats.regression import regress
from circakit.tables.load import Samples, Table, load, source_of
from circakit.tables.options import Options
from circakit.tables.recording import is_recording

log = logging.getLogger(__name__)

# The search for a period holds every time at every period tried, and tries only so many.
MOST_SAMPLES, MOST_CYCLES = 20_000, 500


@documented
@traced
def detection(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    period: tuple[float, float] = (CIRCADIAN.shortest, CIRCADIAN.longest),
    method: str = DEFAULT_METHOD,
    subject: str | None = None,
    adjust: Adjust = None,
    fdr: float = SIGNIFICANT,
    min_amplitude: float = 0,
    scale: str = "auto",
    zeros: str = "auto",
    normalise: bool | None = None,
    symbols: str | None = None,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    model: UniversalDetector | None = None,
) -> Detection:
    """As `detect`, with the sample checks, a summary, and all that the figures need.

    Parameters
    ----------
    {table}
    {samples}
    {by}
    period : (float, float), default (20, 28)
        The shortest and the longest period to search, in hours.
    method : str, default "biocycle"
        Our own detector, or a baseline such as "jtk"; a wrong name lists them all. Under
        `scale="auto"`, the baselines take the values as they are.
    {design}
    {scale}
    {zeros}
    {normalise}
    {symbols}
    {reading}
    model : UniversalDetector, optional
        In place of the shipped one.

    Returns
    -------
    Detection
        `.results` is `detect`'s table, and `.checks` has a row for each sample.

    Examples
    --------
    >>> found = circakit.detection(*circakit.example())
    >>> found
    <Detection: Rhythmic at q < 0.05, of the features tested: ... See .results and .summary()>
    >>> set(found.checks.status)
    {'ok'}

    References
    ----------
    Agostinelli et al. (2016) What time is it? Deep learning approaches for circadian rhythms.
    Bioinformatics 32:i8.
    """
    check_choice("method", method, METHODS)
    periods = arguments.period_range(period)
    design = checked(subject, adjust, fdr, min_amplitude)
    if design.columns and method != DEFAULT_METHOD:
        raise InputError(
            f"{option('method', method)} cannot adjust for {design.columns[0]!r}. Leave out the "
            "method, or the column."
        )
    study = load(table, samples, Options(layout, id, value, sep, worksheet, by, design.columns))
    with blaming(source_of(table)):
        study = with_symbols(study, symbols)
        guess = method == DEFAULT_METHOD
        scaled = on_scale(study, periods.cycle, scale, zeros, normalise, guess=guess)
        conditions = conditions_of(study, scaled, periods)
        covariates = Covariates()
        if method == DEFAULT_METHOD:
            _check_size(conditions, periods)
            conditions, covariates = modelled(study, scaled, conditions, periods, design)
            _state_assumptions(conditions, periods)
    if is_recording(study):
        log.warning("For a reporter's recording, which damps and drifts, use `circakit period`.")
    checks = sample_checks(study, scaled, conditions, periods)
    results, curves = [], []
    for own in conditions:
        known = own.known.rows(own.status == "ok")
        detector = BASELINES.get(method) or partial(model or UniversalDetector.load(), known=known)
        result = summarise(
            detector, own.values, own.times, periods, own.status, design.min_amplitude
        )
        if method != DEFAULT_METHOD:
            result.loc[:, "period_note"] = None  # A baseline passes the range only by rounding.
        drift = method == DEFAULT_METHOD and periods.can_tell_drift(own.times)
        curves.append(_curves(own, result, result.pop("peak_time_h").to_numpy(), drift))
        result.insert(0, "id", study.ids)
        if len(conditions) > 1:
            result.insert(1, "condition", own.name)
        results.append(result)
    by_feature = pd.concat(results).sort_index(kind="stable").reset_index(drop=True)
    return Detection(
        results=with_text_columns(by_feature, study),
        checks=checks,
        study=study,
        scaled=scaled,
        conditions=conditions,
        curves=curves,
        rhythmic=np.array([result.q_value < design.fdr for result in results]),
        peaks=np.array([result.peak_h for result in results]),
        cycle=periods.cycle,
        fdr=design.fdr,
        covariates=covariates.names,
    )


detect = as_table(
    detection,
    "detect",
    """Test each feature for a rhythm, and estimate its period, peak and amplitude.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each feature and condition: `id`, `status`, `score`, `p_value`, `q_value`,
        `period_h`, `amplitude`, `mesor`, `peak_h` with its 90% interval, `n_values`,
        `period_note`, and the input's columns of text.
        `detection` also gives the sample checks, and feeds `circakit.plots`.

    Examples
    --------
    >>> table = pd.DataFrame(
    ...     [[7.0, 8.1, 9.0, 8.9, 8.0, 7.1]], ["Dbp"], ["ZT0", "ZT4", "ZT8", "ZT12", "ZT16", "ZT20"]
    ... )
    >>> round(circakit.detect(table).peak_h.item())
    10

    {References}
    """,
)


def _check_size(conditions: list[Condition], periods: Periods) -> None:
    for own in conditions:
        if len(own.times) > MOST_SAMPLES:
            raise InputError(
                f"{len(own.times):,} samples in one condition are more than the limit of "
                f"{MOST_SAMPLES:,}. Average them in bins, such as of half an hour."
            )
        if (cycles := np.ptp(own.times) / periods.cycle) > MOST_CYCLES:
            raise InputError(
                f"the times span {cycles:,.0f} cycles of {periods.cycle:g} h, past the limit of "
                f"{MOST_CYCLES}. Check that they are hours, or analyse a part at a time."
            )


def _state_assumptions(conditions: list[Condition], periods: Periods) -> None:
    if not all(periods.can_tell_drift(own.times) for own in conditions):
        log.warning(
            "The samples span less than %g h, so a drift cannot be told from a rhythm: "
            "p-values test against no dependence on time.",
            periods.cycle,
        )


def _curves(condition: Condition, result: pd.DataFrame, peak: Array, drift: bool) -> Curves:
    """The reported wave, on the level, and the drift if there may be one, that fit the rest."""
    amplitude, period = result.amplitude.to_numpy(), result.period_h.to_numpy()
    drawn = ~np.isnan(amplitude + period + peak)
    wave = cosine_wave(condition.times, period[drawn], peak[drawn])
    rest = condition.values[drawn] - amplitude[drawn, None] * wave
    line = regress(rest, condition.times[None] * drift)
    level, slope = np.full((2, len(drawn)), np.nan)
    level[drawn], slope[drawn] = line.intercept, line.coefficients[:, 0]
    return Curves(level, slope, amplitude, period, peak)
