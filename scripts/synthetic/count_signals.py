"""Tabulate the kinds of signal in each test set."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.research.signals.sets import count_kinds
from circakit.research.stored import load_record
from circakit.rhythms.biocycle.signals import Signals
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
counts = {Path(path).stem: count_kinds(load_record(path, Signals)) for path in snakemake.input}
write_table(pd.concat(counts, names=["dataset"]).reset_index(level=0), snakemake.output[0])
