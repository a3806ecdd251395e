"""Draw AFGC's diagnostic figures and the networks."""

from __main__ import snakemake
from circakit.networks.direct import run
from circakit.networks.layout import spread_out
from circakit.networks.simulation import frame_times
from circakit.networks.topologies import NAMED, named_tissue
from circakit.plots.graphs import network_panels
from circakit.plots.style import save
from circakit.research.figures.traces import diagnostics
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed = snakemake.params.seed
chain, times, rng = (
    named_tissue("chain3", seed),
    frame_times(500, 1),
    random_stream(seed, "diagnostics"),
)
coupled, uncoupled = (run(each, times, 1, rng) for each in (chain, chain._replace(coupling=0)))
save(diagnostics(coupled, uncoupled), snakemake.output.diagnostics)
tissues = {name: named_tissue(name, seed) for name in NAMED if name != "whole-scn"}
drawn = {name: (spread_out(each.cells, each.edges), each.edges) for name, each in tissues.items()}
save(network_panels(drawn), snakemake.output.networks)
