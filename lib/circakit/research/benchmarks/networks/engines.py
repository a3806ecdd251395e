"""Do the two stochastic engines, ours in numba and GillesPy2, simulate the same process?

The data are repeated one-day simulations of a chain of three cells. As the cells' volume grows,
both engines should also approach the solution of the model's differential equations.
"""

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.stats import ks_2samp

from circakit.networks import direct, gillespy
from circakit.networks.cell_model import REACTIONS, START_CONCENTRATIONS, propensity_function
from circakit.networks.simulation import frame_times
from circakit.networks.topologies import named_tissue
from circakit.research.standard_errors import means_with_se
from circakit.stats.arrays import Array

# From the paper's volume towards the deterministic limit.
VOLUMES = (50, 500, 5000)
SIMULATED_H = 24
FEWEST_RUNS = 10


def engine_table(runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Compare the engines, with a row for each volume and each statistic of a run.

    A row has each engine's mean over the runs, and a Kolmogorov-Smirnov test between the engines.
    `runs` is for the smallest volume. Larger ones have more reactions, and so get fewer runs.
    """
    times = frame_times(SIMULATED_H, 1)
    rows = []
    for volume in VOLUMES:
        tissue = named_tissue("chain3", 0)._replace(volume=volume)
        n_runs = max(FEWEST_RUNS, runs * VOLUMES[0] // volume)
        ours = _run_statistics(direct.run(tissue, times, n_runs, rng).counts / volume, times)
        theirs = _run_statistics(gillespy.run(tissue, times, n_runs, rng).counts / volume, times)
        for name in ours:
            rows.append(
                {"volume": volume, "runs": n_runs, "statistic": name}
                | means_with_se({"numba": ours[name], "gillespy2": theirs[name]})
                | {"same_distribution_p": ks_2samp(ours[name], theirs[name]).pvalue}
            )
    return pd.DataFrame(rows)


def ode_mrna(times: Array) -> Array:
    """Solve the differential equations for one cell's mRNA concentration at `times`.

    This is also the solution for any network whose cells start alike, since coupling acts only on
    the differences between cells.
    """
    propensities = propensity_function()
    stoichiometry = np.array([reaction.change for reaction in REACTIONS])

    def derivatives(_: float, state: Array) -> Array:
        neighbour_gap, light, coupling, volume = 0, 1, 0, 1
        return propensities(*state, neighbour_gap, light, coupling, volume) @ stoichiometry

    solution = solve_ivp(derivatives, (0, times[-1]), START_CONCENTRATIONS, t_eval=times, rtol=1e-8)
    return solution.y[0]


def _run_statistics(concentrations: Array, times: Array) -> pd.DataFrame:
    """Summarise `concentrations` (runs, frames, cells, species), with a row for each run."""
    mrna = concentrations[..., 0]
    nuclear_protein = concentrations[..., 2]
    between_ends = mrna[..., 0] - mrna[..., -1]
    from_ode = mrna - ode_mrna(times)[:, None]
    return pd.DataFrame(
        {
            "mean mRNA": mrna.mean(axis=(1, 2)),
            "mean nuclear protein": nuclear_protein.mean(axis=(1, 2)),
            "SD of one-minute changes": np.diff(mrna, axis=1).std(axis=(1, 2)),
            "RMS gap between the chain's ends": np.sqrt((between_ends**2).mean(axis=1)),
            "RMS distance from the ODE": np.sqrt((from_ode**2).mean(axis=(1, 2))),
        }
    )
