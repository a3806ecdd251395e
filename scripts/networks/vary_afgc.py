"""Score each network again, under other choices where the AFGC paper leaves them open."""

import pandas as pd

from __main__ import snakemake
from circakit.networks.simulation import Simulation
from circakit.research.papers.afgc.variants import variant_changes
from circakit.research.stored import load_record
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params = snakemake.params
tables = []
for (network, hours), path in zip(params.hours_observed.items(), snakemake.input, strict=True):
    rng = random_stream(params.seed, "variants", network)
    tables.append(variant_changes(network, load_record(path, Simulation), hours, rng))
write_table(pd.concat(tables), snakemake.output[0], digits=4)
