"""Order each human study without its times, by `--cohort`, PCA and the paper's autoencoder."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.orderings import ordering_table
from circakit.research.datasets.timed_samples import all_samples
from circakit.research.papers.bioclock.model import train_autoencoder
from circakit.stats.arrays import Array
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.timing.shipped.model import ClockModel
from circakit.workflow.job import log_to


def autoencoder(study: pd.DataFrame) -> Array:
    """Train on the study's own samples, and read them."""
    rng = random_stream(snakemake.params.seed, "ordering", study.study.iloc[0])
    return train_autoencoder(study, snakemake.params.steps, rng)(study)


log_to(snakemake.log[0])
mouse, people = ClockModel.load(snakemake.input.mouse), all_samples(snakemake.input.people)
write_table(ordering_table(mouse, people, autoencoder), snakemake.output[0], digits=3)
