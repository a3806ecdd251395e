"""Follow the validation loss of BIO_CYCLE's classifier under each learning rate."""

import pandas as pd

from __main__ import snakemake
from circakit.research.papers.biocycle.learning_rates import LEARNING_RATES, learning_curve
from circakit.research.signals.sets import signal_sampler
from circakit.research.stored import load_record
from circakit.rhythms.biocycle.examples import BioCycleExamples, make_biocycle_examples
from circakit.rhythms.biocycle.training import biocycle_schedule
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed, steps = snakemake.params.seed, snakemake.params.steps
training = load_record(snakemake.input[0], BioCycleExamples)
validation = make_biocycle_examples(
    signal_sampler("form", "48_4", seed, "validation"), snakemake.params.signals
)
tables = []
for rate in LEARNING_RATES:
    rng = random_stream(seed, "rates")  # Every rate gets the same start and the same batches.
    tables.append(
        pd.DataFrame(learning_curve(training, validation, biocycle_schedule(steps, rate), rng))
    )
curves = pd.concat(tables)
write_table(curves, snakemake.output.curves)
write_table(curves[curves.step == steps], snakemake.output.table, digits=4)
