"""Cross-validate one architecture of BIO_CLOCK."""

import pandas as pd

from __main__ import snakemake
from circakit.research.datasets.timed_samples import read_samples
from circakit.research.papers.bioclock.experiments import cross_validate
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
layers, units = int(snakemake.wildcards.layers), int(snakemake.wildcards.units)
samples = read_samples(snakemake.input.profiles)
row = cross_validate(samples, layers, units, snakemake.params.steps, snakemake.params.seed)
write_table(pd.DataFrame([row]), snakemake.output[0])
