"""Stamp the controls of GEO series that state their times, with a clock that never saw them."""

import pandas as pd

from __main__ import snakemake
from circakit.api.geo import geo
from circakit.plots.style import save
from circakit.research.benchmarks.stated_times import stated_time_table
from circakit.research.datasets.load import load
from circakit.research.figures.predicted_times import against_stated
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
model = ClockModel.load(snakemake.input.model)
stamps = [
    geo(series, counts=load(name)[0].controls().values, model=model)
    for series, name in snakemake.params.datasets.items()
]
write_table(stated_time_table(stamps), snakemake.output.table, digits=3)
save(against_stated(pd.concat(stamps)), snakemake.output.figure)
