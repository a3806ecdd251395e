"""Score every method on slow recordings of one network."""

from __main__ import snakemake
from circakit.networks.learned.model import PairScorer
from circakit.research.benchmarks.networks.slow_recordings import slow_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
name, scorer = snakemake.wildcards.network, PairScorer.load(snakemake.input[0])
table = slow_table(
    name, scorer, snakemake.params.runs, random_stream(snakemake.params.seed, "slow", name)
)
write_table(table, snakemake.output[0], digits=3)
