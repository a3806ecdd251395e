"""The order of a recording's conditions: the reference, then each treatment by rising dose."""

import re
from collections.abc import Iterable

import pandas as pd

from circakit.errors import InputError, format_names, option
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
