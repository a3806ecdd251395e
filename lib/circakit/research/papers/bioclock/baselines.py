"""Simpler learners, each tuned inside its training samples."""

from typing import Any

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
from circakit.research.papers.bioclock.inputs import encoder
from circakit.stats.arrays import Array, z_scores
from circakit.stats.circular import circular_distance, from_circle, to_circle

RIDGE = Ridge(), {"alpha": [0.01, 0.1, 1, 10, 100, 1000]}
NEIGHBOURS = KNeighborsRegressor(weights="distance"), {"n_neighbors": [1, 3, 10, 20]}
LEARNERS: dict[str, tuple[int, Any, dict[str, Any]]] = {
    "ridge": (PAPER_GENES, *RIDGE),
    "knn": (PAPER_GENES, *NEIGHBOURS),
    "tree": (
        PAPER_GENES,
        DecisionTreeRegressor(random_state=0),
        {"min_samples_leaf": [1, 3, 10, 30]},
    ),
    "ridge_40": (len(PANEL), *RIDGE),
    "knn_40": (len(PANEL), *NEIGHBOURS),
}


def baseline_predictions(samples: pd.DataFrame, added: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The tuning splits are of the same kind as the test.

    With a study left out they are our clock's rivals, and learn from `added` as it does.
    """
    scorer, parts = make_scorer(_circular_error, greater_is_better=False), []
    for fold in folds(samples, seed):
        training, test = samples[fold.training], samples[~fold.training]
        if fold.split != RANDOM_SPLIT:
            training = pd.concat([training, added[added.study != fold.name]], ignore_index=True)
        inner = list(
            KFold(5, shuffle=True, random_state=0).split(training)
            if fold.split == RANDOM_SPLIT
            else GroupKFold(min(5, training.study.nunique())).split(training, groups=training.study)
        )
        for name, (genes, learner, grid) in LEARNERS.items():
            encode, search = (
                encoder(training, genes),
                GridSearchCV(learner, grid, scoring=scorer, cv=inner),
            )
            search.fit(encode(training), to_circle(training.time_h.to_numpy()))
            parts.append(
                prediction_rows(test, fold.split, name, from_circle(search.predict(encode(test))))
            )
        parts.append(prediction_rows(test, fold.split, "timetable", timetable(training, test)))
    return pd.concat(parts, ignore_index=True)


def timetable(training: pd.DataFrame, test: pd.DataFrame) -> Array:
    """Ueda et al. 2004: the hour at which cosines at the genes' peak times match best."""
    encode = encoder(training, len(PANEL))
    levels, hours = encode(training), np.arange(0, 24, 0.1)
    peaks = from_circle((levels - levels.mean(axis=0)).T @ to_circle(training.time_h.to_numpy()))
    standard = StandardScaler().fit(levels).transform(encode(test))
    templates = z_scores(to_circle(hours) @ to_circle(peaks).T)
    return hours[(standard @ templates.T).argmax(axis=1)]


def _circular_error(true: Array, predicted: Array) -> float:
    return float(circular_distance(from_circle(true), from_circle(predicted)).mean())
