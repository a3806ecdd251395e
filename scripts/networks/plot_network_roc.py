"""Draw AFGC's ROC curves."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.inferred_networks import ROC_FIGURES, roc_panels
from circakit.tables.write import stack_tables
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
curves = stack_tables([snakemake.input.curves])
aucs = stack_tables([snakemake.input.auc])
save(roc_panels(curves, aucs), snakemake.output.every_case)
for number, (network, hours) in ROC_FIGURES.items():
    shown = curves[(curves.network == network) & curves.hours_observed.isin(hours)]
    save(roc_panels(shown, aucs), snakemake.output[f"figure_{number}"])
