"""Draw the traces of one simulated network's cells."""

from pathlib import Path

from __main__ import snakemake
from circakit.networks.simulation import Simulation
from circakit.plots.style import save
from circakit.research.figures.traces import cell_traces
from circakit.research.stored import load_record
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
path = Path(snakemake.input[0])
save(cell_traces(path.stem, load_record(path, Simulation)), snakemake.output[0])
