"""Fetch one data set's files into the cache, and list them."""

from pathlib import Path

from __main__ import snakemake
from circakit.remote.catalog import files_of
from circakit.remote.download import fetch
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
lines = ["url\tsha256\tbytes\n"]
for file in files_of(snakemake.wildcards.dataset):
    path = fetch(file.url, file.sha256)
    lines.append(f"{file.url}\t{file.sha256}\t{path.stat().st_size}\n")
Path(snakemake.output[0]).write_text("".join(lines), encoding="utf-8")
