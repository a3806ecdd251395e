"""Train the shipped BIO_CLOCK, and predict with others the samples that each fold holds out."""

import pandas as pd

from __main__ import snakemake
from circakit.research.datasets.timed_samples import (
    PERTURBED,
    prediction_rows,
    profiles_of,
    read_samples,
)
from circakit.research.papers.bioclock.experiments import BioClockExperiments, best_architecture
from circakit.tables.write import stack_tables, write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
hidden = best_architecture(stack_tables([snakemake.input.search]))
experiment = BioClockExperiments(hidden, snakemake.params.steps, snakemake.params.seed)
samples = read_samples(snakemake.input.profiles)
clock = experiment.fit(samples, "controls")
studies = sorted(set(samples.study))
clock.save(
    snakemake.output.model, {"rule": snakemake.rule, "seed": experiment.seed, "data": studies}
)

# No perturbed sample is trained on, so the final clock may time them (the paper's section 4.4.3).
perturbed = read_samples(snakemake.input.profiles, controls=False)
perturbed_rows = prediction_rows(
    perturbed, PERTURBED, "bio_clock", clock.predict(profiles_of(perturbed))
)
write_table(pd.concat([experiment.held_out(samples), perturbed_rows]), snakemake.output.predictions)
