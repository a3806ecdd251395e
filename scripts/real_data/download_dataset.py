"""Fetch one data set."""

from pathlib import Path

from __main__ import snakemake
from circakit.remote.catalog import files_of
from circakit.remote.download import fetch
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
files = files_of(snakemake.wildcards.dataset)
rows = [
    f"{file.url}\t{file.sha256}\t{fetch(file.url, file.sha256).stat().st_size}\n" for file in files
]
Path(snakemake.output[0]).write_text("".join(["url\tsha256\tbytes\n", *rows]), encoding="utf-8")
