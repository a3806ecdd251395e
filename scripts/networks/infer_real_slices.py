"""Infer and draw the networks of two real SCN slices."""

import pandas as pd

from __main__ import snakemake
from circakit.api.network import network
from circakit.networks.layout import edge_lengths
from circakit.networks.learned.model import PairScorer
from circakit.plots.graphs import network_panels
from circakit.plots.style import save
from circakit.research.benchmarks.networks.slice_controls import likely_edges
from circakit.research.datasets.load import scn_slices
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
scorer = PairScorer.load(snakemake.input.model)
rows = []
panels = {}
for name, (traces, position_table) in scn_slices().items():
    pairs = network(traces, interval=60, model=scorer)
    positions = position_table.to_numpy()
    edges = likely_edges(pairs)
    panels[name] = positions, edges
    size = {"slice": name, "cells": len(positions), "frames": len(traces)}
    counts = {"edges_called": pairs.called.sum(), "edges_likely": len(edges)}
    rows.append(size | counts | edge_lengths(positions, edges))
write_table(pd.DataFrame(rows), snakemake.output.table, digits=4)
save(network_panels(panels), snakemake.output.figure)
