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
rows, drawn = [], {}
for name, (traces, positions) in scn_slices().items():
    pairs = network(traces, interval=60, model=PairScorer.load(snakemake.input.model))
    drawn[name] = positions.to_numpy(), likely_edges(pairs)
    size = {"slice": name, "cells": len(positions), "frames": len(traces)}
    edges = {"edges_called": pairs.called.sum(), "edges_likely": len(drawn[name][1])}
    rows.append(size | edges | edge_lengths(*drawn[name]))
write_table(pd.DataFrame(rows), snakemake.output.table, digits=4)
save(network_panels(drawn), snakemake.output.figure)
