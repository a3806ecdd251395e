"""`circakit compare`."""

import logging

import numpy as np
import pandas as pd

from circakit.api import arguments
from circakit.api.design import Adjust, checked, modelled
from circakit.api.manual import as_table, documented
from circakit.api.read import with_symbols, with_text_columns
from circakit.errors import InputError, blaming, option, some
from circakit.rhythms.analysis import SIGNIFICANT, Comparison, Curves
from circakit.rhythms.conditions import Condition, conditions_of, sample_checks
from circakit.rhythms.differences.classes import Classes, classify
from circakit.rhythms.differences.effects import Estimate, effects, estimates
from circakit.rhythms.differences.waves import Wave, fit_waves, regressors
from circakit.rhythms.fits import Periods
from circakit.rhythms.scaling import on_scale
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.tables.load import Samples, Table, load, source_of
from circakit.tables.options import Options

log = logging.getLogger(__name__)


@documented
def comparison(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    period: float = DAY_H,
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
) -> Comparison:
    """As `compare`, with the sample checks, a summary, and all that the figures need.

    Parameters
    ----------
    {table}
    {samples}
    {by}
    period : float, default 24
        In hours.
    {design}
    {scale}
    {zeros}
    {normalise}
    {symbols}
    {reading}

    Returns
    -------
    Comparison
        `.results` is `compare`'s table, and `.checks` has a row for each sample.

    Examples
    --------
    >>> print(circakit.comparison(*circakit.example()).summary())
    Of ... tested features, from control: ... same, ... gained, ... lost, ...
    Values: taken as counts, ...

    References
    ----------
    Smyth (2004) Linear models and empirical Bayes methods for assessing differential expression
    in microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3.
    """
    period = arguments.positive("period", period, "hours")
    periods = Periods(period, period)
    design = checked(subject, adjust, fdr, min_amplitude)
    study = load(table, samples, Options(layout, id, value, sep, worksheet, by, design.columns))
    with blaming(source_of(table)):
        if len(study.condition_order) < 2:
            raise InputError(
                "there is one condition, and nothing to compare. Give a table for each, or a "
                f"sample sheet ({option('samples')}) with a column `condition`, or name another "
                f"of its columns with {option('by')}."
            )
        study = with_symbols(study, symbols)
        scaled = on_scale(study, period, scale, zeros, normalise)
        conditions = conditions_of(study, scaled, periods)
        conditions, covariates = modelled(study, scaled, conditions, periods, design)
        status = _statuses(conditions, period)
    first = some([conditions[0].name])
    log.info("Changes are from %s, the first condition, at a period of %g h.", first, period)
    checks, ok = sample_checks(study, scaled, conditions, periods), status == "ok"
    waves = fit_waves(
        [(own.values[ok], own.times, own.known.rows(ok)) for own in conditions], period
    )
    classes = classify(waves, design.fdr, design.min_amplitude)
    sizes = [estimates(wave, period) for wave in waves]

    def spread(column: Array, blank: object = np.nan) -> Array:
        whole = np.full(len(ok), blank, dtype=object if column.dtype.kind == "U" else column.dtype)
        whole[ok] = column
        return whole

    columns = _columns([condition.name for condition in conditions], classes, sizes, period)
    results = {"id": study.ids, "status": status} | {n: spread(c) for n, c in columns.items()}
    curves = [
        Curves(*map(spread, _curves(*each, period)))
        for each in zip(conditions, waves, sizes, strict=True)
    ]
    return Comparison(
        results=with_text_columns(pd.DataFrame(results).astype({"status": str}), study),
        checks=checks,
        study=study,
        scaled=scaled,
        conditions=conditions,
        curves=curves,
        rhythmic=np.array([spread(own, False) for own in classes.rhythmic]),
        peaks=np.array([own.peak for own in curves]),
        cycle=period,
        fdr=design.fdr,
        covariates=covariates.names,
    )


compare = as_table(
    comparison,
    "compare",
    """Test whether each feature's rhythm differs between conditions, and say how.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each feature: `id`, `status`, `p_value`, `q_value`, `change`, the changes of
        amplitude, peak and mesor from the first condition with their 90% intervals, each
        condition's own estimates, and the input's columns of text. `comparison` also gives the
        sample checks, and feeds `circakit.plots`.

    Examples
    --------
    >>> changes = circakit.compare(*circakit.example())
    >>> changes[changes.id.str.endswith("lost")].change.mode().item()
    'lost'

    {References}
    """,
)


def _statuses(conditions: list[Condition], period: float) -> Array:
    """A row may be constant in some conditions, as a knocked-out gene is."""
    own = np.array([condition.status for condition in conditions])
    for condition, status in zip(conditions, own, strict=True):
        needed = len(regressors(condition.times, period)) + condition.known.terms + 2
        if len(condition.times) < needed:
            raise InputError(
                f"the condition {condition.name!r} has {len(condition.times)} samples, but "
                f"measuring its noise takes {needed}."
            )
        status[((~np.isnan(condition.values)).sum(axis=1) < needed)] = "too_few_values"
    obstacles = {
        "unexpressed": (own == "unexpressed").any(axis=0),
        "too_few_values": (own == "too_few_values").any(axis=0),
        "constant": (own == "constant").all(axis=0),
    }
    return np.select(list(obstacles.values()), list(obstacles), "ok")


def _columns(
    names: list[str], classes: Classes, sizes: list[dict[str, Estimate]], period: float
) -> dict[str, Array]:
    columns = {"p_value": classes.p_value, "q_value": classes.q_value, "change": classes.change}
    for name, change, own in zip(names[1:], classes.changes, sizes[1:], strict=True):
        prefix = f"{name}." if len(names) > 2 else ""
        changes = {"change": change} | effects(sizes[0], own, period)
        columns |= {prefix + label: column for label, column in changes.items()}
    for name, own in zip(names, sizes, strict=True):
        columns |= {f"{name}.{label}": estimate.value for label, estimate in own.items()}
    return columns


def _curves(condition: Condition, wave: Wave, sizes: dict[str, Estimate], period: float) -> Curves:
    level = wave.mesor - wave.slope * (condition.times[0] + condition.times[-1]) / 2
    amplitude, peak = sizes["amplitude"].value, sizes["peak_h"].value
    return Curves(level, wave.slope, amplitude, np.full(len(peak), period), peak)
