"""The one list of the methods that `circakit detect --method` takes.

The command line's help and the config's check read it, so it imports nothing heavy.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from circakit.rhythms.fits import Detector, Fits


@dataclass(frozen=True)
class PublishedMethod:
    """A published method of detecting rhythms, which is imported when it is first called."""

    label: str  # Its name in figures and in text.
    function: str  # The full name of the function that runs it.

    def load(self) -> "Detector":
        """Import the method's function."""
        return resolve_name(self.function)

    def __call__(self, *arguments: Any, **options: Any) -> "Fits":
        return self.load()(*arguments, **options)


# In the order of the result tables' columns.
BASELINES = {
    "arser": PublishedMethod("ARSER", "circakit.rhythms.baselines.arser.arser"),
    "ls": PublishedMethod("Lomb-Scargle", "circakit.rhythms.baselines.lomb_scargle.lomb_scargle"),
    "jtk": PublishedMethod("JTK_CYCLE", "circakit.rhythms.baselines.jtk.jtk"),
    "meta2d": PublishedMethod("meta2d", "circakit.rhythms.baselines.meta2d.meta2d"),
    "cosinor": PublishedMethod("cosinor", "circakit.rhythms.baselines.cosinor.cosinor"),
}
PUBLISHED_METHODS = {
    "biocycle": PublishedMethod("BIO_CYCLE", "circakit.rhythms.biocycle.cached.biocycle"),
    **BASELINES,
}
DEFAULT_METHOD = "circakit"
METHODS = (DEFAULT_METHOD, *PUBLISHED_METHODS)
