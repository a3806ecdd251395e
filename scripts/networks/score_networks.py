"""Score the inferred networks against the true ones."""

from __main__ import snakemake
from circakit.research.papers.afgc.scores import auc_table, p_value_table, roc_curves
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
scores = stack_tables(snakemake.input)
write_table(auc_table(scores), snakemake.output.auc, digits=4)
write_table(p_value_table(scores), snakemake.output.p_values, digits=3)
write_table(roc_curves(scores), snakemake.output.curves)
