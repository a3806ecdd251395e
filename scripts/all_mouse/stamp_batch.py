"""Time-stamp one batch of GEO's mouse series."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.api.geo import make_stamper
from circakit.remote.geo.listing import batch_of
from circakit.tables.write import write_parts
from circakit.timing.geo.series import GEO_COLUMNS
from circakit.timing.geo.survey import stamp_with_cache
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
all_series = Path(snakemake.input.series).read_text(encoding="utf-8").split()
batch = batch_of(all_series, int(snakemake.wildcards.batch), int(snakemake.wildcards.batches))
model = ClockModel.load(snakemake.input.model)
stamper = make_stamper(None, snakemake.params.archs4, model, keep=False)
tables = stamp_with_cache(batch, stamper) if batch else [pd.DataFrame(columns=GEO_COLUMNS)]
write_parts(tables, snakemake.output[0], digits=4)
