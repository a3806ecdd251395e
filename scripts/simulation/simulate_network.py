"""Simulate one named network."""

from __main__ import snakemake
from circakit.networks.direct import run
from circakit.networks.simulation import frame_times, hours_for_rises
from circakit.networks.topologies import named_tissue
from circakit.research.stored import save_record
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
network = snakemake.wildcards.network
params = snakemake.params
times = frame_times(hours_for_rises(params.hours_observed), 1)
rng = random_stream(params.seed, "simulation", network)
simulation = run(named_tissue(network, params.seed), times, params.runs, rng)
save_record(snakemake.output[0], simulation)
