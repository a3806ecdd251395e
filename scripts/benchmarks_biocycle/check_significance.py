"""Tabulate the MLPs' discoveries on each test set."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.discoveries import discoveries
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_fits, load_record
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rows = [
    {
        "dataset": Path(signals).stem,
        "method": method,
        **discoveries(fit.p_value, load_record(signals, Signals).periodic),
    }
    for signals, mlps in zip(snakemake.input.signals, snakemake.input.mlps, strict=True)
    for method, fit in load_fits([mlps]).items()
]
write_table(pd.DataFrame(rows), snakemake.output[0], digits=5)
