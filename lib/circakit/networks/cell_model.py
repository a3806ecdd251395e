"""The stochastic Leloup-Goldbeter cell, in molecules and hours: one definition for every engine.

The constants are those of the AFGC authors' model files (github.com/johnabel/circadian_tools).
"""

from typing import Any, NamedTuple

SPECIES = ("M", "Pc", "Pn")
START_CONCENTRATIONS = (2.1, 0.34, 0.42)
VOLUME, COUPLING = 50.0, 100.0


class Reaction(NamedTuple):
    """`propensity` is arithmetic on the species, the volume {V}, and {drive}."""

    name: str
    change: tuple[int, int, int]
    propensity: str


# The rate of transcription before repression. In the paper, {gap} is the mean mRNA count of the
# cell's drivers and of the cell itself, less its own, and {light} is 1.
DRIVE = "0.83 * {V} * {light} + {coupling} * {gap}"

REACTIONS = (
    # (x + |x|) / 2 is max(x, 0), which GillesPy2 does not take.
    Reaction("transcribe", (1, 0, 0), "0.5 * ({drive} + abs({drive})) / (1.0 + ({Pn} / {V}) ** 4)"),
    Reaction("degrade_mrna", (-1, 0, 0), "0.421 * {V} * {M} / (0.5 * {V} + {M})"),
    Reaction("translate", (0, 1, 0), "0.417 * {M}"),
    Reaction("degrade_protein", (0, -1, 0), "1.167 * {V} * {Pc} / (0.13 * {V} + {Pc})"),
    Reaction("enter_nucleus", (0, -1, 1), "0.417 * {Pc}"),
    Reaction("leave_nucleus", (0, 1, -1), "0.5 * {Pn}"),
)


def start(volume: float) -> list[int]:
    return [round(volume * concentration) for concentration in START_CONCENTRATIONS]


def propensities(**terms: object) -> list[str]:
    """Each reaction's formula, with the names in braces replaced by `terms`."""
    drive = f"({DRIVE.format(**terms)})"
    return [reaction.propensity.format(drive=drive, **terms) for reaction in REACTIONS]


def propensity_function() -> Any:
    """The same formulas as a function of (M, Pc, Pn, gap, light, coupling, V)."""
    names = (*SPECIES, "gap", "light", "coupling", "V")
    formulas = ", ".join(propensities(**{name: name for name in names}))
    return eval(f"lambda {', '.join(names)}: ({formulas})", {"__name__": __name__})
