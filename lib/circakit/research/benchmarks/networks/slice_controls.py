"""Does `network` find edges in real recordings where there can be none?

The data are abel2016's two SCN slices, which give two negative controls. Tetrodotoxin (TTX)
uncouples a slice's cells for part of the recording, and cells of different slices share no edge.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from circakit.api.network import network
from circakit.networks.layout import called_edges
from circakit.networks.learned.model import PairScorer
from circakit.stats.arrays import Array

# abel2016's hourly frames: the first under TTX, and the first after it.
TTX_FRAMES = {"scn2": (109, 252), "scn5": (113, 242)}
# Every stretch is this long, since a longer one would give more calls.
STRETCH_FRAMES = min(start for start, _ in TTX_FRAMES.values())


def control_table(slices: Mapping[str, pd.DataFrame], scorer: PairScorer) -> pd.DataFrame:
    """Count the edges before, during and after TTX, from each slice's traces (frames, cells).

    There is a row for each stretch of each slice, and then of all the slices as one recording.
    """
    stretches = {
        name: _cut_stretches(traces.to_numpy(), *TTX_FRAMES[name])
        for name, traces in slices.items()
    }
    slice_sets = [[name] for name in slices] + [list(slices)]
    rows = []
    for names in slice_sets:
        for stretch in stretches[names[0]]:
            counts = _count_edges([stretches[name][stretch] for name in names], scorer)
            rows.append({"slices": " and ".join(names), "stretch": stretch} | counts)
    return pd.DataFrame(rows)


def likely_edges(pairs: pd.DataFrame) -> Array:
    """List the pairs that are more likely linked than not, as rows of (source, target).

    Real slices are too noisy to give many calls at the usual false-discovery rate.
    """
    return called_edges(pairs.assign(called=pairs.probability > 0.5))


def _cut_stretches(traces: Array, ttx_start: int, ttx_stop: int) -> dict[str, Array]:
    """Take the last frames of each phase of the experiment."""
    return {
        "before TTX": traces[ttx_start - STRETCH_FRAMES : ttx_start],
        "during TTX": traces[ttx_stop - STRETCH_FRAMES : ttx_stop],
        "after TTX": traces[-STRETCH_FRAMES:],
    }


def _count_edges(slices: list[Array], scorer: PairScorer) -> dict[str, float]:
    """Infer one network over all the slices' cells. Count its edges, and those across slices."""
    traces = np.hstack(slices)
    pairs = network(pd.DataFrame(traces), interval=60, model=scorer)
    called, likely = called_edges(pairs), likely_edges(pairs)
    row = {
        "cells": traces.shape[1],
        "frames": STRETCH_FRAMES,
        "edges_called": len(called),
        "edges_likely": len(likely),
    }
    if len(slices) > 1:
        slice_of_cell = np.repeat(np.arange(len(slices)), [part.shape[1] for part in slices])
        across = slice_of_cell[:, None] != slice_of_cell
        row["called_across"] = across[tuple(called.T)].sum()
        row["likely_across"] = across[tuple(likely.T)].sum()
        # For comparison, count the same among as many of the most correlated pairs.
        off_diagonal = ~np.eye(len(slice_of_cell), dtype=bool)
        most_correlated = np.argsort(-np.corrcoef(traces.T)[off_diagonal])[: len(likely)]
        row["correlated_across"] = across[off_diagonal][most_correlated].sum()
    return row
