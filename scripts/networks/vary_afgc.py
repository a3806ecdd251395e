"""Try the variants of each network."""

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
changes = [
    variant_changes(
        name, load_record(path, Simulation), hours, random_stream(params.seed, "variants", name)
    )
    for (name, hours), path in zip(params.hours_observed.items(), snakemake.input, strict=True)
]
write_table(pd.concat(changes), snakemake.output[0], digits=4)
