"""Label one real data set, and score the labelled rows."""

import pandas as pd

from __main__ import snakemake
from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms import real_series
from circakit.research.datasets.load import load, mouse_symbols, wu_liver_labels
from circakit.research.papers.biocycle.detector import paper_detectors
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.seeds import random_stream
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
dataset, design = snakemake.wildcards.dataset, snakemake.params.design
detectors = BASELINES | paper_detectors(snakemake.input, design, snakemake.params.seed)
ours, parts = RhythmDetector.load(snakemake.input.detector), []
for course in load(dataset):
    series = real_series.usable_series(course)
    labels = {"recipe": real_series.recipe_labels(series, BASELINES)}
    if course.tissue == "liver":
        labels["wu"] = real_series.wu_labels(series, wu_liver_labels(), mouse_symbols)
    scores = real_series.score_labelled(series, labels, detectors)
    if "wu" in labels:
        # Ours learns from the whole table, and is set only beside Wu's labels.
        scores[OURS] = ours(series.values, series.times, CIRCADIAN).score[scores.index]
    parts.append(scores)
write_table(
    pd.concat(parts).assign(dataset=dataset, design=design), snakemake.output.scores, digits=9
)
examples = real_series.examples(
    series, labels["recipe"], random_stream(snakemake.params.seed, "examples", dataset)
)
write_table(examples.assign(dataset=dataset), snakemake.output.examples)
