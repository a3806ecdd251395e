"""Run `clock` on one of the user's studies."""

import logging
from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.api.clock import time_stamps
from circakit.reports.notes import record_messages
from circakit.reports.pages import report_page
from circakit.tables.write import write_table
from circakit.timing.verdicts.judge import GROUP_TABLE_COLUMNS
from circakit.workflow.job import log_study

files, output, options = snakemake.input, snakemake.output, snakemake.params.options
sheet, model = files.get("sheet"), files.get("model")
with log_study(snakemake.log[0]), record_messages() as notes:
    result = time_stamps(list(files.table), samples=sheet, model=model, **options)
title = ", ".join(Path(path).name for path in files.table)
report_page(result).save(output.page, title, notes)
write_table(result.results, output.table)
no_verdicts = pd.DataFrame(columns=GROUP_TABLE_COLUMNS)
write_table(no_verdicts if result.groups is None else result.groups, output.verdicts)
logging.getLogger("circakit").info("%s", result.headline)
