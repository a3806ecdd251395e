"""Draw examples of the synthetic signals."""

from __main__ import snakemake
from circakit.plots.style import save
from circakit.research.figures.synthetic_signals import signal_examples
from circakit.research.signals.sets import signal_sampler
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
for source, per_kind in (("form", 1), ("gauss", 5)):
    signals = signal_sampler(source, "48_2", snakemake.params.seed, "figure")(2000)
    save(signal_examples(signals, per_kind, columns=5), snakemake.output[source])
