"""Try the variants of each test set."""

import pandas as pd

from __main__ import snakemake
from circakit.research.papers.biocycle.model import BioCycle
from circakit.research.papers.biocycle.variants import variant_changes
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params, changes = snakemake.params, []
for place, name in enumerate(params.test_sets):
    models = {mlp: BioCycle.load(paths[place]) for mlp, paths in snakemake.input.items()}
    changes += [variant_changes(name, models, params.signals[name.split("_")[0]], params.seed)]
write_table(pd.concat(changes), snakemake.output[0], digits=4)
