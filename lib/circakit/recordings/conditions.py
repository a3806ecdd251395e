"""Which of a recording's conditions are compared, and their order: the reference, then by dose."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.stats.arrays import Array
from circakit.tables import cells
from circakit.tables.samples.controls import find_control

_MOLAR = {"pm": 1e-12, "nm": 1e-9, "um": 1e-6, "μm": 1e-6, "mm": 1e-3}
_MASS = {"ng": 1e-9, "ug": 1e-6, "μg": 1e-6, "mg": 1e-3}
_DOSE_UNITS = _MOLAR | _MASS
# A number, perhaps with a unit, that no letter or digit touches, unlike those of prr79 and Cry1.
_DOSE = re.compile(
    r"(?<![^\W_])"
    r"(?P<amount>\d+(?:[.,]\d+)?(?:e-?\d+)?)"
    rf"[ _]?(?P<unit>{'|'.join(_DOSE_UNITS)}|x)?"
    r"(?![^\W_])"
)
_NO_DOSE = -1  # Sorts before any dose.


class Comparisons(NamedTuple):
    """The groups of traces: one for each condition, or for each condition within each level."""

    groups: pd.DataFrame  # The column of levels, if there is one, and `condition`.
    membership: Array  # (traces,) Each trace's row of `groups`.
    references: Array  # (groups,) The row that each is compared with. A reference has its own.

    @property
    def is_reference(self) -> Array:
        """Mark the groups that others are compared with."""
        return self.references == np.arange(len(self.references))

    @property
    def within(self) -> str | None:
        """The column of levels, as the sheet spells it."""
        return str(self.groups.columns[0]) if len(self.groups.columns) > 1 else None

    @property
    def labels(self) -> list[str]:
        """Each group's name, such as "plate 2: DMSO"."""
        return [": ".join(filter(None, names)) for names in self.groups.to_numpy()]


def plan_comparisons(
    traces: pd.DataFrame, reference: str | None, within: str | None
) -> Comparisons:
    """Group the `traces` by their `condition`, with a reference for each level of `within`."""
    if reference is not None:
        reference = match_reference(reference, list(traces["condition"].unique()))
    keys = traces[["condition"]].reset_index(drop=True)
    levels = pd.Series("", keys.index)
    if within is not None:
        column = _level_column(traces, within)
        levels = pd.Series(cells.required_text(column), dtype=str).set_axis(keys.index)
        keys.insert(0, column.name, levels)

    order = order_conditions(keys.condition, reference)
    rows: list[tuple[str, str]] = []
    references: list[int] = []
    for level, conditions in keys.condition.groupby(levels, sort=False):
        present = set(conditions)
        # Plates may name their controls differently, but a guess beyond that could mislead.
        own_reference = order[0] if order[0] in present else find_control(conditions)
        if own_reference is None or (reference is not None and own_reference != reference):
            raise InputError(
                f"{option('within', within)} needs a reference in every level, but {level!r} has "
                f"no trace of {order[0]!r}. Choose another with {option('reference')}."
            )
        others = [name for name in order if name in present and name != own_reference]
        references += [len(rows)] * len(present)
        rows += [(level, name) for name in (own_reference, *others)]

    row_of = {names: row for row, names in enumerate(rows)}
    membership = np.array([row_of[names] for names in zip(levels, keys.condition, strict=True)])
    groups = keys.iloc[np.unique(membership, return_index=True)[1]].reset_index(drop=True)
    return Comparisons(groups, membership, np.array(references))


def _level_column(traces: pd.DataFrame, within: str) -> pd.Series:
    sheet = traces.drop(columns=["id", "well", "condition"], errors="ignore")
    header = cells.normalise_header(within)
    if not cells.has_column(sheet, header):
        has = f"it has {format_names(sheet.columns, 12)}" if len(sheet.columns) else "there is none"
        raise InputError(
            f"{option('within', within)} must name a column of the sheet of wells "
            f"({option('wells')}) besides the well and the condition, but {has}."
        )
    return cells.get_column(sheet, header)


def match_reference(reference: object, conditions: list[str]) -> str:
    """Find the condition that the user named as the reference.

    The name is tidied as the table's names were. A dose may be 0 in one place and 0.0 in another.
    """
    (name,) = cells.clean_labels([reference])
    if name in conditions:
        return name
    for condition in conditions:
        if pd.to_numeric(condition, errors="coerce") == pd.to_numeric(name, errors="coerce"):
            return condition
    if conditions == [""]:
        raise InputError(
            f"{option('reference')} needs conditions. Give them with {option('wells')}."
        )
    raise InputError(
        f"{option('reference')} is {name!r}, but the conditions are {format_names(conditions, 12)}."
    )


def order_conditions(conditions: Iterable[str], reference: str | None = None) -> list[str]:
    """List the distinct conditions: the reference, and then each treatment by rising dose.

    The default reference is one that is named as a control, or else a dose of 0, or else the first.
    """
    treatments, doses = {}, {}
    for name in conditions:
        treatments[name], doses[name] = _split_dose(name)
    treatment_order = list(dict.fromkeys(treatments.values()))
    order = sorted(doses, key=lambda name: (treatment_order.index(treatments[name]), doses[name]))
    if reference is None:
        undosed = (name for name in order if doses[name] == 0)
        reference = find_control(order) or next(undosed, order[0])
    return [reference, *(name for name in order if name != reference)]


def _split_dose(name: str) -> tuple[str, float]:
    """Split a condition's name into its treatment and its dose, in moles a litre or in grams."""
    text = name.lower()
    numbers = list(_DOSE.finditer(text))
    if not numbers:
        return text, _NO_DOSE
    with_unit = [number for number in numbers if number["unit"]]
    dose = (with_unit or numbers)[-1]
    treatment = (text[: dose.start()] + text[dose.end() :]).strip(" _.-")
    return treatment, float(dose["amount"].replace(",", ".")) * _DOSE_UNITS.get(dose["unit"], 1)
