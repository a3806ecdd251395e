"""The baselines by the names that `circakit detect --method` takes."""

from circakit.rhythms.baselines.arser import arser
from circakit.rhythms.baselines.cosinor import cosinor
from circakit.rhythms.baselines.jtk import jtk
from circakit.rhythms.baselines.lomb_scargle import lomb_scargle
from circakit.rhythms.baselines.meta2d import meta2d
from circakit.rhythms.fits import Detector

BASELINES: dict[str, Detector] = {
    "arser": arser,
    "ls": lomb_scargle,
    "jtk": jtk,
    "meta2d": meta2d,
    "cosinor": cosinor,
}
