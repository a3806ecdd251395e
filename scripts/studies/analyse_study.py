"""Run `detect`, `compare` or `pathways` on one of the user's studies."""

import logging
from collections.abc import Callable
from pathlib import Path

from __main__ import snakemake
from circakit.api.compare import comparison
from circakit.api.detect import detection
from circakit.api.pathways import pathway_analysis
from circakit.reports.notes import record_messages
from circakit.reports.pages import report_page
from circakit.results import Result
from circakit.tables.write import write_table
from circakit.workflow.job import log_study

ANALYSES: dict[str, Callable[..., Result]] = {
    "detect": detection,
    "compare": comparison,
    "pathways": pathway_analysis,
}

files, output, params = snakemake.input, snakemake.output, snakemake.params
sets = {"sets": files.sets} if params.command == "pathways" else {}
with log_study(snakemake.log[0]), record_messages() as notes:
    result = ANALYSES[params.command](
        list(files.table), files.get("sheet"), **sets, **params.options
    )
title = ", ".join(Path(path).name for path in files.table)
report_page(result).save(output.page, title, notes)
write_table(result.results, output.table)
logging.getLogger("circakit").info("%s", result.headline)
