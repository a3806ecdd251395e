"""The design options that `detect` and `compare` share."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from circakit.api import arguments
from circakit.errors import InputError, option, some, wrong_type
from circakit.rhythms.conditions import Condition
from circakit.rhythms.covariates import NONE, Covariates, choose, group_numbers, terms_of
from circakit.rhythms.fits import Periods
from circakit.rhythms.model import Known, adjusted, plain_model
from circakit.rhythms.scaling import Scaled
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.depth import depth_effects
from circakit.study import Study

log = logging.getLogger(__name__)

Adjust = str | Sequence[str] | None


class Design(NamedTuple):
    """The options, checked. None leaves the choice of columns to the sheet."""

    subject: str | None
    adjust: list[str] | None
    fdr: float
    min_amplitude: float

    @property
    def columns(self) -> list[str]:
        """Those that the caller named."""
        return [name for name in (self.subject, *(self.adjust or ())) if name and name != NONE]


def checked(subject: object, adjust: object, fdr: object, min_amplitude: object) -> Design:
    if not isinstance(adjust, str | list | tuple | None):
        raise wrong_type("adjust", adjust, "a column's name, or a list of them")
    names = [adjust] if isinstance(adjust, str) else adjust
    if not 0 <= (least := arguments.number("min_amplitude", min_amplitude)) < np.inf:
        raise InputError(f"{option('min_amplitude')} must be 0 or more.")
    return Design(
        None if subject is None else arguments.text("subject", subject),
        [arguments.text("adjust", name) for name in names] if names else None,
        arguments.rate("fdr", fdr),
        least,
    )


def modelled(
    study: Study, scaled: Scaled, conditions: list[Condition], periods: Periods, design: Design
) -> tuple[list[Condition], Covariates]:
    """The conditions with what is known of their samples, and less the covariates' effects."""
    sheet, found = study.samples, []
    chosen = choose(sheet, design.subject, design.adjust)
    for own in conditions:
        terms = terms_of(sheet, own.columns, chosen, periods.cycle)
        subjects = group_numbers(sheet[chosen.subject])[own.columns] if chosen.subject else None
        values, ok = own.values.copy(), own.status == "ok"
        known = Known(terms, subjects)
        if scaled.scale == "counts" and ok.any():
            sizes, logs = scaled.library_sizes[own.columns], values[ok] - np.log2(scaled.step)
            weights = np.ones(values.shape)
            bias, weights[ok] = depth_effects(logs, sizes)
            values[ok] -= bias
            known = Known(terms, subjects, weights)
        status = own.status.copy()
        if known.terms and ok.any():
            values[ok], status[ok] = _adjusted(values[ok], own.times, periods, known.rows(ok))
        found.append(own._replace(values=values, status=status, known=known))
    if chosen.names:
        log.info("Adjusted for %s.", some(chosen.names, 12))
    return found, chosen


def _adjusted(values: Array, times: Array, periods: Periods, known: Known) -> tuple[Array, Array]:
    """With each row's status, since the covariates may leave it nothing to test."""
    left = adjusted(values, times, periods, known)
    df = plain_model(values, known).fit(cosine_design(times, periods.cycle)).df
    flat = np.nanstd(left, axis=1) < 1e-7 * np.nanstd(values, axis=1)
    status = np.select([df < 1, flat], ["too_few_values", "constant"], "ok")
    return np.where((df < 1)[:, None], values, left), status
