"""`circakit plan`."""

from collections.abc import Iterable, Sequence

import numpy as np

from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, option, prefix_errors, wrong_type
from circakit.rhythms.conditions import FEWEST_TIMES
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.plan.analysis import plan_study
from circakit.rhythms.plan.assumptions import Assumptions
from circakit.rhythms.plan.pilot import fit_pilot
from circakit.rhythms.plan.result import Plan
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions

# These bound the time that a plan takes. The samples are those of one condition, in all designs.
MOST_DESIGNS = 12
MOST_PLANNED_SAMPLES = 2000


@fill_docstring
@records_provenance
def planning(
    times: Sequence[float] | Array | str,
    replicates: Sequence[int] | int | str = (1, 2, 3, 4),
    *,
    pilot: Table = None,
    samples: Samples = None,
    amplitude: float | None = None,
    noise: float | None = None,
    rhythmic: float | None = None,
    features: int | None = None,
    compare: bool = False,
    fdr: float = DEFAULT_FDR,
    scale: str = "auto",
    seed: int = 0,
    model: RhythmDetector | None = None,
) -> Plan:
    """Find the power of a design, and give `plan`'s table with a summary of what was assumed.

    Parameters
    ----------
    times : list of float
        The hours to sample.
    replicates : int or list of int, default (1, 2, 3, 4)
        The numbers of samples at each time to try.
    pilot : DataFrame, path, AnnData or Study, optional
        A time course whose first condition gives the amplitudes and the noise.
    samples : DataFrame or path, optional
        The pilot's sample sheet.
    amplitude : float, optional
        Half the swing of every rhythm, on the scale analysed. Without a pilot, 0.5 by default.
    noise : float, optional
        The standard deviation of a replicate. Without a pilot, 0.25 by default.
    rhythmic : float, optional
        The share of the features that have that amplitude; 0.2 by default.
    features : int, optional
        The rows of the table. By default the pilot's, or else 15,000.
    compare : bool, default False
        Plan two conditions, in which 30% of the rhythms are lost, doubled or moved by 4 h.
    fdr : float, default 0.05
        The false-discovery rate for calls.
    {scale}
    seed : int, default 0
        For the simulation.
    model : RhythmDetector, optional
        A detector to use in place of the shipped one.

    Returns
    -------
    Plan
        `.results` is `plan`'s table. `circakit.plots.power_curve` draws it.

    Examples
    --------
    >>> circakit.planning([0, 6, 12, 18], 4, amplitude=1, features=500)
    <Plan: 4 at each time (16 samples) would find 100% of the rhythms at q < 0.05. ...>
    """
    hours = _check_times(times)
    counts = _check_replicates(replicates, len(hours))
    compare = arguments.flag("compare", compare)
    fdr = arguments.false_discovery_rate("fdr", fdr)
    seed = arguments.whole_number("seed", seed)
    assumptions = _check_assumptions(amplitude, noise, rhythmic, features)
    if pilot is not None:
        study = load_study(pilot, samples, ReadOptions())
        with prefix_errors(file_names(pilot)):
            assumptions = assumptions._replace(pilot=fit_pilot(study, scale))
    elif samples is not None:
        raise InputError(
            f"{option('samples')} is the sheet of a pilot: give {option('pilot')} too."
        )
    return plan_study(hours, counts, assumptions, compare=compare, fdr=fdr, seed=seed, model=model)


plan = make_table_function(
    planning,
    "plan",
    """Find the power of a design, by running `detect` or `compare` on simulated studies.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each number of replicates: `replicates`, `samples`, `power` (the share of true
        rhythms or changes that are found), `peak_error_h` (the median error of their peaks or
        shifts), `power_se`, and `calls` (how many features would be called).

    Examples
    --------
    >>> circakit.plan([0, 4, 8, 12, 16, 20], [1, 3], features=1000).power.is_monotonic_increasing
    True
    """,
)


def _sorted_numbers(name: str, given: object) -> Array:
    """Read one number, a list of them, or text such as "2,4,6"."""
    listed = given.split(",") if isinstance(given, str) else given
    try:
        numbers = np.array(list(listed) if isinstance(listed, Iterable) else [listed], dtype=float)
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not numbers.size or not np.isfinite(numbers).all():
        raise wrong_type(name, given, "a list of numbers, such as 2,4,6")
    return np.sort(numbers)


def _check_times(times: object) -> Array:
    hours = _sorted_numbers("times", times)
    distinct = np.unique(hours)
    if (
        len(distinct) < FEWEST_TIMES
        or np.ptp(hours) < DAY_H / 2
        or np.diff(distinct).min() >= DAY_H / 2
    ):
        raise InputError(
            f"{option('times')} must have {FEWEST_TIMES} different times or more, which span half "
            "a day and are less than half a day apart."
        )
    return hours


def _check_replicates(replicates: object, n_times: int) -> list[int]:
    counts = np.unique(_sorted_numbers("replicates", replicates))
    if counts[0] < 1 or (counts % 1).any():
        raise InputError(f"{option('replicates')} must be whole numbers, 1 or more.")
    if len(counts) > MOST_DESIGNS or counts.sum() * n_times > MOST_PLANNED_SAMPLES:
        raise InputError(
            f"the limit is {MOST_DESIGNS} designs, of {MOST_PLANNED_SAMPLES:,} samples a condition "
            f"in all. Try fewer {option('replicates')}."
        )
    return counts.astype(int).tolist()


def _check_assumptions(
    amplitude: float | None, noise: float | None, rhythmic: float | None, features: int | None
) -> Assumptions:
    unit = "units of the scale analysed"
    if amplitude is not None:
        amplitude = arguments.positive("amplitude", amplitude, unit)
    if noise is not None:
        noise = arguments.positive("noise", noise, unit)
    if rhythmic is not None:
        rhythmic = arguments.number("rhythmic", rhythmic)
        if not 0 < rhythmic <= 1:
            raise InputError(f"{option('rhythmic')} is a share: over 0, and 1 at most.")
    if features is not None:
        features = arguments.whole_number("features", features)
        if features == 0:
            raise InputError(f"{option('features')} must be 1 or more.")
    return Assumptions(amplitude=amplitude, noise=noise, rhythmic=rhythmic, features=features)
