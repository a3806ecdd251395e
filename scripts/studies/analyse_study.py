"""Run `detect` or `compare` on one of the user's studies."""

from __main__ import snakemake
from circakit.reports.study_files import analyse_files
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
files, output, params = snakemake.input, snakemake.output, snakemake.params
results = analyse_files(
    params.command, files.table, files.get("sheet"), output.page, **params.options
)
write_table(results, output.table)
