"""Label one real data set, and score the labelled rows."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms import real_series
from circakit.research.datasets.load import load, mouse_symbols, wu_liver_labels
from circakit.research.papers.biocycle.networks import paper_detectors
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
dataset = snakemake.wildcards.dataset
params = snakemake.params
detectors = BASELINES | paper_detectors(snakemake.input, params.design, params.seed)
ours = RhythmDetector.load(snakemake.input.detector)
tables = []
for study in load(dataset):
    series = real_series.control_series(study)
    labels = {"recipe": real_series.recipe_labels(series, BASELINES)}
    if study.tissue == "liver":
        labels["wu"] = real_series.wu_labels(series, wu_liver_labels(), mouse_symbols)
    scores = real_series.score_labelled_rows(series, labels, detectors)
    if "wu" in labels:
        # Ours learns from the whole table, and is judged only by Wu's labels.
        scores[OURS] = ours(series.values, series.times, CIRCADIAN).score[scores.index]
    tables.append(scores)
scores = pd.concat(tables).assign(dataset=dataset, design=params.design)
write_table(scores, snakemake.output.scores, digits=9)
# The figure's examples are from the last tissue.
rng = random_stream(params.seed, "examples", dataset)
examples = real_series.example_series(series, labels["recipe"], rng)
write_table(examples.assign(dataset=dataset), snakemake.output.examples)
