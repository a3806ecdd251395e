"""Time-stamp one batch of mouse GEO."""

from pathlib import Path

import pandas as pd

from __main__ import snakemake
from circakit.api.geo import make_stamper
from circakit.remote.geo.listing import batch_of
from circakit.tables.write import write_parts
from circakit.timing.geo_series import COLUMNS
from circakit.timing.geo_survey import survey
from circakit.timing.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
listed = Path(snakemake.input.series).read_text(encoding="utf-8").split()
wanted = batch_of(listed, int(snakemake.wildcards.batch), int(snakemake.wildcards.batches))
stamper = make_stamper(
    None, snakemake.params.archs4, ClockModel.load(snakemake.input.model), keep=False
)
write_parts(
    survey(wanted, stamper) if wanted else [pd.DataFrame(columns=COLUMNS)],
    snakemake.output[0],
    digits=4,
)
