"""Sort the test sets' scores into the paper's tables, and those that go beside them."""

from __main__ import snakemake
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
output = snakemake.output
scores = stack_tables(snakemake.input.scores)
is_harmonic = scores.dataset.str.contains("_P")  # Such as form_48_2_P12, whose period is 12 h.
write_table(scores[is_harmonic], output.harmonics, digits=4)
for measure in ("auc", "period_r2", "lag_r2", "amplitude_r2"):
    rows = scores[~is_harmonic & (scores.measure == measure)]
    write_table(rows.drop(columns="measure"), output[measure], digits=4)
for name in ("leads", "lag_errors", "missing"):
    write_table(stack_tables(snakemake.input[name]), output[name], digits=4)
