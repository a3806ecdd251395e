"""The stochastic Leloup-Goldbeter model of a clock cell, in molecules and hours.

The reactions' rates are kept as text, so that both engines run one definition: numba compiles it as
Python, and GillesPy2 as C++. The constants are those of the AFGC authors' model files
(github.com/johnabel/circadian_tools).
"""

from typing import Any, NamedTuple

# The mRNA, the protein in the cytoplasm, and the protein in the nucleus.
SPECIES = ("M", "Pc", "Pn")
START_CONCENTRATIONS = (2.1, 0.34, 0.42)
# The molecules in one unit of concentration. A smaller cell is noisier.
VOLUME = 50.0
# How strongly a cell's transcription answers its drivers' mRNA.
COUPLING = 100.0


class Reaction(NamedTuple):
    """One of a cell's reactions."""

    name: str
    change: tuple[int, int, int]  # What one event adds to each of the SPECIES.
    propensity: str  # Events an hour, as a formula in the species, the volume {V} and {drive}.


# The rate of transcription before repression. In the paper, {gap} is the mean mRNA count of the
# cell's drivers and of the cell itself, less the cell's count, and {light} is 1.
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


def initial_counts(volume: float) -> list[int]:
    """Give the molecules of each species with which a cell starts."""
    return [round(volume * concentration) for concentration in START_CONCENTRATIONS]


def propensity_formulas(**terms: object) -> list[str]:
    """Write out each reaction's propensity, with the names in braces replaced by `terms`."""
    drive = f"({DRIVE.format(**terms)})"
    return [reaction.propensity.format(drive=drive, **terms) for reaction in REACTIONS]


def propensity_function() -> Any:
    """Build a function of (M, Pc, Pn, gap, light, coupling, V) that gives the propensities."""
    names = (*SPECIES, "gap", "light", "coupling", "V")
    formulas = ", ".join(propensity_formulas(**{name: name for name in names}))
    return eval(f"lambda {', '.join(names)}: ({formulas})", {"__name__": __name__})
