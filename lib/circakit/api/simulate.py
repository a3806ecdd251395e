"""`circakit simulate`."""

import math
import os
from pathlib import Path

import numpy as np
import pandas as pd

from circakit.api.support import arguments
from circakit.errors import InputError, check_choice, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.networks.edge_lists import tissue_from_edge_list
from circakit.networks.reporter import Luciferase
from circakit.networks.simulated_traces import MOST_CELLS_BY_ENGINE, simulate_traces
from circakit.networks.simulation import Tissue
from circakit.networks.topologies import TOPOLOGIES, named_tissue
from circakit.tables.formats.text import read_file
from circakit.tables.roles import EDGE_HEADERS

REPORTERS = ("mrna", "luciferase")
# Each setting's unit, least and most. With fewer molecules, their noise would not be normal.
LUCIFERASE_LIMITS = {
    "half_life": ("hours", 0.1, 100.0),
    "molecules": ("molecules", 100.0, 1e12),
    "photons": ("photons", 1.0, 1e12),
    "bleaching": ("hours", 1.0, math.inf),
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
        GillesPy2 is the slower reference, and needs the extra `circakit[gillespy2]`.
    reporter : {"mrna", "luciferase"}, default "mrna"
        What is recorded. The options below are for luciferase.
    half_life : float, default 1
        The enzyme's half-life, in hours.
    molecules : float, default 3000
        The mean number of the enzyme's molecules in a cell. Fewer are noisier.
    exposure : float, optional
        The minutes for which each frame gathers light. Default: the whole interval.
    photons : float, default 2500
        The mean count from a cell in one exposure. Its noise is 1 / sqrt(photons), here 2%.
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
    hours = arguments.number("hours", hours)
    interval = arguments.number("interval", interval)
    check_choice("engine", engine, MOST_CELLS_BY_ENGINE)
    names, tissue = _load_network(network, seed)
    if not 0 < interval <= hours * 60:
        raise InputError(
            "the hours and the interval must be positive, and hold two frames or more."
        )
    settings = _check_reporter(
        reporter,
        interval,
        half_life=half_life,
        molecules=molecules,
        exposure=exposure,
        photons=photons,
        bleaching=bleaching,
    )
    return simulate_traces(
        tissue,
        names,
        hours=hours,
        interval_min=interval,
        engine=engine,
        seed=seed,
        luciferase=_luciferase(settings, interval) if reporter == "luciferase" else None,
        bleaching_h=settings.get("bleaching", math.inf),
    )


def edge_list(network: str | PathLike | pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """List the edges that `simulate` uses for this network and seed, as `source` and `target`."""
    names, tissue = _load_network(network, seed)
    return pd.DataFrame(np.array(names)[tissue.edges], columns=list(EDGE_HEADERS))


def _load_network(network: str | PathLike | pd.DataFrame, seed: int) -> tuple[list[str], Tissue]:
    """Give the cells' names and the tissue, for a network's name or for an edge list."""
    seed = arguments.whole_number("seed", seed)
    if isinstance(network, pd.DataFrame):
        return tissue_from_edge_list(network)
    if not isinstance(network, str | os.PathLike):
        raise wrong_type("network", network, "a name, or an edge list as a DataFrame or a path")
    if network not in TOPOLOGIES and Path(network).exists():
        with prefix_errors(network):
            return tissue_from_edge_list(read_file(network, EDGE_HEADERS).table)
    check_choice("network", str(network), TOPOLOGIES)
    tissue = named_tissue(str(network), seed)
    return [f"m{cell}" for cell in range(tissue.cells)], tissue


def _check_reporter(reporter: str, interval: float, **settings: float | None) -> dict[str, float]:
    """Check the reporter and the settings of luciferase, and return those that were given."""
    check_choice("reporter", reporter, REPORTERS)
    given = {
        name: arguments.number(name, value) for name, value in settings.items() if value is not None
    }
    limits = LUCIFERASE_LIMITS | {"exposure": ("minutes", interval / 1000, interval)}
    for name, value in given.items():
        if reporter == "mrna":
            raise InputError(f"{option(name)} needs {option('reporter', 'luciferase')}.")
        unit, least, most = limits[name]
        if not least <= value <= most:
            raise InputError(f"{option(name)} must be from {least:g} to {most:g} {unit}.")
    return given


def _luciferase(settings: dict[str, float], interval: float) -> Luciferase:
    """Fill in the settings that were not given. The exposure becomes a share of the interval."""
    default = Luciferase()
    return Luciferase(
        half_life_h=settings.get("half_life", default.half_life_h),
        molecules=settings.get("molecules", default.molecules),
        exposure=settings.get("exposure", interval) / interval,
        photons=settings.get("photons", default.photons),
    )
