"""`plan` as a whole: draw the features, simulate each design, and count what is found."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from circakit.errors import InputError, option
from circakit.progress import track
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.plan.assumptions import Assumptions
from circakit.rhythms.plan.result import Plan
from circakit.rhythms.plan.trials import CHANGED_SHARE, run_trial
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array

log = logging.getLogger(__name__)

# Power hardly changes past this many rows. A smaller table is simulated several times.
SIMULATED_ROWS = 4000
MOST_SIMULATED_TABLES = 25


def plan_study(
    times: Array,
    replicates: Sequence[int],
    assumptions: Assumptions,
    *,
    compare: bool = False,
    fdr: float = DEFAULT_FDR,
    seed: int = 0,
    model: RhythmDetector | None = None,
) -> Plan:
    """Estimate the power of `detect`, or `compare`, with each number of replicates at `times`."""
    rng = np.random.default_rng(seed)
    n_rows = min(assumptions.n_features, SIMULATED_ROWS)
    n_tables = min(SIMULATED_ROWS // n_rows, MOST_SIMULATED_TABLES)

    # 1. Draw each simulated feature's amplitude and noise.
    features = assumptions.draw_features(n_rows * n_tables, rng)
    assumed = [features.description]
    if compare:
        assumed.append(f"Of the rhythms, {CHANGED_SHARE:.0%} are lost, doubled or moved by 4 h.")
    for line in assumed:
        log.info("%s", line)

    # 2. Simulate and analyse each design. All have the same seeds, and so the same true rhythms.
    tables = list(zip(features.split(n_tables), rng.integers(2**32, size=n_tables), strict=True))
    n_conditions = 2 if compare else 1
    designs = []
    for count in track(replicates, "Simulating"):
        outcomes = pd.concat(
            run_trial(table, times.repeat(count), table_seed, compare=compare, fdr=fdr, model=model)
            for table, table_seed in tables
        )
        design = {"replicates": count, "samples": count * len(times) * n_conditions}
        designs.append(design | _summarise(outcomes, assumptions.n_features))
    return Plan(pd.DataFrame(designs), "changes" if compare else "rhythms", fdr, assumed)


def _summarise(outcomes: pd.DataFrame, n_features: int) -> dict[str, float]:
    """Reduce `run_trial`'s rows to a design's power, and its calls in a table of `n_features`."""
    true_effects_called = outcomes.called[outcomes.has_effect]
    if true_effects_called.empty:
        raise InputError(
            f"there are too few rhythms to plan from. State their {option('amplitude')}, "
            f"or a larger share of them with {option('rhythmic')}."
        )
    return {
        "power": true_effects_called.mean(),
        "peak_error_h": outcomes.peak_error_h.dropna().median(),
        "power_se": true_effects_called.sem(),
        "calls": round(outcomes.called.mean() * n_features),
    }
