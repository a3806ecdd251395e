"""Ordering a cohort that has no times: `--cohort` beside methods that learn from it alone.

Those give a circle with no zero and no direction, so each is scored after the rotation and the
reflection that suit it best, which takes the true times.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.training.clock.human import fit_human_clock
from circakit.stats.arrays import Array, row_means, z_scores
from circakit.stats.circular import DAY_H, circular_distance, from_circle
from circakit.timing.shipped.model import ClockModel

ROTATIONS_H = np.arange(0, DAY_H, 0.05)


def pca_phases(profiles: Array) -> Array:
    """Take each sample's angle in the plane of the standardised clock genes' first two components.

    `profiles` is (samples, genes). A gene that any sample lacks is left out.
    """
    levels = profiles[:, ~np.isnan(profiles).any(axis=0)]
    scores = z_scores((levels - row_means(levels)).T).T
    return from_circle(np.linalg.svd(scores, full_matrices=False).U[:, :2])


def best_aligned(phases: Array, times: Array) -> Array:
    """Rotate, and perhaps reflect, `phases` so that their mean distance from `times` is least."""
    candidates = np.vstack([ROTATIONS_H[:, None] + phases, ROTATIONS_H[:, None] - phases]) % DAY_H
    return candidates[circular_distance(candidates, times).mean(axis=1).argmin()]


def ordering_table(
    mouse: ClockModel, people: pd.DataFrame, autoencoder: Callable[[pd.DataFrame], Array]
) -> pd.DataFrame:
    """Tabulate each method's mean error on each human study, with a standard error over people."""
    rows = []
    for name, study in people.groupby("study"):
        times, profiles = study.time_h.to_numpy(), profiles_of(study)
        model = fit_human_clock(mouse, people[people.study != name])
        ours = model.predict(profiles, cohort=True).time
        by_method = {
            "circakit": ours,
            "circakit_aligned": best_aligned(ours, times),
            "pca": best_aligned(pca_phases(profiles), times),
            "autoencoder": best_aligned(autoencoder(study), times),
        }
        row = {"study": name}
        for method, predicted in by_method.items():
            errors: pd.Series = circular_distance(predicted, study.time_h)
            by_person = errors.groupby(study.subject).mean()
            row |= {method: errors.mean(), f"{method}_se": by_person.sem()}
        rows.append(row)
    return pd.DataFrame(rows)
