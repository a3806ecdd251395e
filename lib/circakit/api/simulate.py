"""`circakit simulate`."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from circakit.api.support import arguments
from circakit.errors import (
    InputError,
    check_choice,
    format_names,
    option,
    prefix_errors,
    require_extra,
    wrong_type,
)
from circakit.files import PathLike
from circakit.networks.reporter import LONGEST_STEP_MIN, Luciferase, bleached, luminescence
from circakit.networks.simulation import Tissue, frame_times
from circakit.networks.topologies import NAMED, named_tissue
from circakit.stats.arrays import row_blocks
from circakit.stats.seeds import random_stream
from circakit.tables.cells import as_text, check_spelling, column
from circakit.tables.formats.text import read_file

# Each engine's module, and the most cells that it takes.
ENGINES = {"numba": ("direct", 100_000), "gillespy2": ("gillespy", 300)}
MOST_VALUES = 100_000_000
MOST_CELL_HOURS = 10_000_000
REPORTERS = ("mrna", "luciferase")
# Each setting's unit, least and most. With fewer molecules, their noise would not be normal.
REPORTER_LIMITS = {
    "half_life": ("hours", 0.1, 100.0),
    "molecules": ("molecules", 100.0, 1e12),
    "photons": ("photons", 1.0, 1e12),
    "bleaching": ("hours", 1.0, np.inf),
}


def simulate(
    network: str | PathLike | pd.DataFrame,
    hours: float,
    *,
    interval: float = 1.0,
    seed: int = 0,
    engine: str = "numba",
    reporter: str = "mrna",
    half_life: float | None = None,
    molecules: float | None = None,
    exposure: float | None = None,
    photons: float | None = None,
    bleaching: float | None = None,
) -> pd.DataFrame:
    """Simulate coupled clock cells exactly, with Gillespie's algorithm.

    Parameters
    ----------
    network : str, DataFrame or path
        A name such as "dual-chain" (a wrong name lists them all), or an edge list with `source`
        and `target`.
    hours : float
        How long to simulate.
    interval : float, default 1
        The minutes between frames.
    seed : int, default 0
        Decides the noise, and any random edges.
    engine : {"numba", "gillespy2"}, default "numba"
        The second is the reference, and needs the extra of its name.
    reporter : {"mrna", "luciferase"}, default "mrna"
        What is recorded. The options below are for luciferase.
    half_life : float, default 1
        The enzyme's, in hours.
    molecules : float, default 3000
        Of the enzyme in a cell, on average. Fewer are noisier.
    exposure : float, optional
        The minutes for which each frame gathers light. Default: the whole interval.
    photons : float, default 2500
        From a cell in one exposure, on average. Their noise is 1 / sqrt(photons), here 2%.
    bleaching : float, optional
        The hours in which the light fades by half. Default: it does not fade.

    Returns
    -------
    DataFrame
        `time_h`, and each cell's count of mRNA or of photons.

    Examples
    --------
    >>> traces = circakit.simulate("chain3", hours=24, interval=30)
    >>> list(traces), len(traces)
    (['time_h', 'm0', 'm1', 'm2'], 49)
    >>> light = circakit.simulate("chain3", 96, interval=30, reporter="luciferase", bleaching=24)
    >>> bool(light.m0[:48].mean() > 4 * light.m0[-48:].mean())
    True

    References
    ----------
    Pourzanjani, Herzog and Petzold (2015) On the inference of functional circadian networks using
    Granger causality. PLoS ONE 10:e0137540.
    """
    hours, interval = arguments.number("hours", hours), arguments.number("interval", interval)
    check_choice("engine", engine, ENGINES)
    (names, tissue), (module, most_cells) = _tissue(network, seed), ENGINES[engine]
    if not 0 < interval <= hours * 60:
        raise InputError(
            "the hours and the interval must be positive, and hold two frames or more."
        )
    settings = {
        "half_life": half_life,
        "molecules": molecules,
        "exposure": exposure,
        "photons": photons,
        "bleaching": bleaching,
    }
    luciferase = _luciferase(reporter, interval, settings)
    # Luciferase follows the mRNA between the frames, too.
    steps = np.ceil(interval / LONGEST_STEP_MIN) if luciferase else 1
    if tissue.cells > most_cells or not tissue.cells * hours <= min(
        MOST_CELL_HOURS, MOST_VALUES * interval / steps / 60
    ):
        raise InputError(
            f"the limits are {most_cells:,} cells with this engine, {MOST_CELL_HOURS:,} "
            f"cell-hours and {MOST_VALUES:,} recorded values, of which luciferase takes one "
            f"every {LONGEST_STEP_MIN} min at least. Use fewer, or a longer interval."
        )
    require_extra(engine, engine, "This engine")
    chosen: Any = import_module(f"circakit.networks.{module}")
    times, steps = frame_times(hours, interval), int(steps)
    sampled = np.arange(len(times) * steps + 1) * interval / steps / 60 if luciferase else times
    mrna = chosen.run(tissue, sampled, 1, random_stream(seed, "simulate"), 1).counts[0, :, :, 0]
    if luciferase:
        rng, left = random_stream(seed, "reporter"), bleached(times, bleaching or np.inf)
        light = [
            luminescence(mrna[:, cells], interval / steps, steps, luciferase, left, rng)
            for cells in row_blocks(tissue.cells, len(mrna))
        ]
        counts = pd.DataFrame(np.hstack(light), columns=names)
    else:
        counts = pd.DataFrame(mrna, columns=names, dtype=np.int32)
    counts.insert(0, "time_h", times)
    return counts


def _luciferase(
    reporter: str, interval: float, settings: dict[str, float | None]
) -> Luciferase | None:
    check_choice("reporter", reporter, REPORTERS)
    given = {
        name: arguments.number(name, each) for name, each in settings.items() if each is not None
    }
    limits = REPORTER_LIMITS | {"exposure": ("minutes", interval / 1000, interval)}
    for name, value in given.items():
        if reporter == "mrna":
            raise InputError(f"{option(name)} needs {option('reporter', 'luciferase')}.")
        unit, least, most = limits[name]
        if not least <= value <= most:
            raise InputError(f"{option(name)} must be from {least:g} to {most:g} {unit}.")
    if reporter == "mrna":
        return None
    usual = Luciferase()
    return Luciferase(
        half_life_h=given.get("half_life", usual.half_life_h),
        molecules=given.get("molecules", usual.molecules),
        exposure=given.get("exposure", interval) / interval,
        photons=given.get("photons", usual.photons),
    )


def edge_list(network: str | PathLike | pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """The edges that `simulate` uses for this network and seed."""
    names, tissue = _tissue(network, seed)
    return pd.DataFrame(np.array(names)[tissue.edges], columns=["source", "target"])


def _tissue(network: str | PathLike | pd.DataFrame, seed: int) -> tuple[list[str], Tissue]:
    seed = arguments.whole_number("seed", seed)
    if isinstance(network, pd.DataFrame):
        return _from_edges(network)
    if not isinstance(network, str | os.PathLike):
        raise wrong_type("network", network, "a name, or an edge list as a DataFrame or a path")
    if network not in NAMED and Path(network).exists():
        with prefix_errors(network):
            return _from_edges(read_file(network, ["source", "target"]).table)
    check_choice("network", str(network), NAMED)
    tissue = named_tissue(str(network), seed)
    return [f"m{cell}" for cell in range(tissue.cells)], tissue


def _from_edges(network: pd.DataFrame) -> tuple[list[str], Tissue]:
    """A cell always hears itself, so an edge from a cell to itself only declares the cell."""
    ends = np.transpose([as_text(column(network, name)) for name in ("source", "target")])
    numbers, names = pd.factorize(ends.ravel())
    check_spelling(names.tolist())
    if not len(names) or "time_h" in names:
        raise InputError(
            f"the edge list needs cells, none named time_h, but has: {format_names(names)}."
        )
    edges = np.unique(numbers.reshape(-1, 2), axis=0)
    return names.tolist(), Tissue(len(names), edges[edges[:, 0] != edges[:, 1]])
