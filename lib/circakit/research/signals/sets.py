"""The named sampling designs and data sets of the paper."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.research.signals.formulas import formula_signals
from circakit.research.signals.gaussian import gaussian_signals
from circakit.research.signals.jtk_and_arser import arser_signals, jtk_signals
from circakit.research.signals.signals import Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.seeds import random_stream


class Source(NamedTuple):
    generate: Callable[[Array, int, np.random.Generator, PeriodRange], Signals]
    replicates: int


SOURCES = {
    "form": Source(formula_signals, 3),
    "gauss": Source(gaussian_signals, 3),
    "arser": Source(arser_signals, 1),
    "jtk": Source(jtk_signals, 3),
}
UNEVEN_DESIGNS = {"24_U": (0, 5, 9, 14, 19, 24), "48_U": (0, 4, 8, 13, 20, 24, 30, 36, 43)}


def design_times(design: str) -> Array:
    """`48_4` is hours 0 to 48, both included, every 4."""
    if design in UNEVEN_DESIGNS:
        return np.array(UNEVEN_DESIGNS[design], dtype=float)
    last, step = map(int, design.split("_")[:2])
    return np.arange(0, last + 1, step, dtype=float)


def design_periods(design: str) -> PeriodRange:
    """An ending such as `_P12` names a harmonic, whose range shrinks in proportion."""
    scale = float(design.partition("_P")[2] or CIRCADIAN.middle) / CIRCADIAN.middle
    return PeriodRange(CIRCADIAN.shortest * scale, CIRCADIAN.longest * scale)


def sampler(source: str, design: str, seed: int, use: str) -> Callable[[int], Signals]:
    """Draws a given number of signals. Each `use` (training, test...) has its own random stream."""
    times = np.repeat(design_times(design), SOURCES[source].replicates)
    rng = random_stream(seed, source, design, use)
    return lambda count: SOURCES[source].generate(times, count, rng, design_periods(design))


def census(signals: Signals) -> pd.DataFrame:
    """How many signals there are of each kind, and the range of their true periods."""
    rows = pd.DataFrame({"kind": signals.kind, "periodic": signals.periodic, "h": signals.period})
    kinds = rows.groupby(["periodic", "kind"]).h
    return kinds.agg(signals="size", shortest_period_h="min", longest_period_h="max").reset_index()
