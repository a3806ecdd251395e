"""Run `period` on one of the user's recordings."""

from pathlib import Path

from __main__ import snakemake
from circakit.api.period import periodicity
from circakit.reports.notes import recorded
from circakit.reports.periods import periods_page
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
files, output = snakemake.input, snakemake.output
with recorded() as notes:
    found = periodicity(list(files.table), files.get("sheet"), **snakemake.params.options)
periods_page(found).save(output.page, ", ".join(Path(path).name for path in files.table), notes)
write_table(found.results, output.table)
write_table(found.groups, output.groups)
