"""Measure the detectors' AUCs on one test set, as its replicates are removed."""

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.curves import missing_replicate_table
from circakit.research.papers.biocycle.detector import paper_detectors
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_record
from circakit.rhythms.methods import BASELINES
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design = snakemake.wildcards.design
seed = snakemake.params.seed
detectors = BASELINES | paper_detectors(snakemake.input, design, seed)
signals = load_record(snakemake.input.signals, Signals)
rng = random_stream(seed, "missing", design)
table = missing_replicate_table(signals, detectors, design_periods(design), rng)
write_table(table.assign(dataset=f"form_{design}"), snakemake.output[0])
