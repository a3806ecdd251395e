"""Turn the mouse clock into a human one, and test it on each human study left out."""

from __main__ import snakemake
from circakit.research.benchmarks.clock import human_table
from circakit.research.datasets.timed_samples import all_samples
from circakit.research.training.clock.human import fit_human_clock
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
mouse = ClockModel.load(snakemake.input.mouse)
samples = all_samples(snakemake.input.profiles)
made_by = {"rule": snakemake.rule, "seed": None, "data": ["clock", *sorted(set(samples.study))]}
fit_human_clock(mouse, samples).save(snakemake.output.model, made_by)
write_table(human_table(mouse, samples), snakemake.output.errors, digits=3)
