"""Measure the detectors' AUCs on one test set, as its replicates are removed."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.curves import missing_replicate_table
from circakit.research.papers.biocycle.baselines import paper_baselines
from circakit.research.papers.biocycle.networks import paper_detectors
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_record
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.stats.arrays import Array
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design = snakemake.wildcards.design
seed = snakemake.params.seed
networks = paper_detectors(snakemake.input, design, seed)
signals = load_record(snakemake.input.signals, Signals)


def run_every_method(values: Array) -> dict[str, Fits]:
    """Run the paper's baselines and its networks on the test set, with some values removed."""
    arguments = values, signals.times, design_periods(design)
    return paper_baselines(*arguments) | {name: run(*arguments) for name, run in networks.items()}


table = missing_replicate_table(signals, run_every_method, random_stream(seed, "missing", design))
table.insert(0, "dataset", f"form_{design}")
write_table(table, snakemake.output[0])
