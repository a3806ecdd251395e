"""Checks of the commands' arguments.

Each takes the keyword's `name` and the value `given`. It returns that value as a plain Python type,
or raises an InputError that says what to pass.
"""

import os
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path

import numpy as np

from circakit.errors import InputError, option, wrong_type
from circakit.rhythms.model.periods import PeriodRange
from circakit.rhythms.options import PrepareOptions


def number(name: str, given: object, wanted: str = "a number") -> float:
    """Check for a real number. True and False do not count."""
    if isinstance(given, bool) or not isinstance(given, Real):
        raise wrong_type(name, given, wanted)
    return float(given)


def positive(name: str, given: object, unit: str) -> float:
    """Check for a finite number above 0."""
    value = number(name, given, f"one number of {unit}")
    if not 0 < value < np.inf:
        raise InputError(f"{option(name)} must be a positive number of {unit}.")
    return value


def whole_number(name: str, given: object) -> int:
    """Check for an integer of 0 or more."""
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < 0:
        raise wrong_type(name, given, "a whole number, 0 or more")
    return int(given)


def false_discovery_rate(name: str, given: object) -> float:
    """Check for a false-discovery rate, between 0 and 1."""
    value = number(name, given, "a number such as 0.05")
    if not 0 < value < 1:
        raise InputError(f"{option(name)}, the false-discovery rate, must be between 0 and 1.")
    return value


def flag(name: str, given: object) -> bool:
    """Check for True or False."""
    if not isinstance(given, bool | np.bool_):
        raise wrong_type(name, given, "True or False")
    return bool(given)


def text(name: str, given: object) -> str:
    """Check for a string."""
    if not isinstance(given, str):
        raise wrong_type(name, given, "text")
    return given


def condition_name(name: str, given: object) -> str | None:
    """Check for a condition's name, or None. A number becomes text, as it does in the sheet."""
    if isinstance(given, Real):
        return str(given).removesuffix(".0")
    return None if given is None else text(name, given)


def period_range(given: object) -> PeriodRange:
    """Check `period` for two positive numbers, the shorter first."""
    wanted = "the shortest and the longest period, as in (20, 28), or (24, 24) for just one"
    if not isinstance(given, tuple | list | np.ndarray) or len(given) != 2:
        raise wrong_type("period", given, wanted)
    periods = PeriodRange(*(number("period", end, wanted) for end in given))
    if not 0 < periods.shortest <= periods.longest < np.inf:
        raise InputError("the period range must be two positive numbers, the shorter first.")
    return periods


def non_negative(name: str, given: object) -> float:
    """Check for a finite number of 0 or more."""
    value = number(name, given)
    if not 0 <= value < np.inf:
        raise InputError(f"{option(name)} must be 0 or more.")
    return value


def prepare_options(
    scale: str,
    zeros: str,
    normalise: bool | None,
    subject: object,
    adjust: object,
    normalise_to: object = None,
) -> PrepareOptions:
    """Check the options that `detect` and `compare` pass on to `prepare`."""
    columns = _texts("adjust", adjust, "a column's name, or a list of them")
    references = _texts("normalise_to", normalise_to, "a row's name, or a list of them")
    if references and normalise:
        raise InputError(
            f"{option('normalise', True)} and {option('normalise_to')} are two ways to normalise. "
            "Give one."
        )
    subject = None if subject is None else text("subject", subject)
    return PrepareOptions(scale, zeros, normalise, subject, columns or None, tuple(references))


def _texts(name: str, given: object, wanted: str) -> list[str]:
    if not isinstance(given, str | list | tuple | None):
        raise wrong_type(name, given, wanted)
    return [text(name, entry) for entry in ([given] if isinstance(given, str) else given or ())]


def name_list(name: str, given: object) -> list[str]:
    """Check for one name or several, of GEO series or data sets, and give them as a list."""
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(entry, str) for entry in listed):
        raise wrong_type(name, given, "a name such as 'GSE9202', or a list of them")
    return list(map(str, listed))


def path(name: str, given: object) -> Path | None:
    """Check for a path, or None."""
    if given is not None and not isinstance(given, str | os.PathLike):
        raise wrong_type(name, given, "a path")
    return None if given is None else Path(given)
