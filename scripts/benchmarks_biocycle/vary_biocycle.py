"""Score each design of BioCycle_Form again, under other readings of the BIO_CYCLE paper."""

import pandas as pd

from __main__ import snakemake
from circakit.research.papers.biocycle.networks import paper_detectors
from circakit.research.papers.biocycle.variants import variant_changes
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
tables = []
for index, design in enumerate(params.designs):
    models = {mlp: paths[index] for mlp, paths in snakemake.input.items()}
    networks = paper_detectors(models, design, params.seed)
    tables.append(variant_changes(design, networks, params.signals, params.seed))
write_table(pd.concat(tables), snakemake.output[0], digits=4)
