"""Run both forms of AFGC on one simulated network."""

from __main__ import snakemake
from circakit.networks.simulation import Simulation
from circakit.research.papers.afgc.scores import pair_scores
from circakit.research.stored import load_record
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
simulation = load_record(snakemake.input[0], Simulation)
scores = pair_scores(snakemake.wildcards.network, simulation, snakemake.params.hours_observed)
write_table(scores, snakemake.output[0])
