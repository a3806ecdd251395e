"""Write the run's front page."""

from pathlib import Path

import yaml

from __main__ import snakemake
from circakit.workflow.index import render_index
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
page, params = Path(snakemake.output.page), snakemake.params
html = render_index(page.parent, params.contents, params.left_out, params.config)
page.write_text(html, encoding="utf-8")
Path(snakemake.output.config).write_text(
    yaml.safe_dump(params.config, sort_keys=False), encoding="utf-8"
)
