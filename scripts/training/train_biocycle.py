"""Train one design's pair of BIO_CYCLE MLPs."""

from __main__ import snakemake
from circakit.research.signals.sets import design_periods
from circakit.research.stored import load_record
from circakit.rhythms.biocycle.examples import BioCycleExamples
from circakit.rhythms.biocycle.training import biocycle_schedule, train_biocycle
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed, steps = snakemake.params.seed, snakemake.params.steps
data = f"{snakemake.wildcards.source}_{snakemake.wildcards.design}"
examples = load_record(snakemake.input[0], BioCycleExamples)
periods = design_periods(snakemake.wildcards.design)
model = train_biocycle(
    examples, periods, biocycle_schedule(steps), random_stream(seed, "biocycle", data)
)
made_by = {
    "rule": snakemake.rule,
    "seed": seed,
    "data": data,
    "examples": len(examples.inputs),
    "steps": steps,
}
model.save(snakemake.output[0], made_by)
