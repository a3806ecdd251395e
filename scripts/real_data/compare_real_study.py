"""Run `compare` on one real study, and write its results, its counts, a figure and a report."""

import pandas as pd

from __main__ import snakemake
from circakit.api.compare import comparison
from circakit.api.detect import detection
from circakit.plots import fitted_curve
from circakit.plots.style import save
from circakit.reports.notes import record_messages
from circakit.reports.pages import report_page
from circakit.research.benchmarks.rhythms.real_changes import (
    PLOTTED_GENES,
    real_study_row,
    table_and_sheet,
)
from circakit.research.datasets.load import load
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
dataset = snakemake.wildcards.dataset
output = snakemake.output
study = load(dataset)[0]
table, sheet = table_and_sheet(study)
with record_messages() as notes:
    compared = comparison(table.set_axis(study.values.index), sheet, symbols="mouse")
detected = detection(table, sheet, model=RhythmDetector.load(snakemake.input.model))
write_table(compared.results, output.results)
write_table(pd.DataFrame([{"dataset": dataset} | real_study_row(compared, detected)]), output.tally)
save(fitted_curve(compared, *PLOTTED_GENES), output.figure)
report_page(compared).save(output.page, dataset, notes)
