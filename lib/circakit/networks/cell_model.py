"""The stochastic Leloup-Goldbeter cell, in molecules and hours at a volume of 50.

The constants are those of the AFGC authors' model files (github.com/johnabel/circadian_tools).
"""

from typing import NamedTuple

SPECIES = ("M", "Pc", "Pn")
START = (105, 17, 21)
COUPLING = 100.0


class Reaction(NamedTuple):
    """`propensity` is arithmetic on the species and on {drive}, the coupled transcription rate."""

    name: str
    change: tuple[int, int, int]
    propensity: str


# {Mbar} is the mean mRNA count of the cell's drivers and of the cell itself.
DRIVE = "41.5 + {coupling} * ({Mbar} - {M})"

REACTIONS = (
    # (x + |x|) / 2 is max(x, 0), which GillesPy2 does not take.
    Reaction(
        "transcribe", (1, 0, 0), "0.5 * ({drive} + abs({drive})) / (1.0 + ({Pn} / 50.0) ** 4)"
    ),
    Reaction("degrade_mrna", (-1, 0, 0), "21.05 * {M} / (25.0 + {M})"),
    Reaction("translate", (0, 1, 0), "0.417 * {M}"),
    Reaction("degrade_protein", (0, -1, 0), "58.35 * {Pc} / (6.5 + {Pc})"),
    Reaction("enter_nucleus", (0, -1, 1), "0.417 * {Pc}"),
    Reaction("leave_nucleus", (0, 1, -1), "0.5 * {Pn}"),
)
