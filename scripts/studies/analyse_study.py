"""Run `detect` or `compare` on one of the user's studies."""

import logging
from pathlib import Path

from __main__ import snakemake
from circakit.api.compare import comparison
from circakit.api.detect import detection
from circakit.reports.notes import recorded
from circakit.reports.pages import page_of
from circakit.tables.write import write_table
from circakit.workflow.job import users_study

files, output, params = snakemake.input, snakemake.output, snakemake.params
analyse = detection if params.command == "detect" else comparison
with users_study(snakemake.log[0]), recorded() as notes:
    result = analyse(list(files.table), files.get("sheet"), **params.options)
page_of(result).save(output.page, ", ".join(Path(path).name for path in files.table), notes)
write_table(result.results, output.table)
logging.getLogger("circakit").info("%s", result.headline)
