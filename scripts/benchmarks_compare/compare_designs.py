"""Run `compare` on real studies with a second factor, a crossover, and no true difference."""

import pandas as pd

from __main__ import snakemake
from circakit.plots import change_map
from circakit.plots.style import save
from circakit.research.benchmarks.rhythms.real_designs import (
    crossover,
    genotype_within_tissue,
    human_splits,
    tallies,
)
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params, output = snakemake.params, snakemake.output
fat, muscle = genotype_within_tissue(params.row_step), crossover()
rows = [*tallies("basse2023", fat), *tallies("lundell2020", muscle)]
write_table(pd.DataFrame(rows), output.designs, digits=4)
write_table(human_splits(params.split_step), output.splits, digits=4)
save(change_map(fat), output.figure)
