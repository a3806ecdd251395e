"""Tabulate each network's trace statistics."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.networks.simulation import Simulation
from circakit.research.benchmarks.networks.trace_statistics import describe_simulation
from circakit.research.stored import load_record
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rows = [
    {"network": Path(path).stem, **describe_simulation(load_record(path, Simulation))}
    for path in snakemake.input
]
write_table(pd.DataFrame(rows), snakemake.output[0], digits=4)
