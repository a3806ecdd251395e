"""Draw AFGC's diagnostic figures and the networks."""

from __main__ import snakemake
from circakit.networks.direct import run
from circakit.networks.layout import automatic_positions
from circakit.networks.simulation import frame_times
from circakit.networks.topologies import TOPOLOGIES, named_tissue
from circakit.plots.graphs import network_panels
from circakit.plots.style import save
from circakit.research.figures.traces import afgc_diagnostics
from circakit.stats.seeds import random_stream
from circakit.workflow.job import log_to

log_to(snakemake.log[0])
seed = snakemake.params.seed
chain = named_tissue("chain3", seed)
times = frame_times(500, 1)
rng = random_stream(seed, "diagnostics")
coupled = run(chain, times, 1, rng)
uncoupled = run(chain._replace(coupling=0), times, 1, rng)
for number, figure in afgc_diagnostics(coupled, uncoupled).items():
    save(figure, snakemake.output[f"figure_{number}"])

panels = {}
for name in TOPOLOGIES:
    if name != "whole-scn":  # It has too many cells to draw.
        tissue = named_tissue(name, seed)
        panels[name] = automatic_positions(tissue.cells, tissue.edges), tissue.edges
save(network_panels(panels), snakemake.output.networks)
