"""Run `compare` on real studies with a second factor, a crossover, and no true difference."""

import pandas as pd

from __main__ import snakemake
from circakit.plots import change_map
from circakit.plots.style import save
from circakit.research.benchmarks.rhythms.real_designs import (
    design_rows,
    feeding_crossover,
    genotype_within_tissue,
    human_split_table,
)
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
params, output = snakemake.params, snakemake.output
fat = genotype_within_tissue(params.row_step)
muscle = feeding_crossover()
rows = [*design_rows("basse2023", fat), *design_rows("lundell2020", muscle)]
write_table(pd.DataFrame(rows), output.designs, digits=4)
write_table(human_split_table(params.split_step), output.splits, digits=4)
save(change_map(fat), output.figure)
