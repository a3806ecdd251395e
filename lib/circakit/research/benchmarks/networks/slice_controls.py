"""Real controls. TTX uncouples a slice's cells, and cells of two slices share no edge."""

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
FRAMES = min(start for start, _ in TTX_FRAMES.values())


def control_table(slices: Mapping[str, pd.DataFrame], scorer: PairScorer) -> pd.DataFrame:
    """A row for each stretch of each slice, and of the slices side by side."""
    stretches = {
        name: _stretches(each.to_numpy(), *TTX_FRAMES[name]) for name, each in slices.items()
    }
    rows = []
    for names in [*([name] for name in slices), list(slices)]:
        for stretch in stretches[names[0]]:
            traces = [stretches[name][stretch] for name in names]
            rows.append(
                {"slices": " and ".join(names), "stretch": stretch} | _calls(traces, scorer)
            )
    return pd.DataFrame(rows)


def _stretches(traces: Array, start: int, stop: int) -> dict[str, Array]:
    return {
        "before TTX": traces[start - FRAMES : start],
        "during TTX": traces[stop - FRAMES : stop],
        "after TTX": traces[-FRAMES:],
    }


def likely_edges(pairs: pd.DataFrame) -> Array:
    """Pairs more likely linked than not. Real slices are too noisy to give many calls."""
    return called_edges(pairs.assign(called=pairs.probability > 0.5))


def _calls(slices: list[Array], scorer: PairScorer) -> dict[str, float]:
    traces = np.hstack(slices)
    pairs = network(pd.DataFrame(traces), interval=60, model=scorer)
    found = {"called": called_edges(pairs), "likely": likely_edges(pairs)}
    row = {"cells": traces.shape[1], "frames": FRAMES}
    row |= {f"edges_{kind}": len(edges) for kind, edges in found.items()}
    if len(slices) > 1:
        home = np.repeat(np.arange(len(slices)), [each.shape[1] for each in slices])
        across, others = home[:, None] != home, ~np.eye(len(home), dtype=bool)
        row |= {f"{kind}_across": across[tuple(edges.T)].sum() for kind, edges in found.items()}
        closest = np.argsort(-np.corrcoef(traces.T)[others])[: len(found["likely"])]
        row["correlated_across"] = across[others][closest].sum()
    return row
