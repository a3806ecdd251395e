"""Simpler learners of the time of day: those of the paper's section 3.2, and a timetable."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from circakit.clock_genes import PANEL, PAPER_GENES
from circakit.research.datasets.timed_samples import RANDOM_SPLIT, folds, prediction_rows
from circakit.research.papers.bioclock.inputs import fit_encoder
from circakit.stats.arrays import Array, z_scores
from circakit.stats.circular import circular_distance, from_circle, to_circle

TUNING_FOLDS = 5


class ClockLearner(NamedTuple):
    """A scikit-learn regressor of the time's cosine and sine, with the settings to tune it over."""

    regressor: Any
    grid: dict[str, list[float]]
    genes: int = PAPER_GENES  # It sees the first so many genes of the panel.


RIDGE_LEARNER = ClockLearner(Ridge(), {"alpha": [0.01, 0.1, 1, 10, 100, 1000]})
KNN_LEARNER = ClockLearner(KNeighborsRegressor(weights="distance"), {"n_neighbors": [1, 3, 10, 20]})
CLOCK_LEARNERS = {
    "ridge": RIDGE_LEARNER,
    "knn": KNN_LEARNER,
    "tree": ClockLearner(
        DecisionTreeRegressor(random_state=0), {"min_samples_leaf": [1, 3, 10, 30]}
    ),
    "ridge_40": RIDGE_LEARNER._replace(genes=len(PANEL)),
    "knn_40": KNN_LEARNER._replace(genes=len(PANEL)),
}


def baseline_predictions(samples: pd.DataFrame, added: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Predict the times of each fold's test samples, by every learner and by the timetable.

    Where a whole study is left out, these are rivals to our clock. So, like it, they also learn
    from the samples in `added`.
    """
    parts = []
    for fold in folds(samples, seed):
        training, test = samples[fold.training], samples[~fold.training]
        by_study = fold.split != RANDOM_SPLIT
        if by_study:
            training = pd.concat([training, added[added.study != fold.name]], ignore_index=True)
        splits = _tuning_splits(training, by_study)
        for name, learner in CLOCK_LEARNERS.items():
            times = _tune_and_predict(learner, training, splits, test)
            parts.append(prediction_rows(test, fold.split, name, times))
        times = molecular_timetable(training, test)
        parts.append(prediction_rows(test, fold.split, "timetable", times))
    return pd.concat(parts, ignore_index=True)


def molecular_timetable(training: pd.DataFrame, test: pd.DataFrame) -> Array:
    """Predict the times of the test samples by a molecular timetable (Ueda et al. 2004).

    A sample's time is the hour at which cosines with the genes' peak times correlate best with it.
    """
    encode = fit_encoder(training, len(PANEL))
    levels = encode(training)  # (samples, genes)
    peaks = from_circle((levels - levels.mean(axis=0)).T @ to_circle(training.time_h.to_numpy()))
    hours = np.arange(0, 24, 0.1)
    templates = z_scores(to_circle(hours) @ to_circle(peaks).T)  # (hours, genes)
    test_levels = StandardScaler().fit(levels).transform(encode(test))
    return hours[(test_levels @ templates.T).argmax(axis=1)]


def _tuning_splits(training: pd.DataFrame, by_study: bool) -> list[tuple[Array, Array]]:
    """Split the training samples for tuning, in the same way as the test was split from them."""
    if by_study:
        splitter = GroupKFold(min(TUNING_FOLDS, training.study.nunique()))
        return list(splitter.split(training, groups=training.study))
    return list(KFold(TUNING_FOLDS, shuffle=True, random_state=0).split(training))


def _tune_and_predict(
    learner: ClockLearner,
    training: pd.DataFrame,
    splits: list[tuple[Array, Array]],
    test: pd.DataFrame,
) -> Array:
    encode = fit_encoder(training, learner.genes)
    scorer = make_scorer(_circular_error, greater_is_better=False)
    search = GridSearchCV(learner.regressor, learner.grid, scoring=scorer, cv=splits)
    search.fit(encode(training), to_circle(training.time_h.to_numpy()))
    return from_circle(search.predict(encode(test)))


def _circular_error(true: Array, predicted: Array) -> float:
    """Give the mean absolute error in hours, of times given as cosines and sines (samples, 2)."""
    return float(circular_distance(from_circle(true), from_circle(predicted)).mean())
