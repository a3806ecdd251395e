"""Tabulate each measure for every detector and test set."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.rhythms.benchmark import compare, roc_curves
from circakit.rhythms.fits import load_fits
from circakit.rhythms.synthetic.signals import Signals
from circakit.seeds import stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
scores, curves, inputs = {}, {}, snakemake.input
for path, *fit_paths in zip(inputs.signals, inputs.baselines, inputs.networks, strict=True):
    name, signals, fits = Path(path).stem, Signals.load(path), load_fits(fit_paths)
    scores[name] = compare(signals, fits, stream(snakemake.params.seed, "splits", name))
    curves[name] = roc_curves(signals, fits)
table = pd.concat(scores, names=["dataset"]).reset_index(level=0)
for measure in ("auc", "period_r2", "peak_r2", "amplitude_r2"):
    rows = table[table.measure == measure].drop(columns="measure")
    write_table(rows, snakemake.output[measure], digits=4)
write_table(pd.concat(curves, names=["dataset"]).reset_index(level=0), snakemake.output.curves)
