"""List the accessions of GEO's mouse series."""

from pathlib import Path

from __main__ import snakemake
from circakit.remote.geo.listing import mouse_series
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
Path(snakemake.output[0]).write_text("\n".join(mouse_series()) + "\n", encoding="utf-8")
