"""Run `detect` on zhang2014's liver."""

from __main__ import snakemake
from circakit.api.detect import detect
from circakit.research.benchmarks.rhythms.known_genes import known_gene_table
from circakit.research.datasets.load import load, mouse_symbols
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.tables.write import write_table
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
(liver,) = load("zhang2014", "liver")
results = detect(liver.values, model=RhythmDetector.load(snakemake.input.model))
results.insert(1, "symbol", results.id.map(mouse_symbols()))
rhythmic = results[results.q_value < 0.05].sort_values("score", ascending=False, kind="stable")
write_table(results, snakemake.output.results)
write_table(rhythmic, snakemake.output.rhythmic, digits=4)
write_table(known_gene_table(results), snakemake.output.known, digits=4)
