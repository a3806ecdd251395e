"""The two engines against each other, and against the differential equations."""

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
HOURS = 24


def ode_mrna(times: Array) -> Array:
    """The concentration in a cell, or in any network whose cells start alike."""
    rates, changes = propensity_function(), np.array([reaction.change for reaction in REACTIONS])
    solution = solve_ivp(
        lambda _, state: rates(*state, 0, 1, 0, 1) @ changes,
        (0, times[-1]),
        START_CONCENTRATIONS,
        t_eval=times,
        rtol=1e-8,
    )
    return solution.y[0]


def engine_table(runs: int, rng: np.random.Generator) -> pd.DataFrame:
    """Statistics of one day of the 3-cell chain, with a Kolmogorov-Smirnov test between engines.

    Larger volumes have more events, and so get fewer runs.
    """
    rows, times = [], frame_times(HOURS, 1)
    for volume in VOLUMES:
        tissue, count = (
            named_tissue("chain3", 0)._replace(volume=volume),
            max(10, runs * VOLUMES[0] // volume),
        )
        ours, theirs = (
            _statistics(run(tissue, times, count, rng).counts / volume, times)
            for run in (direct.run, gillespy.run)
        )
        for name in ours:
            row = {"volume": volume, "runs": count, "statistic": name}
            row |= means_with_se({"numba": ours[name], "gillespy2": theirs[name]})
            rows.append(row | {"same_distribution_p": ks_2samp(ours[name], theirs[name]).pvalue})
    return pd.DataFrame(rows)


def _statistics(concentrations: Array, times: Array) -> pd.DataFrame:
    mrna = concentrations[..., 0]
    return pd.DataFrame(
        {
            "mean mRNA": mrna.mean(axis=(1, 2)),
            "mean nuclear protein": concentrations[..., 2].mean(axis=(1, 2)),
            "SD of one-minute changes": np.diff(mrna, axis=1).std(axis=(1, 2)),
            "RMS gap between the chain's ends": np.sqrt(
                ((mrna[..., 0] - mrna[..., -1]) ** 2).mean(axis=1)
            ),
            "RMS distance from the ODE": np.sqrt(
                ((mrna - ode_mrna(times)[:, None]) ** 2).mean(axis=(1, 2))
            ),
        }
    )
