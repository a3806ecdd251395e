"""`circakit detect`."""

import logging

import numpy as np
import pandas as pd

from circakit.api import arguments
from circakit.api.manual import as_table, documented
from circakit.api.read import with_symbols, with_text_columns
from circakit.errors import blaming, check_choice
from circakit.rhythms.analysis import SIGNIFICANT, Curves, Detection
from circakit.rhythms.conditions import Condition, conditions_of, sample_checks
from circakit.rhythms.fits import CIRCADIAN, Periods
from circakit.rhythms.methods import BASELINES, DEFAULT_METHOD, METHODS
from circakit.rhythms.scaling import on_scale
from circakit.rhythms.summary import summarise
from circakit.rhythms.universal.detector import UniversalDetector
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.regression import regress
from circakit.tables.load import Samples, Table, load, source_of
from circakit.tables.options import Options

log = logging.getLogger(__name__)


@documented
def detection(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    period: tuple[float, float] = (CIRCADIAN.shortest, CIRCADIAN.longest),
    method: str = DEFAULT_METHOD,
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
    study = load(table, samples, Options(layout, id, value, sep, worksheet, by))
    with blaming(source_of(table)):
        study = with_symbols(study, symbols)
        guess = method == DEFAULT_METHOD
        scaled = on_scale(study, periods.middle, scale, zeros, normalise, guess=guess)
        conditions = conditions_of(study, scaled, periods)
    _state_assumptions(conditions, periods, method)
    checks = sample_checks(study, scaled, conditions, periods)
    detector = BASELINES.get(method) or model or UniversalDetector.load()
    results, curves = [], []
    for own in conditions:
        result = summarise(detector, own.values, own.times, periods, own.status)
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
        rhythmic=np.array([result.q_value < SIGNIFICANT for result in results]),
        peaks=np.array([result.peak_h for result in results]),
        cycle=periods.middle,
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
        `period_h`, `amplitude`, `mesor`, `peak_h` with its 90% interval, and the input's columns
        of text. `detection` also gives the sample checks, and feeds `circakit.plots`.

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


def _state_assumptions(conditions: list[Condition], periods: Periods, method: str) -> None:
    if periods.shortest < DAY_H < periods.longest and periods.middle != DAY_H:
        log.warning(
            "Peaks are modulo %g h, the middle of the period range, not 24.", periods.middle
        )
    if method == DEFAULT_METHOD and not all(periods.can_tell_drift(c.times) for c in conditions):
        log.warning(
            "The samples span less than %g h, so a drift cannot be told from a rhythm: "
            "p-values test against no dependence on time.",
            periods.middle,
        )


def _curves(condition: Condition, result: pd.DataFrame, peak: Array, drift: bool) -> Curves:
    """The reported wave, on the level, and the drift if there may be one, that fit the rest."""
    amplitude, period = result.amplitude.to_numpy(), result.period_h.to_numpy()
    drawn = ~np.isnan(amplitude + period + peak)
    angle = 2 * np.pi * (condition.times - peak[drawn, None]) / period[drawn, None]
    rest = condition.values[drawn] - amplitude[drawn, None] * np.cos(angle)
    line = regress(rest, condition.times[None] * drift)
    level, slope = np.full((2, len(drawn)), np.nan)
    level[drawn], slope[drawn] = line.intercept, line.coefficients[:, 0]
    return Curves(level, slope, amplitude, period, peak)
