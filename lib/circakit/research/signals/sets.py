"""The BIO_CYCLE paper's synthetic data sets and sampling designs, by name (its section 2.1.1)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.research.signals.gaussian import gaussian_signals
from circakit.research.signals.jtk_and_arser import arser_signals, jtk_signals
from circakit.rhythms.biocycle.formulas import formula_signals
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.seeds import random_stream


class SignalSource(NamedTuple):
    """A simulator of series, and the number of replicates that its data set has at each time."""

    generate: Callable[[Array, int, np.random.Generator, PeriodRange], Signals]
    replicates: int


SIGNAL_SOURCES = {
    "form": SignalSource(formula_signals, replicates=3),
    "gauss": SignalSource(gaussian_signals, replicates=3),
    "arser": SignalSource(arser_signals, replicates=1),
    "jtk": SignalSource(jtk_signals, replicates=1),
}
UNEVEN_DESIGNS = {"24_U": (0, 5, 9, 14, 19, 24), "48_U": (0, 4, 8, 13, 20, 24, 30, 36, 43)}


def design_times(design: str) -> Array:
    """List a design's distinct times: `48_4` is hours 0 to 48, both included, every 4."""
    if design in UNEVEN_DESIGNS:
        return np.array(UNEVEN_DESIGNS[design], dtype=float)
    last, step = map(int, design.split("_")[:2])
    return np.arange(0, last + 1, step, dtype=float)


def design_periods(design: str) -> PeriodRange:
    """Give a design's range of periods, which is circadian unless it names a harmonic.

    An ending such as `_P12` shrinks the range in proportion, to lie about 12 h.
    """
    harmonic_period = design.partition("_P")[2]
    scale = float(harmonic_period) / CIRCADIAN.middle if harmonic_period else 1.0
    return PeriodRange(CIRCADIAN.shortest * scale, CIRCADIAN.longest * scale)


def signal_sampler(source: str, design: str, seed: int, use: str) -> Callable[[int], Signals]:
    """Make a function that draws a given number of series from one source, on one design.

    Each `use`, such as "training" or "test", has a separate random stream.
    """
    generate, replicates = SIGNAL_SOURCES[source]
    times = np.repeat(design_times(design), replicates)
    rng = random_stream(seed, source, design, use)
    return lambda count: generate(times, count, rng, design_periods(design))


def count_kinds(signals: Signals) -> pd.DataFrame:
    """Count the series of each kind, and give the range of their true periods."""
    rows = pd.DataFrame(
        {"kind": signals.kind, "periodic": signals.periodic, "period": signals.period}
    )
    kinds = rows.groupby(["periodic", "kind"]).period
    return kinds.agg(signals="size", shortest_period_h="min", longest_period_h="max").reset_index()
