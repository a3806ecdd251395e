"""Run `period` on one of the user's recordings."""

import logging
from pathlib import Path

from __main__ import snakemake
from circakit.api.period import periodicity
from circakit.reports.notes import record_messages
from circakit.reports.pages import report_page
from circakit.tables.write import write_table
from circakit.workflow.job import log_study

files, output = snakemake.input, snakemake.output
with log_study(snakemake.log[0]), record_messages() as notes:
    result = periodicity(list(files.table), files.get("sheet"), **snakemake.params.options)
title = ", ".join(Path(path).name for path in files.table)
report_page(result).save(output.page, title, notes)
write_table(result.results, output.table)
write_table(result.groups, output.groups)
logging.getLogger("circakit").info("%s", result.headline)
