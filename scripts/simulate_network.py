"""Simulate one named network."""

from __main__ import snakemake
from circakit.networks.gillespy import run
from circakit.networks.recording import frame_times
from circakit.networks.topologies import adjacency, named_network
from circakit.seeds import stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
name, params = snakemake.wildcards.network, snakemake.params
edges, times = adjacency(named_network(name, params.seed)), frame_times(params.hours, 1)
run(edges, times, params.runs, stream(params.seed, "simulation", name)).save(snakemake.output[0])
