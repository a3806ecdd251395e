"""`circakit compare`."""

import logging

from circakit.api import arguments
from circakit.api.design import Adjust, checked, modelled
from circakit.api.manual import as_table, documented
from circakit.api.provenance import traced
from circakit.api.read import with_symbols, with_text_columns
from circakit.errors import blaming, some
from circakit.rhythms.analysis import SIGNIFICANT, Curves
from circakit.rhythms.conditions import Condition, conditions_of, sample_checks
from circakit.rhythms.covariates import NONE, choose
from circakit.rhythms.differences.groups import Groups, groups_of, levelled, subjects_of
from circakit.rhythms.differences.result import Comparison
from circakit.rhythms.differences.tabulate import tabulate
from circakit.rhythms.fits import Periods
from circakit.rhythms.scaling import on_scale
from circakit.stats.circular import DAY_H
from circakit.tables.load import Samples, Table, load, source_of
from circakit.tables.options import Options

log = logging.getLogger(__name__)


@documented
@traced
def comparison(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    reference: str | None = None,
    within: str | None = None,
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
    reference : str, optional
        The condition that changes are from. By default the first, or an ordered Categorical's.
    within : str, optional
        A column of the sheet. The conditions are compared in each of its levels, and the changes
        are tested for an interaction.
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
        `.results` is `compare`'s table, `.checks` has a row for each sample, and `.overall` has the
        shift of phase and the ratio of amplitude that the rhythmic features have in common.

    Examples
    --------
    >>> print(circakit.comparison(*circakit.example()).summary())
    Of ... tested features, from control: ... same, ... gained, ... lost, ...
    Over ... rhythmic features, treated peaks ...
    Values: taken as counts, ...

    References
    ----------
    Smyth (2004) Linear models and empirical Bayes methods for assessing differential expression
    in microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:3.
    """
    period = arguments.positive("period", period, "hours")
    periods, design = Periods(period, period), checked(subject, adjust, fdr, min_amplitude)
    reference = arguments.level("reference", reference)
    named = design.columns + ([] if within is None else [arguments.text("within", within)])
    study = load(table, samples, Options(layout, id, value, sep, worksheet, by, named))
    with blaming(source_of(table)):
        groups = groups_of(with_symbols(study, symbols), reference, within)
        study, scaled = groups.study, on_scale(groups.study, period, scale, zeros, normalise)
        chosen = choose(study.samples, design.subject, design.adjust)
        # Subjects are drawn at random here, and not the fixed terms that they are in `detect`.
        fixed = design._replace(subject=NONE, adjust=[*chosen.adjust, NONE])
        conditions = conditions_of(study, scaled, periods)
        conditions, _ = modelled(study, scaled, conditions, periods, fixed)
        subjects = subjects_of(study, conditions, chosen.subject)
        found = tabulate(
            groups,
            conditions,
            subjects,
            scaled.values,
            chosen.adjust,
            period,
            design.fdr,
            design.min_amplitude,
        )
    _state_assumptions(groups, conditions, periods)
    conditions = [levelled(*each, period) for each in zip(conditions, subjects, strict=True)]
    return Comparison(
        results=with_text_columns(found.results, study),
        checks=sample_checks(study, scaled, conditions, periods),
        study=study,
        scaled=scaled,
        conditions=conditions,
        curves=[Curves(*own) for own in found.curves],
        rhythmic=found.rhythmic,
        peaks=found.peaks,
        cycle=period,
        fdr=design.fdr,
        covariates=chosen.names,
        overall=found.overall,
        compared=groups.conditions,
        within=found.within,
        weights=found.weights,
    )


compare = as_table(
    comparison,
    "compare",
    """Test whether each feature's rhythm differs between conditions, and say how.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each feature: `id`, `status`, `p_value`, `q_value`, `change`, a test and a 90%
        interval for the change in each of amplitude, peak and mesor (and period, given two days),
        each condition's own estimates, and the input's columns of text. `comparison` also gives
        the study's overall change and the sample checks, and feeds `circakit.plots`.

    Examples
    --------
    >>> changes = circakit.compare(*circakit.example())
    >>> changes[changes.id.str.endswith("lost")].change.mode().item()
    'lost'

    {References}
    """,
)


def _state_assumptions(groups: Groups, conditions: list[Condition], periods: Periods) -> None:
    log.info(
        "Changes are from %s, at a period of %g h.", some(groups.conditions[:1]), periods.cycle
    )
    if not all(periods.can_tell_drift(own.times) for own in conditions):
        log.warning(
            "The samples span less than %g h, so a drift cannot be told from a rhythm: "
            "a change of drift, or of period, counts as one of amplitude or peak.",
            periods.cycle,
        )
