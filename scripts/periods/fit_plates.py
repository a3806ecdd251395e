"""Run `period` on the simulated or the real plates, and save the traces that the rivals get."""

from __main__ import snakemake
from circakit.research.benchmarks.recordings.plates import (
    fit_plates,
    simulated_plates,
    traces_for_rivals,
)
from circakit.research.datasets.recordings import real_plates
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
if snakemake.wildcards.plates == "real":
    studies = real_plates()
else:
    studies = simulated_plates(snakemake.params.wells, snakemake.params.seed)
write_table(fit_plates(studies), snakemake.output.fits)
write_table(traces_for_rivals(studies), snakemake.output.traces)
