"""Train a clock on each of a few real studies, as a user would."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.trained_clocks import held_out_errors, new_study_table
from circakit.research.datasets.load import load
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
rows = [held_out_errors(study) for name in snakemake.params.datasets for study in load(name)]
write_table(pd.DataFrame(rows), snakemake.output.held_out, digits=3)
write_table(new_study_table(snakemake.params.livers), snakemake.output.new_studies, digits=3)
