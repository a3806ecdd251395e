"""BIO_CLOCK against the simpler learners that the paper names."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from circakit.arrays import Array
from circakit.circular import distance, from_circle, to_circle
from circakit.seeds import stream
from circakit.splits import contrast, score_splits
from circakit.timing import cohort
from circakit.timing.bioclock import Encoder

LEARNERS: dict[str, tuple[Any, dict[str, list[float]]]] = {
    "ridge": (Ridge(), {"alpha": [0.1, 1, 10, 100]}),
    "knn": (KNeighborsRegressor(weights="distance"), {"n_neighbors": [1, 3, 10, 30]}),
    "tree": (DecisionTreeRegressor(random_state=0), {"min_samples_leaf": [1, 3, 10, 30]}),
}


def baseline_predictions(samples: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each learner is tuned inside the training samples, by the same kind of split as the test."""
    scorer = make_scorer(_circular_error, greater_is_better=False)
    parts = []
    for fold in cohort.folds(samples, seed):
        training = samples[fold.training]
        inputs = Encoder.learn(cohort.profiles_of(training)).inputs(cohort.profiles_of(samples))
        inner = list(
            KFold(5, shuffle=True, random_state=0).split(training)
            if fold.split == cohort.RANDOM_SPLIT
            else GroupKFold(min(5, training.study.nunique())).split(training, groups=training.study)
        )
        for name, (learner, grid) in LEARNERS.items():
            search = GridSearchCV(learner, grid, scoring=scorer, cv=inner)
            search.fit(inputs[fold.training], to_circle(training.time_h.to_numpy()))
            predicted = from_circle(search.predict(inputs[~fold.training]))
            parts.append(cohort.held_out_rows(samples, fold, name, predicted))
    return pd.concat(parts, ignore_index=True)


def errors_by_study(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mean absolute error in hours, with each study left out of training in turn."""
    unseen = predictions[predictions.split == cohort.STUDY_LEFT_OUT]
    return unseen.pivot_table("error_h", "study", "method", sort=False)


def error_table(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The t-test pairs 10 subsets of the random split's test samples, or the left-out studies."""
    random = predictions[predictions.split == cohort.RANDOM_SPLIT]
    errors = {name: own.error_h.to_numpy() for name, own in random.groupby("method", sort=False)}
    no_error = np.zeros_like(errors["bio_clock"])
    subsets = score_splits(lambda _, e: float(e.mean()), no_error, errors, stream(seed, "subsets"))
    scores = {cohort.RANDOM_SPLIT: subsets, cohort.STUDY_LEFT_OUT: errors_by_study(predictions)}
    tested = predictions[predictions.method == "bio_clock"].split.value_counts()
    return pd.DataFrame(
        {"split": split, "samples": tested[split]}
        | contrast(own, ["bio_clock"], higher_is_better=False)
        for split, own in scores.items()
    )


def _circular_error(true: Array, predicted: Array) -> float:
    return float(distance(from_circle(true), from_circle(predicted)).mean())
