"""Run both BIO_CYCLE detectors on one test set."""

from __main__ import snakemake
from circakit.research.papers.biocycle.networks import paper_detectors
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_record, save_fits
from circakit.rhythms.biocycle.signals import Signals
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design = snakemake.params.design
signals = load_record(snakemake.input.signals, Signals)
periods = design_periods(design)
detectors = paper_detectors(snakemake.input, design, snakemake.params.seed)
fits = {name: fit(signals.values, signals.times, periods) for name, fit in detectors.items()}
save_fits(snakemake.output[0], fits)
