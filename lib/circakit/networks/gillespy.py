"""The reference engine: exact simulation of coupled cells, by GillesPy2's compiled solver."""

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
from circakit.networks.cell_model import REACTIONS, SPECIES, initial_counts, propensity_formulas
from circakit.networks.simulation import Simulation, Tissue
from circakit.stats.arrays import Array


def run(
    tissue: Tissue, times: Array, runs: int, rng: np.random.Generator, species: int = len(SPECIES)
) -> Simulation:
    """Simulate a tissue `runs` times, and record the first `species` of each cell at `times`.

    The times must start at 0, and be evenly spaced.
    """
    solver = compile_solver(tissue, times)
    trajectories = solver.run(number_of_trajectories=runs, seed=int(rng.integers(1, 2**31)))
    # GillesPy2 answers Ctrl-C with what it has so far.
    if solver.rc != 0:
        raise KeyboardInterrupt
    counts = np.empty((runs, len(times), tissue.cells, species), np.int32)
    for run_counts, trajectory in zip(counts, trajectories, strict=True):
        for cell in range(tissue.cells):
            names = _species_names(cell)
            run_counts[:, cell] = np.column_stack([trajectory[names[s]] for s in SPECIES[:species]])
    return Simulation(times, counts, tissue.edges)


def compile_solver(tissue: Tissue, times: Array) -> gillespy2.SSACSolver:
    """Compile a solver for this tissue and these times, which takes some seconds."""
    if tissue.form != "mean" or tissue.light or tissue.inhibitory is not None:
        raise ValueError("this engine has only the paper's coupling, in the dark")
    if shutil.which("g++") is None:
        raise CircakitError("GillesPy2 compiles each model, and needs g++ on the PATH.")
    model = _build_model(tissue)
    model.timespan(times)
    with _compiler_environment():
        return gillespy2.SSACSolver(model=model)


def _species_names(cell: int) -> dict[str, str]:
    """Name one cell's species, since GillesPy2 takes the whole tissue as one set of reactions."""
    return {species: f"{species}_{cell:05d}" for species in SPECIES}


def _build_model(tissue: Tissue) -> gillespy2.Model:
    model = gillespy2.Model(name="cells")
    counts = initial_counts(tissue.volume)
    for cell in range(tissue.cells):
        for name, count in zip(_species_names(cell).values(), counts, strict=True):
            model.add_species(gillespy2.Species(name=name, initial_value=count, mode="discrete"))
    for cell in range(tissue.cells):
        for reaction in _cell_reactions(tissue, cell):
            model.add_reaction(reaction)
    return model


def _cell_reactions(tissue: Tissue, cell: int) -> Iterator[gillespy2.Reaction]:
    names = _species_names(cell)
    drivers = tissue.edges[tissue.edges[:, 1] == cell, 0]
    mrnas = [_species_names(other)["M"] for other in [cell, *drivers]]
    # Counts are unsigned in the C++, so a float must enter before any subtraction.
    gap = f"(({' + '.join(mrnas)}) / {float(len(mrnas))} - {names['M']})"
    formulas = propensity_formulas(
        gap=gap, light=1.0, coupling=float(tissue.coupling), V=float(tissue.volume), **names
    )
    for reaction, formula in zip(REACTIONS, formulas, strict=True):
        changes = dict(zip(names.values(), reaction.change, strict=True))
        yield gillespy2.Reaction(
            name=f"{reaction.name}_{cell:05d}",
            reactants={name: 1 for name, change in changes.items() if change < 0},
            products={name: 1 for name, change in changes.items() if change > 0},
            propensity_function=formula,
        )


@contextmanager
def _compiler_environment() -> Iterator[None]:
    """Work round two faults of GillesPy2 1.8, through the environment: it takes no options.

    It misses the SCons of an unactivated virtual environment, and it counts on <iostream> to bring
    in <cstdint>, which recent versions of g++ no longer do.
    """
    with TemporaryDirectory() as headers:
        Path(headers, "iostream").write_text("#include <cstdint>\n#include_next <iostream>\n")
        search_paths = {"PATH": str(Path(sys.executable).parent), "CPLUS_INCLUDE_PATH": headers}
        for variable in search_paths:
            if existing := os.getenv(variable):
                search_paths[variable] += os.pathsep + existing
        with patch.dict(os.environ, search_paths):
            yield
