"""Train the neural network of `detect`."""

from __main__ import snakemake
from circakit.research.stored import load_record
from circakit.research.training.detector import train_detector
from circakit.research.training.detector_examples import DetectorExamples, concatenate_examples
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed, steps = snakemake.params.seed, snakemake.params.steps
examples = concatenate_examples([load_record(path, DetectorExamples) for path in snakemake.input])
detector = train_detector(examples, steps, random_stream(seed, "detector"))
data = f"{len(examples.inputs)} synthetic series"
made_by = {"rule": snakemake.rule, "seed": seed, "data": data, "steps": steps}
detector.save(snakemake.output[0], made_by)
