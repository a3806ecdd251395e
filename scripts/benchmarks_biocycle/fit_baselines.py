"""Run the baselines on one test set: at their best settings, and as the paper ran them."""

from __main__ import snakemake
from circakit.research.papers.biocycle.baselines import paper_baselines
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_record, save_fits
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.methods import BASELINES
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
signals = load_record(snakemake.input.signals, Signals)
periods = design_periods(snakemake.wildcards.design)
fits = {name: fit(signals.values, signals.times, periods) for name, fit in BASELINES.items()}
save_fits(snakemake.output.at_best, fits)
save_fits(snakemake.output.as_published, paper_baselines(signals.values, signals.times, periods))
