"""Draw the BIO_CYCLE paper's Figures 6 to 9, and histograms of the p-values."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.detectors import (
    curve_panels,
    missing_replicate_panels,
    p_value_histograms,
)
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
curves = stack_tables(snakemake.input.curves)
for curve in ("roc", "snr", "accuracy"):
    save(curve_panels(curves, curve), snakemake.output[curve])
save(missing_replicate_panels(stack_tables([snakemake.input.missing])), snakemake.output.missing)
save(p_value_histograms(curves), snakemake.output.p_values)
