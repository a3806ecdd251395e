"""Make a table of each measure."""

from __main__ import snakemake
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
scores = stack_tables(snakemake.input)
harmonic = scores.dataset.str.contains("_P")
for measure, path in snakemake.output.items():
    if measure == "harmonics":
        write_table(scores[harmonic], path, digits=4)
    else:
        write_table(
            scores[~harmonic & (scores.measure == measure)].drop(columns="measure"), path, digits=4
        )
