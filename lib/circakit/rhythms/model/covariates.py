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

SUBJECTS = ("subject", "donor", "individual", "patient", "animal", "mouse")
# These are groups even where they are numbered.
GROUPS = ("batch", "sex")
# A covariate is confounded with time if it leaves less than this share of some wave. One that never
# varies within a time must leave more, for then only the cosine's shape tells the two apart.
LEAST_LEFT, LEAST_LEFT_BY_SHAPE = 0.02, 0.25


class Covariates(NamedTuple):
    """Columns of the sheet."""

    subject: str | None = None
    adjust: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.adjust if self.subject is None else (self.subject, *self.adjust)


def choose_covariates(
    sheet: pd.DataFrame, subject: str | None, adjust: Sequence[str] | None
) -> Covariates:
    """The columns asked for; or, given None, those with the usual names that vary."""
    for keyword, names in (("subject", [subject]), ("adjust", adjust or [])):
        for name in set(names) - {None, NONE, *sheet.columns}:
            raise InputError(
                f"{option(keyword, name)} names no column of the sample sheet, which has "
                f"{format_names(sheet.columns, 12)}."
            )
    usual = {str(name).strip().lower(): name for name in sheet.columns}
    if subject is None:
        found = (usual[name] for name in SUBJECTS if name in usual)
        subject = next((name for name in found if _recurs(sheet, name)), NONE)
    if adjust is None:
        named = (usual[name] for name in GROUPS if name in usual)
        adjust = [name for name in named if sheet.groupby("condition")[name].nunique().max() > 1]
    kept = tuple(name for name in dict.fromkeys(adjust) if name not in (NONE, subject))
    return Covariates(None if subject == NONE else subject, kept)


def covariate_terms(sheet: pd.DataFrame, own: Array, chosen: Covariates, cycle: float) -> Array:
    """Independent terms for the samples at `own`, which are one condition's.

    Each is centred on the whole study where it can be, so that the conditions' levels compare.
    """
    times = sheet.time_h.to_numpy(float)[own]
    terms = np.ones((1, len(own)))
    for name in chosen.names:
        columns = encode_column(sheet, name, name == chosen.subject)
        whole = name != chosen.subject and np.ptp(columns[:, own], axis=1).all()
        centres = (columns if whole else columns[:, own]).mean(axis=1, keepdims=True)
        added = _independent(columns[:, own] - centres, terms)
        terms = np.vstack([terms, added])
        keyword = "subject" if name == chosen.subject else "adjust"
        cure = f"Leave it out: {option(keyword, NONE)} turns that off."
        if len(added) and _confounded(terms, added, times, cycle):
            raise InputError(
                f"{name!r} is confounded with time, so it cannot be told from a rhythm. {cure}"
            )
        if len(added) and len(times) < len(terms) + 3:
            raise InputError(f"{len(times)} samples are too few to adjust for {name!r}. {cure}")
    return terms[1:]


def group_numbers(column: pd.Series) -> Array:
    """Blank cells make one more group."""
    return pd.factorize(column, use_na_sentinel=False)[0]


def _recurs(sheet: pd.DataFrame, name: str) -> bool:
    """One label that is repeated by accident does not make repeated measures."""
    times = sheet.groupby(["condition", name], observed=True).time_h.transform("nunique")
    return bool((times > 1).mean() >= 0.5 and sheet[name].nunique() > 1)


def encode_column(sheet: pd.DataFrame, name: str, subject: bool) -> Array:
    column = sheet[name]
    if subject or str(name).strip().lower() in GROUPS or column.dtype.kind not in "iuf":
        groups = group_numbers(column)
        return 1.0 * (groups == np.arange(groups.max() + 1)[:, None])
    numbers = column.to_numpy(float, na_value=np.nan)
    if (blank := ~np.isfinite(numbers)).any():
        raise InputError(
            f"{name!r} has no number for {format_names(sheet['sample'][blank])}. Fill it in."
        )
    return (numbers - numbers.mean())[None] / (numbers.std() or 1)


def _independent(columns: Array, earlier: Array) -> Array:
    basis, kept = orthonormal_basis(earlier), np.zeros(len(columns), dtype=bool)
    for place, column in enumerate(columns):
        rest = column - basis @ column @ basis
        if (size := np.linalg.norm(rest)) > 1e-6:
            basis, kept[place] = np.vstack([basis, rest / size]), True
    return columns[kept]


def _confounded(terms: Array, added: Array, times: Array, cycle: float) -> bool:
    wave = orthonormal_basis(residualise(cosine_design(times, cycle), terms[:1]))
    left = np.linalg.svd(residualise(wave, terms), compute_uv=False).min() ** 2
    by_time = (added == added[:, np.searchsorted(times, times)]).all()
    return bool(left < (LEAST_LEFT_BY_SHAPE if by_time else LEAST_LEFT))
