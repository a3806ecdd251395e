"""The reports' figures. Each function returns a matplotlib Figure, and writes nothing."""

from circakit.plots.changes import amplitude_against_amplitude, change_map, peak_against_peak
from circakit.plots.clock_groups import clock_groups
from circakit.plots.dial import dial
from circakit.plots.graphs import inferred_graph
from circakit.plots.heat_maps import heat_map
from circakit.plots.pathways import pathway_dial, set_members
from circakit.plots.power import power_curve
from circakit.plots.sharing import shared_rhythms
from circakit.plots.study import fitted_curve, p_value_histogram, peak_dial, sample_fit
from circakit.plots.wells import periods_by_condition, plate

__all__ = [
    "amplitude_against_amplitude",
    "change_map",
    "clock_groups",
    "dial",
    "fitted_curve",
    "heat_map",
    "inferred_graph",
    "p_value_histogram",
    "pathway_dial",
    "peak_against_peak",
    "peak_dial",
    "periods_by_condition",
    "plate",
    "power_curve",
    "sample_fit",
    "set_members",
    "shared_rhythms",
]
