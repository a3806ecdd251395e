"""Write the run's front page, with a record of its config, its environment and its costs."""

from pathlib import Path

import yaml

from __main__ import snakemake
from circakit.tables.write import write_table
from circakit.workflow.index import render_index
from circakit.workflow.job import log_to
from circakit.workflow.record import run_record, tabulate_costs

log_to(snakemake.log[0])
output, params = snakemake.output, snakemake.params
page = Path(output.page)
for path, content in ((output.config, params.config), (output.run, run_record())):
    Path(path).write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
write_table(tabulate_costs(page.parent / "benchmarks"), output.costs)
html = render_index(page.parent, params.contents, params.left_out, params.config)
page.write_text(html, encoding="utf-8")
