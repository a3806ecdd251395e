"""Run both BIO_CYCLE detectors on one test set."""

from __main__ import snakemake
from circakit.rhythms.biocycle import BioCycle
from circakit.rhythms.biocycle_detector import BioCycleDetector
from circakit.rhythms.fits import CIRCADIAN, save_fits
from circakit.rhythms.synthetic.signals import Signals
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
signals = Signals.load(snakemake.input.signals)
fits = {}
for name in ("dnn_f", "dnn_g"):
    model = BioCycle.load(snakemake.input[name])
    detector = BioCycleDetector(model, nulls=len(signals.values), seed=snakemake.params.seed)
    fits[name] = detector(signals.values, signals.times, CIRCADIAN)
save_fits(snakemake.output[0], fits)
