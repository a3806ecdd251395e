"""Sort the test sets' scores into a table for each measure, and one for the harmonics."""

from __main__ import snakemake
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
scores = stack_tables(snakemake.input)
is_harmonic = scores.dataset.str.contains("_P")  # Such as form_48_2_P12, whose period is 12 h.
for name, path in snakemake.output.items():
    if name == "harmonics":
        table = scores[is_harmonic]
    else:
        table = scores[~is_harmonic & (scores.measure == name)].drop(columns="measure")
    write_table(table, path, digits=4)
