"""`circakit compare`."""

from collections.abc import Sequence

from circakit.api.read import with_symbols
from circakit.api.support import arguments
from circakit.api.support.docstrings import as_table, fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.errors import prefix_errors
from circakit.rhythms.compare.groups import groups_of, levelled, subjects_of
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.compare.tabulate import tabulate
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.prepare import prepare
from circakit.rhythms.qc.table import sample_checks
from circakit.rhythms.result import DEFAULT_FDR, Curves, with_text_columns
from circakit.stats.circular import DAY_H
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions


@fill_docstring
@records_provenance
def comparison(
    table: Table,
    samples: Samples = None,
    *,
    by: str | None = None,
    reference: str | None = None,
    within: str | None = None,
    period: float = DAY_H,
    subject: str | None = None,
    adjust: str | Sequence[str] | None = None,
    fdr: float = DEFAULT_FDR,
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
    periods = PeriodRange(period, period)
    options = arguments.prepare_options(scale, zeros, normalise, subject, adjust)
    fdr = arguments.rate("fdr", fdr)
    min_amplitude = arguments.non_negative("min_amplitude", min_amplitude)
    reference = arguments.level("reference", reference)
    named = options.named_columns + ([] if within is None else [arguments.text("within", within)])
    study = load_study(table, samples, ReadOptions(layout, id, value, sep, worksheet, by, named))
    with prefix_errors(file_names(table)):
        groups = groups_of(with_symbols(study, symbols), reference, within)
        prepared = prepare(groups.study, periods, options, subject_levels=False)
        study, scaled, conditions, chosen = prepared
        subjects = subjects_of(study, conditions, chosen.subject)
        found = tabulate(
            groups,
            conditions,
            subjects,
            scaled.values,
            chosen.adjust,
            period,
            fdr,
            min_amplitude,
        )
    conditions = [levelled(*each, period) for each in zip(conditions, subjects, strict=True)]
    return Comparison(
        results=with_text_columns(found.results, study),
        checks=sample_checks(prepared._replace(conditions=conditions), periods),
        study=study,
        scaled=scaled,
        conditions=conditions,
        curves=[Curves(*own) for own in found.curves],
        rhythmic=found.rhythmic,
        peaks=found.peaks,
        cycle=period,
        fdr=fdr,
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
