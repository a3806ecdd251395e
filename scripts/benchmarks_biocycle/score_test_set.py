"""Measure the MLPs and the baselines on one test set, for the paper's tables and figures."""

from pathlib import Path

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.curves import curve_table
from circakit.research.benchmarks.rhythms.synthetic import lag_errors, paper_tables
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_fits, load_record
from circakit.rhythms.biocycle.signals import Signals
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
dataset = Path(snakemake.input.signals).stem
signals = load_record(snakemake.input.signals, Signals)
networks = load_fits([snakemake.input.mlps])
as_published = load_fits([snakemake.input.as_published]) | networks
at_best = load_fits([snakemake.input.at_best])
periods = design_periods(snakemake.wildcards.design)
rng = random_stream(snakemake.params.seed, "splits", dataset)
scores, leads = paper_tables(signals, as_published, at_best, periods, rng)
tables = {
    "scores": scores,
    "leads": leads,
    "lag_errors": lag_errors(signals, at_best | networks, periods, rng),
    "curves": curve_table(signals, as_published, rng),
}
for name, table in tables.items():
    table.insert(0, "dataset", dataset)
    write_table(table, snakemake.output[name])
