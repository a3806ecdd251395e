"""The sheet's subjects and covariates, as terms of the linear model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.rhythms.options import NONE
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import orthonormal_basis, residualise
from circakit.tables import cells, roles

# A covariate is confounded with time if it leaves less than this share of some cosine's variance.
LEAST_VARIANCE_LEFT = 0.02
# One that never varies within a time must leave more, for then only the cosine's shape tells the
# two apart.
LEAST_VARIANCE_LEFT_BY_SHAPE = 0.25
# What the reader calls an AnnData's column `sample`, which says whose each cell is.
ANNDATA_SAMPLE = "obs_sample"


class Covariates(NamedTuple):
    """The columns of the sample sheet that a model adjusts for."""

    subject: str | None = None
    adjust: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """All the columns, with the subjects' first."""
        return self.adjust if self.subject is None else (self.subject, *self.adjust)


def choose_covariates(
    sheet: pd.DataFrame,
    subject: str | None,
    adjust: Sequence[str] | None,
    *,
    must_recur: bool = False,
) -> Covariates:
    """Check the columns that the user named, and find the usual ones in place of a None.

    Subjects that the user did not name count only if they recur over times. With `must_recur`,
    that holds for named ones too.
    """
    for keyword, names in (("subject", [subject]), ("adjust", adjust or [])):
        for name in names:
            if name not in (None, NONE, *sheet.columns):
                raise InputError(
                    f"{option(keyword, name)} names no column of the sample sheet, which has "
                    f"{format_names(sheet.columns, 12)}."
                )
    candidates = subject_columns(sheet, subject)
    if subject is None or must_recur:
        candidates = [name for name in candidates if _has_repeated_measures(sheet, name)]
    subject = candidates[0] if candidates else None
    if adjust is None:
        adjust = _default_adjustments(sheet)
    adjust = tuple(name for name in dict.fromkeys(adjust) if name not in (NONE, subject))
    return Covariates(subject, adjust)


def subject_columns(sheet: pd.DataFrame, subject: str | None) -> list[str]:
    """List the columns that may name the subjects, the likeliest first. `subject` is the option.

    A column with one value, such as "mouse" under `animal`, names none.
    """
    if subject is None:
        names = [*roles.matching_headers(sheet.columns, roles.SUBJECT_WORDS), ANNDATA_SAMPLE]
    elif subject == "sample" and ANNDATA_SAMPLE in sheet:
        names = [ANNDATA_SAMPLE]
    else:
        names = [] if subject == NONE else [subject]
    return [
        name
        for name in names
        if name in sheet and len(set(cells.text_or_blank(sheet[name])) - {""}) > 1
    ]


def _default_adjustments(sheet: pd.DataFrame) -> list[str]:
    """Find one column of batches and one of sexes, where they vary within a condition."""
    chosen = []
    for words in (roles.BATCH_WORDS, roles.SEX_WORDS):
        for name in roles.matching_headers(sheet.columns, words):
            if sheet.groupby("condition")[name].nunique().max() > 1:
                chosen.append(name)
                break
    return chosen


def _has_repeated_measures(sheet: pd.DataFrame, name: str) -> bool:
    """Say whether half the samples or more are from subjects seen at several times.

    One label that is repeated by accident does not make repeated measures.
    """
    n_times = sheet.groupby(["condition", name], observed=True).time_h.transform("nunique")
    return bool((n_times > 1).mean() >= 0.5)


def covariate_terms(
    sheet: pd.DataFrame, samples: Array, covariates: Covariates, cycle: float
) -> Array:
    """Build the covariates' rows of one condition's design matrix, as (terms, samples).

    `samples` are the condition's positions in the sheet. The terms are centred, and linearly
    independent of each other and of the intercept. A covariate that cannot be told from a cosine
    of `cycle` hours is refused.
    """
    times = sheet.time_h.to_numpy(float)[samples]
    design = np.ones((1, len(samples)))
    for name in covariates.names:
        is_subject = name == covariates.subject
        in_study = encode_column(sheet, name, is_subject)
        in_condition = in_study[:, samples]
        # Centring on the whole study makes the conditions' mesors comparable. It is possible only
        # if every term varies within the condition.
        centre_on_study = not is_subject and np.ptp(in_condition, axis=1).all()
        centres = (in_study if centre_on_study else in_condition).mean(axis=1, keepdims=True)
        new_terms = _drop_dependent_terms(in_condition - centres, design)
        if not len(new_terms):
            continue
        design = np.vstack([design, new_terms])
        cure = (
            f"Leave it out: {option('subject' if is_subject else 'adjust', NONE)} turns that off."
        )
        if _is_confounded_with_time(design, new_terms, times, cycle):
            raise InputError(
                f"{name!r} is confounded with time, so it cannot be told from a rhythm. {cure}"
            )
        # The cosine and the sine take two more degrees of freedom, and the noise needs one.
        if len(times) < len(design) + 3:
            raise InputError(f"{len(times)} samples are too few to adjust for {name!r}. {cure}")
    return design[1:]


def group_numbers(column: pd.Series) -> Array:
    """Number a column's groups from 0, in order of appearance. Blank cells make one more group."""
    return pd.factorize(column, use_na_sentinel=False)[0]


def holds_groups(column: pd.Series) -> bool:
    """Say whether a column of the sheet labels groups, as opposed to measuring something."""
    return roles.is_batch_or_sex_header(str(column.name)) or column.dtype.kind not in "iuf"


def encode_column(sheet: pd.DataFrame, name: str, subject: bool) -> Array:
    """Encode a column of the sheet as (terms, samples).

    Groups get an indicator each, and numbers one standardised term. Subjects, batches and sexes
    are groups even where they are numbered.
    """
    column = sheet[name]
    if subject or holds_groups(column):
        groups = group_numbers(column)
        return (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
    numbers = column.to_numpy(float, na_value=np.nan)
    if (blank := ~np.isfinite(numbers)).any():
        raise InputError(
            f"{name!r} has no number for {format_names(sheet['sample'][blank])}. Fill it in."
        )
    return (numbers - numbers.mean())[None] / (numbers.std() or 1)


def _drop_dependent_terms(terms: Array, design: Array) -> Array:
    """Keep the terms that neither the design nor earlier terms span, by Gram-Schmidt.

    Both arrays are (terms, samples).
    """
    basis = orthonormal_basis(design)
    keep = np.zeros(len(terms), dtype=bool)
    for i, term in enumerate(terms):
        residual = term - basis @ term @ basis
        length = np.linalg.norm(residual)
        if length > 1e-6:
            basis = np.vstack([basis, residual / length])
            keep[i] = True
    return terms[keep]


def _is_confounded_with_time(design: Array, new_terms: Array, times: Array, cycle: float) -> bool:
    """Say whether the design, which includes `new_terms`, explains too much of some cosine.

    Over all phases, the least share of a centred cosine's variance that the design leaves is the
    smallest squared singular value of the residuals of an orthonormal basis for those cosines.
    `times` must be sorted.
    """
    cosines = orthonormal_basis(residualise(cosine_design(times, cycle), design[:1]))
    variance_left = np.linalg.svd(residualise(cosines, design), compute_uv=False).min() ** 2
    first_at_same_time = np.searchsorted(times, times)
    if (new_terms == new_terms[:, first_at_same_time]).all():
        return bool(variance_left < LEAST_VARIANCE_LEFT_BY_SHAPE)
    return bool(variance_left < LEAST_VARIANCE_LEFT)
