"""Choosing among the candidate clocks, inside their training studies."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.files import PathLike
from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.training.clock.calibration import calibrated
from circakit.research.training.clock.course_fits import FEWEST_TIMES, CourseFits
from circakit.research.training.clock.fitting import Settings, fit_cohort_mixture, fit_mixture
from circakit.research.training.clock.knockouts import stopped_clocks
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance
from circakit.timing.cohort import cohort_log_likelihoods
from circakit.timing.group_fits import ClockAxes, fit_wave
from circakit.timing.mixture import Mixture, merged
from circakit.timing.model import ClockModel, Prediction, UsualClock, predict

PLAIN = Settings(tissues=False, platforms=False, shrinkage=0.5)
TISSUES, PLATFORMS = Settings(platforms=False), PLAIN._replace(platforms=True)
MERGED = "40 genes, all four merged"
CANDIDATES = {
    "40 genes": [PLAIN],
    "40 genes, tissues": [TISSUES],
    "40 genes, platforms": [PLATFORMS],
    "40 genes, tissues, platforms": [Settings()],
    MERGED: [PLAIN, TISSUES, PLATFORMS, Settings()],
}
# Shown beside the candidates, but too far behind to be worth trying in every fold.
PAPER_PANEL = {
    "16 genes": [PLAIN._replace(genes=PAPER_GENES)],
    "16 genes, tissues, platforms": [Settings(PAPER_GENES)],
}
COHORT = "cohort"
# Training has few tissues, and a new one's clock may be much weaker or stronger.
LEAST_LOG_STRENGTH_SD = UsualClock().log_strength_sd
MOST_INNER_SAMPLES, MOST_INNER_COURSES = 60, 5


class Trials:
    """Each candidate's predictions for a study, when it and at most one other are left out."""

    def __init__(self, samples: pd.DataFrame, stops: Mapping[str, Array] | None = None) -> None:
        """`stops` has the state in which each study's knock-outs rest."""
        self.samples, self.courses, self.stops = samples, CourseFits.fit(samples), stops or {}
        self._profiles = profiles_of(samples)
        self._fit, self._part = cache(self._fitted), cache(self._fitted_part)
        self._models = cache(self._model)

    def model(self, *left_out: str) -> tuple[str, ClockModel]:
        """Nothing about the left-out studies enters the choice, the fit or the calibration."""
        return self._models(frozenset(left_out) & {*self.samples.study, *self.stops})

    def save(self, path: PathLike, rule: str, *left_out: str) -> None:
        chosen, model = self.model(*left_out)
        studies = sorted(set(self.samples.study) - set(left_out))
        model.save(path, {"rule": rule, "seed": None, "data": studies, "chosen": chosen})

    def held_out(self, candidate: str, samples: pd.DataFrame, *left_out: str) -> Prediction:
        """`samples` are rows of `self.samples`."""
        columns = np.empty((len(Prediction._fields), len(samples)))
        groups = ["study", "course"] if candidate == COHORT else ["study", "study"]
        profiles = self._profiles[samples.index]
        for (study, _), rows in samples.groupby(groups).indices.items():
            mixture = self._fit(candidate, frozenset([study, *left_out]))
            columns[:, rows] = predict(
                cohort_log_likelihoods(mixture, profiles[rows])
                if candidate == COHORT
                else mixture.log_likelihoods(profiles[rows])
            )
        return Prediction(*columns)

    def _model(self, left_out: frozenset[str]) -> tuple[str, ClockModel]:
        training = self.samples[~self.samples.study.isin(left_out)]
        thinned, courses = _thinned(training), _cohorts(training)
        times = {name: self.held_out(name, thinned, *left_out).time for name in CANDIDATES}
        best = _chosen(
            pd.DataFrame({name: _study_errors(thinned, own) for name, own in times.items()})
        )
        model = ClockModel(
            self._fit(best, left_out),
            self._fit(COHORT, left_out),
            calibrated(thinned, self.held_out(best, thinned, *left_out)),
            calibrated(courses, self.held_out(COHORT, courses, *left_out)),
            self._part(Settings(), left_out),
            stopped_clocks([state for study, state in self.stops.items() if study not in left_out]),
        )
        return best, replace(model, usual=self._usual(model, courses, left_out))

    def _usual(
        self, model: ClockModel, samples: pd.DataFrame, left_out: frozenset[str]
    ) -> UsualClock:
        """From each peripheral course, as a model without its study measures it."""
        rows = []
        for _, own in samples[samples.tissue != "scn"].groupby("course"):
            study, profiles = own.study.iloc[0], self._profiles[own.index]
            blind = replace(model, detailed=self._part(Settings(), left_out | {study}))
            if (axes := ClockAxes.of(blind, [profiles], None)) is not None:
                wave = fit_wave(axes, profiles, own.time_h.to_numpy())
                rows.append((study, wave.shift_h**2, np.log(wave.strength) ** 2))
        if not rows:
            return UsualClock()
        shift_sd, strength_sd = np.sqrt(pd.DataFrame(rows).groupby(0).mean().mean())
        return UsualClock(shift_sd, max(strength_sd, LEAST_LOG_STRENGTH_SD))

    def _fitted(self, candidate: str, left_out: frozenset[str]) -> Mixture:
        if candidate == COHORT:
            return fit_cohort_mixture(self.courses.without(*left_out), Settings())
        return merged(
            [self._part(settings, left_out) for settings in (PAPER_PANEL | CANDIDATES)[candidate]]
        )

    def _fitted_part(self, settings: Settings, left_out: frozenset[str]) -> Mixture:
        return fit_mixture(self.courses.without(*left_out), settings)


def _thinned(samples: pd.DataFrame) -> pd.DataFrame:
    """Studies count equally, so the many samples of an atlas would add only cost."""
    order = samples.sample(frac=1, random_state=0)
    return order.groupby("study").head(MOST_INNER_SAMPLES).sort_index()


def _cohorts(samples: pd.DataFrame) -> pd.DataFrame:
    """Whole courses from around the clock, and at most a few of each study."""
    whole = samples[samples.groupby("course").time_h.transform("nunique") >= FEWEST_TIMES]
    names = whole.drop_duplicates("course").sample(frac=1, random_state=0)
    return whole[whole.course.isin(names.groupby("study").head(MOST_INNER_COURSES).course)]


def _study_errors(samples: pd.DataFrame, times: Array) -> pd.Series:
    """Of the peripheral studies."""
    errors: pd.Series = circular_distance(times, samples.time_h)
    return errors[samples.tissue != "scn"].groupby(samples.study).mean()


def _chosen(errors: pd.DataFrame) -> str:
    """The merger, unless another is better by a standard error. Close calls are only noise."""
    gaps = errors.sub(errors[MERGED], axis=0)
    clearly = gaps.mean()[gaps.mean() + gaps.sem() < 0]
    return str(clearly.idxmin()) if len(clearly) else MERGED


def candidate_table(trials: Trials) -> pd.DataFrame:
    """Without nesting, so the best of these figures flatters."""
    rows, peripheral = [], trials.samples[trials.samples.tissue != "scn"]
    for name in PAPER_PANEL | CANDIDATES:
        by_study = _study_errors(peripheral, trials.held_out(name, peripheral).time)
        rows.append({"candidate": name, "error_h": by_study.mean(), "error_h_se": by_study.sem()})
    return pd.DataFrame(rows)
