"""Simulate one named network."""

from __main__ import snakemake
from circakit.research.papers.afgc.recordings import paper_recording
from circakit.research.stored import save_record
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
network = snakemake.wildcards.network
params = snakemake.params
rng = random_stream(params.seed, "simulation", network)
simulation = paper_recording(network, params.hours_observed, params.runs, params.seed, rng)
save_record(snakemake.output[0], simulation)
