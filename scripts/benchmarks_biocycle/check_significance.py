"""Set the MLPs' q-values and posterior probabilities against the truth of each test set."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.discoveries import discovery_measures
from circakit.research.stored import load_fits, load_record
from circakit.rhythms.biocycle.signals import Signals
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rows = []
for signals_path, fits_path in zip(snakemake.input.signals, snakemake.input.mlps, strict=True):
    periodic = load_record(signals_path, Signals).periodic
    for method, fit in load_fits([fits_path]).items():
        measures = discovery_measures(fit.p_value, periodic)
        rows.append({"dataset": Path(signals_path).stem, "method": method, **measures})
write_table(pd.DataFrame(rows), snakemake.output[0], digits=5)
