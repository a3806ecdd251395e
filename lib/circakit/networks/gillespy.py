"""Exact simulation of coupled cells, by GillesPy2's compiled solver."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import gillespy2
import numpy as np

from circakit.errors import CircakitError
from circakit.networks.cell_model import REACTIONS, SPECIES, propensities, start
from circakit.networks.simulation import Simulation, Tissue
from circakit.stats.arrays import Array


def run(
    tissue: Tissue, times: Array, runs: int, rng: np.random.Generator, species: int = len(SPECIES)
) -> Simulation:
    """`times` start at 0 and are evenly spaced. Only the first `species` are kept."""
    solver = compiled(tissue, times)
    results = solver.run(number_of_trajectories=runs, seed=int(rng.integers(1, 2**31)))
    # GillesPy2 answers Ctrl-C with what it has so far.
    if solver.rc != 0:
        raise KeyboardInterrupt
    names = [list(_names(cell).values())[:species] for cell in range(tissue.cells)]
    counts = np.array([[[each[name] for name in own] for own in names] for each in results])
    return Simulation(times, counts.transpose(0, 3, 1, 2).astype(np.int32), tissue.edges)


def compiled(tissue: Tissue, times: Array) -> gillespy2.SSACSolver:
    if tissue.form != "mean" or tissue.light or tissue.inhibitory is not None:
        raise ValueError("this engine has only the paper's coupling, in the dark")
    if shutil.which("g++") is None:
        raise CircakitError("GillesPy2 compiles each model, and needs g++ on the PATH.")
    model = _model(tissue)
    model.timespan(times)
    with _able_to_compile():
        return gillespy2.SSACSolver(model=model)


def _names(cell: int) -> dict[str, str]:
    return {species: f"{species}_{cell:05d}" for species in SPECIES}


def _model(tissue: Tissue) -> gillespy2.Model:
    model = gillespy2.Model(name="cells")
    for cell in range(tissue.cells):
        for name, count in zip(_names(cell).values(), start(tissue.volume), strict=True):
            model.add_species(gillespy2.Species(name=name, initial_value=count, mode="discrete"))
    for cell in range(tissue.cells):
        names = _names(cell)
        heard = [
            _names(other)["M"] for other in [cell, *tissue.edges[tissue.edges[:, 1] == cell, 0]]
        ]
        # Counts are unsigned in the C++, so a float must enter before any subtraction.
        gap = f"(({' + '.join(heard)}) / {float(len(heard))} - {names['M']})"
        formulas = propensities(
            gap=gap, light=1.0, coupling=float(tissue.coupling), V=float(tissue.volume), **names
        )
        for reaction, formula in zip(REACTIONS, formulas, strict=True):
            changes = dict(zip(names.values(), reaction.change, strict=True))
            model.add_reaction(
                gillespy2.Reaction(
                    name=f"{reaction.name}_{cell:05d}",
                    reactants={name: 1 for name, change in changes.items() if change < 0},
                    products={name: 1 for name, change in changes.items() if change > 0},
                    propensity_function=formula,
                )
            )
    return model


@contextmanager
def _able_to_compile() -> Iterator[None]:
    """GillesPy2 1.8 takes no compiler options, so its two gaps are filled from the environment.

    It misses the SCons of an unactivated virtual environment, and it counts on <iostream> to bring
    in <cstdint>, which recent versions of g++ no longer do.
    """
    with TemporaryDirectory() as headers:
        Path(headers, "iostream").write_text("#include <cstdint>\n#include_next <iostream>\n")
        first = {"PATH": str(Path(sys.executable).parent), "CPLUS_INCLUDE_PATH": headers}
        paths = {k: os.pathsep.join(filter(None, [v, os.getenv(k)])) for k, v in first.items()}
        with patch.dict(os.environ, paths):
            yield
