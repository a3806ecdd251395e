"""Count the edges that the learned method finds in real slices, where there can be none."""

from __main__ import snakemake
from circakit.networks.learned.model import PairScorer
from circakit.research.benchmarks.networks.slice_controls import control_table
from circakit.research.datasets.load import scn_slices
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
slices = {name: traces for name, (traces, _) in scn_slices().items()}
write_table(control_table(slices, PairScorer.load(snakemake.input.model)), snakemake.output[0])
