"""Run both BIO_CYCLE detectors on one test set."""

from __main__ import snakemake
from circakit.research.papers.biocycle.detector import paper_detectors
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_record, save_fits
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design, signals = snakemake.wildcards.design, load_record(snakemake.input.signals, Signals)
detectors = paper_detectors(snakemake.input, design, snakemake.params.seed)
fits = {
    name: fit(signals.values, signals.times, design_periods(design))
    for name, fit in detectors.items()
}
save_fits(snakemake.output[0], fits)
