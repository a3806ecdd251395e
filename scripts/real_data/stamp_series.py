"""Time-stamp one GEO series with this run's model."""

from __main__ import snakemake
from circakit.api.geo import make_stamper
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
model = ClockModel.load(snakemake.input[0])
stamper = make_stamper(None, snakemake.params.archs4, model, keep=True)
stamps = stamper(snakemake.wildcards.series)
stamper.check_downloads()
write_table(stamps, snakemake.output[0], digits=4)
