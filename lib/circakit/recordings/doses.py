"""The order of conditions: the reference, then each treatment by rising dose."""

import re
from collections.abc import Iterable

from circakit.tables.samples.controls import find_control

_MOLAR = {"pm": 1e-12, "nm": 1e-9, "um": 1e-6, "μm": 1e-6, "mm": 1e-3}
_MASS = {"ng": 1e-9, "ug": 1e-6, "μg": 1e-6, "mg": 1e-3}
_UNITS = _MOLAR | _MASS
# A number that stands alone, unlike those of prr79 and Cry1.
_DOSE = re.compile(
    rf"(?<![^\W_])(\d+(?:[.,]\d+)?(?:e-?\d+)?)[ _]?({'|'.join(_UNITS)}|x)?(?![^\W_])"
)


def in_order(conditions: Iterable[str], reference: str | None = None) -> list[str]:
    """Without a `reference`, it is the plainest name of a control, a dose of 0, or the first."""
    doses = {name: _dose(name) for name in conditions}
    treatments = list(dict.fromkeys(treatment for treatment, _ in doses.values()))
    order = sorted(doses, key=lambda name: (treatments.index(doses[name][0]), doses[name][1]))
    if reference is None:
        undosed = (name for name in order if doses[name][1] == 0)
        reference = find_control(order) or next(undosed, order[0])
    return [reference, *(name for name in order if name != reference)]


def _dose(name: str) -> tuple[str, float]:
    """The treatment, and how much of it; -1 if the name does not say."""
    if not (found := list(_DOSE.finditer(text := name.lower()))):
        return text, -1
    match = max(found, key=lambda each: (bool(each[2]), each.start()))
    treatment = (text[: match.start()] + text[match.end() :]).strip(" _.-")
    return treatment, float(match[1].replace(",", ".")) * _UNITS.get(match[2], 1)
