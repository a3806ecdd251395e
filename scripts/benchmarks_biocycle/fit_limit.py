"""Compare the MLPs with the best possible detector on one test set."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks.rhythms.synthetic import PAPER_MLPS, auc_contrast
from circakit.research.signals.likelihood_ratio import log_likelihood_ratio
from circakit.research.signals.sets import design_periods
from circakit.research.signals.signals import Signals
from circakit.research.stored import load_fits, load_record
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
design, seed = snakemake.wildcards.design, snakemake.params.seed
signals, rng = load_record(snakemake.input.signals, Signals), random_stream(seed, "limit", design)
scores = {
    "likelihood_ratio": log_likelihood_ratio(
        signals.values, signals.times, design_periods(design), rng
    )
}
scores |= {name: fit.score for name, fit in load_fits([snakemake.input.mlps]).items()}
row = auc_contrast(
    signals.periodic, scores, PAPER_MLPS, random_stream(seed, "splits", f"gauss_{design}")
)
write_table(pd.DataFrame([{"dataset": f"gauss_{design}"} | row]), snakemake.output[0])
