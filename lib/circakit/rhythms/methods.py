"""The one list of the methods that `circakit detect --method` takes.

The command line's help and the config's check read it, so it imports nothing heavy. Each baseline
is imported inside a function, and not by name, so that the workflow can see the dependency.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from circakit.rhythms.fits import Detector, Fits


@dataclass(frozen=True)
class Baseline:
    """A detector that is imported on first use, and its name in figures."""

    label: str
    load: Callable[[], "Detector"]

    def __call__(self, *arguments: Any, **options: Any) -> "Fits":
        return self.load()(*arguments, **options)


def _arser() -> "Detector":
    from circakit.rhythms.baselines.arser import arser

    return arser


def _lomb_scargle() -> "Detector":
    from circakit.rhythms.baselines.lomb_scargle import lomb_scargle

    return lomb_scargle


def _jtk() -> "Detector":
    from circakit.rhythms.baselines.jtk import jtk

    return jtk


def _meta2d() -> "Detector":
    from circakit.rhythms.baselines.meta2d import meta2d

    return meta2d


def _cosinor() -> "Detector":
    from circakit.rhythms.baselines.cosinor import cosinor

    return cosinor


# In the order of the result tables' columns.
BASELINES = {
    "arser": Baseline("ARSER", _arser),
    "ls": Baseline("Lomb-Scargle", _lomb_scargle),
    "jtk": Baseline("JTK_CYCLE", _jtk),
    "meta2d": Baseline("meta2d", _meta2d),
    "cosinor": Baseline("cosinor", _cosinor),
}
DEFAULT_METHOD = "biocycle"
METHODS = (DEFAULT_METHOD, *BASELINES)
