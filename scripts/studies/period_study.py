"""Run `period` on one of the user's recordings."""

import logging
from pathlib import Path

from __main__ import snakemake
from circakit.api.period import periodicity
from circakit.reports.notes import recorded
from circakit.reports.pages import page_of
from circakit.tables.write import write_table
from circakit.workflow.job import users_study

files, output = snakemake.input, snakemake.output
with users_study(snakemake.log[0]), recorded() as notes:
    result = periodicity(list(files.table), files.get("sheet"), **snakemake.params.options)
page_of(result).save(output.page, ", ".join(Path(path).name for path in files.table), notes)
write_table(result.results, output.table)
write_table(result.groups, output.groups)
logging.getLogger("circakit").info("%s", result.headline)
