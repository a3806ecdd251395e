"""Score each test set again, under other choices where the BIO_CYCLE paper leaves them open."""

import pandas as pd

from __main__ import snakemake
from circakit.research.papers.biocycle.model import BioCycle
from circakit.research.papers.biocycle.variants import variant_changes
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
tables = []
for index, test_set in enumerate(params.test_sets):
    models = {mlp: BioCycle.load(paths[index]) for mlp, paths in snakemake.input.items()}
    source = test_set.split("_")[0]
    tables.append(variant_changes(test_set, models, params.signals[source], params.seed))
write_table(pd.concat(tables), snakemake.output[0], digits=4)
