"""Score every method on slow recordings of one network."""

from __main__ import snakemake
from circakit.networks.learned.model import PairScorer
from circakit.research.benchmarks.networks.slow_recordings import slow_recording_table
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
network = snakemake.wildcards.network
scorer = PairScorer.load(snakemake.input[0])
rng = random_stream(snakemake.params.seed, "slow", network)
table = slow_recording_table(network, scorer, snakemake.params.runs, rng)
write_table(table, snakemake.output[0], digits=3)
