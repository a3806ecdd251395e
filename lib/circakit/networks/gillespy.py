"""Exact simulation of coupled cells, by GillesPy2's compiled solver."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gillespy2
import numpy as np

from circakit.arrays import Array
from circakit.errors import CircakitError
from circakit.networks.cell_model import COUPLING, DRIVE, REACTIONS, SPECIES, START
from circakit.networks.recording import Recording


def run(
    edges: Array, times: Array, runs: int, rng: np.random.Generator, coupling: float = COUPLING
) -> Recording:
    """`times` start at 0 and are evenly spaced."""
    if shutil.which("g++") is None:
        raise CircakitError("GillesPy2 compiles each model, and needs g++ on the PATH.")
    model = _model(edges, coupling)
    model.timespan(times)
    with _scons_on_path():
        solver = gillespy2.SSACSolver(model=model)
        results = solver.run(number_of_trajectories=runs, seed=int(rng.integers(1, 2**31)))
    # GillesPy2 answers Ctrl-C with what it has so far.
    if solver.rc != 0:
        raise KeyboardInterrupt
    names = [_names(cell).values() for cell in range(len(edges))]
    counts = np.array([[[each[name] for name in own] for own in names] for each in results])
    return Recording(times, counts.transpose(0, 3, 1, 2).astype(np.int32), edges)


def _names(cell: int) -> dict[str, str]:
    return {species: f"{species}_{cell:05d}" for species in SPECIES}


def _model(edges: Array, coupling: float) -> gillespy2.Model:
    model = gillespy2.Model(name="cells")
    for cell in range(len(edges)):
        for name, count in zip(_names(cell).values(), START, strict=True):
            model.add_species(gillespy2.Species(name=name, initial_value=count, mode="discrete"))
    for cell in range(len(edges)):
        names = _names(cell)
        heard = [_names(other)["M"] for other in sorted({cell, *np.flatnonzero(edges[:, cell])})]
        # Counts are unsigned in the C++, so a float must enter before any subtraction.
        mean = f"({' + '.join(heard)}) / {float(len(heard))}"
        drive = f"({DRIVE.format(coupling=float(coupling), Mbar=mean, **names)})"
        for reaction in REACTIONS:
            changes = dict(zip(names.values(), reaction.change, strict=True))
            model.add_reaction(
                gillespy2.Reaction(
                    name=f"{reaction.name}_{cell:05d}",
                    reactants={name: 1 for name, change in changes.items() if change < 0},
                    products={name: 1 for name, change in changes.items() if change > 0},
                    propensity_function=reaction.propensity.format(drive=drive, **names),
                )
            )
    return model


@contextmanager
def _scons_on_path() -> Iterator[None]:
    """GillesPy2 misses the SCons of a virtual environment that has not been activated."""
    before = os.environ.get("PATH", "")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{before}"
    try:
        yield
    finally:
        os.environ["PATH"] = before
