"""Tabulate the AUCs on real series."""

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.real_series import (
    label_count_table,
    recipe_table,
    wu_table,
)
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
scores = stack_tables(snakemake.input)
rng = random_stream(snakemake.params.seed, "real")
scores["wu"] = scores.get("wu")  # The column is missing if no data set is of liver.
write_table(recipe_table(scores, rng), snakemake.output.recipe, digits=4)
write_table(label_count_table(scores), snakemake.output.sizes)
write_table(wu_table(scores, [*BASELINES, *PAPER_MLPS, OURS], rng), snakemake.output.wu, digits=3)
