"""Draw AFGC's AUC as one setting at a time is varied."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.inferred_networks import SWEEP_FIGURES, sweep_panels
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
sweeps = stack_tables(snakemake.input)
for number, sweep in SWEEP_FIGURES.items():
    save(sweep_panels(sweeps[sweeps.sweep == sweep]), snakemake.output[f"figure_{number}"])
save(sweep_panels(sweeps[~sweeps.sweep.isin(SWEEP_FIGURES.values())]), snakemake.output.notes)
