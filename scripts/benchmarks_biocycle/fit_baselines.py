"""Run the baselines on one test set."""

from __main__ import snakemake
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_record, save_fits
from circakit.rhythms.methods import BASELINES
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
signals = load_record(snakemake.input.signals, Signals)
periods = design_periods(snakemake.wildcards.design)
fits = {name: fit(signals.values, signals.times, periods) for name, fit in BASELINES.items()}
save_fits(snakemake.output[0], fits)
