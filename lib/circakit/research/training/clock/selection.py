"""Choosing and calibrating the clock inside its training studies, and testing it outside them."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from circakit.research.datasets.timed_samples import (
    PERTURBED,
    STUDY_LEFT_OUT,
    prediction_rows,
    profiles_of,
    study_weights,
)
from circakit.research.training.clock.course_fits import CourseFits
from circakit.research.training.clock.fitting import Settings, fit_cohort_mixture, fit_mixture
from circakit.stats.arrays import Array
from circakit.stats.circular import distance
from circakit.tables.genes import PAPER_GENES
from circakit.timing.mixture import Mixture, merged
from circakit.timing.model import (
    Calibration,
    ClockModel,
    Prediction,
    cohort_log_likelihoods,
    predict,
)

PLAIN = Settings(tissues=False, platforms=False, shrinkage=0.5)
TISSUES, PLATFORMS = Settings(platforms=False), PLAIN._replace(platforms=True)
CANDIDATES = {
    "16 genes": [PLAIN._replace(genes=PAPER_GENES)],
    "16 genes, tissues, platforms": [Settings(PAPER_GENES)],
    "40 genes": [PLAIN],
    "40 genes, tissues": [TISSUES],
    "40 genes, platforms": [PLATFORMS],
    "40 genes, tissues, platforms": [Settings()],
    "40 genes, all four merged": [PLAIN, TISSUES, PLATFORMS, Settings()],
}
COHORT = "cohort"
COVERAGE = 0.9
# From the upper quartile, since a higher quantile is set by the one oddest study.
MISFIT_OVER_QUARTILE = 1.75
MODES = ("circakit", "circakit_tissue", "circakit_cohort")


class Trials:
    """Each candidate's predictions for a study, when it and at most one other are left out."""

    def __init__(self, samples: pd.DataFrame) -> None:
        self.samples, self.courses = samples, CourseFits.fit(samples)
        self._fit = cache(self._fitted)

    def model(self, *left_out: str) -> tuple[str, ClockModel]:
        """Nothing about the left-out studies enters the choice, the fit or the calibration."""
        training = self.samples[~self.samples.study.isin(left_out)]
        found = {name: self.held_out(name, training, *left_out) for name in [*CANDIDATES, COHORT]}
        best = min(CANDIDATES, key=lambda name: peripheral_error(training, found[name].time))
        alone, cohort = (self._fit(name, frozenset(left_out)) for name in (best, COHORT))
        return best, ClockModel(
            alone, cohort, _calibrate(training, found[best]), _calibrate(training, found[COHORT])
        )

    def held_out(self, candidate: str, samples: pd.DataFrame, *left_out: str) -> Prediction:
        columns = np.empty((len(Prediction._fields), len(samples)))
        groups = ["study", "course"] if candidate == COHORT else ["study", "study"]
        for (study, _), rows in samples.groupby(groups).indices.items():
            mixture = self._fit(candidate, frozenset([study, *left_out]))
            profiles = profiles_of(samples.iloc[rows])
            columns[:, rows] = predict(
                cohort_log_likelihoods(mixture, profiles)
                if candidate == COHORT
                else mixture.log_likelihoods(profiles)
            )
        return Prediction(*columns)

    def _fitted(self, candidate: str, left_out: frozenset[str]) -> Mixture:
        courses = self.courses.without(*left_out)
        if candidate == COHORT:
            return fit_cohort_mixture(courses, Settings())
        return merged([fit_mixture(courses, settings) for settings in CANDIDATES[candidate]])


def peripheral_error(samples: pd.DataFrame, times: Array) -> float:
    weights = study_weights(samples.study) * (samples.tissue != "scn") + 1e-9
    return float(np.average(distance(times, samples.time_h.to_numpy()), weights=weights))


def _calibrate(samples: pd.DataFrame, found: Prediction) -> Calibration:
    """The least widening at which 90% of the times that are called reliable are covered."""
    weights, errors = study_weights(samples.study), distance(found.time, samples.time_h.to_numpy())
    quartile = np.quantile(found.misfit, 0.75, weights=weights, method="inverted_cdf")
    misfit = MISFIT_OVER_QUARTILE * float(quartile)
    for widening in np.arange(1, 6, 0.02):
        sure, margin = Calibration(widening, misfit).assess(found)
        if weights @ (sure & (errors <= margin)) >= COVERAGE * (weights @ sure):
            break
    return Calibration(float(widening), misfit)


def predictions(model: ClockModel, samples: pd.DataFrame, split: str) -> pd.DataFrame:
    """Each sample alone, alone with its tissue named, and with the rest of its course."""
    parts = []
    for _, own in samples.groupby("course"):
        options: tuple[dict[str, Any], ...] = ({}, {"tissue": own.tissue.iloc[0]}, {"cohort": True})
        for method, chosen in zip(MODES, options, strict=True):
            time, sure, margin = model.tell(profiles_of(own), **chosen)
            parts.append(prediction_rows(own, split, method, time).assign(ok=sure, margin_h=margin))
    return pd.concat(parts, ignore_index=True)


def nested_predictions(trials: Trials, perturbed: pd.DataFrame) -> pd.DataFrame:
    """Each study's controls and perturbed samples, by the model that was made without it."""
    parts = []
    for study in sorted({*trials.samples.study, *perturbed.study}):
        chosen, model = trials.model(*{study} & set(trials.samples.study))
        for split, samples in ((STUDY_LEFT_OUT, trials.samples), (PERTURBED, perturbed)):
            if (own := samples.study == study).any():
                parts.append(predictions(model, samples[own], split).assign(chosen=chosen))
    return pd.concat(parts, ignore_index=True)


def candidate_table(trials: Trials) -> pd.DataFrame:
    """Without nesting, so the best of these figures flatters."""
    rows, peripheral = [], trials.samples[trials.samples.tissue != "scn"]
    for name in CANDIDATES:
        errors: pd.Series = distance(trials.held_out(name, peripheral).time, peripheral.time_h)
        by_study = errors.groupby(peripheral.study).mean()
        rows.append({"candidate": name, "error_h": by_study.mean(), "error_h_se": by_study.sem()})
    return pd.DataFrame(rows)
