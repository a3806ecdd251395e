"""Choosing among the candidate clocks, and calibrating the choice, by leaving studies out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from circakit.clock_genes import PAPER_GENES
from circakit.files import PathLike
from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.training.clock.calibration import calibrate
from circakit.research.training.clock.course_fits import FEWEST_TIMES_FOR_RHYTHM, CourseFits
from circakit.research.training.clock.fitting import (
    MixtureSettings,
    fit_cohort_mixture,
    fit_mixture,
)
from circakit.research.training.clock.knockouts import fit_stopped_clocks
from circakit.stats.arrays import Array
from circakit.stats.circular import circular_distance
from circakit.timing.shipped.cohort import Adaptation, cohort_log_likelihoods
from circakit.timing.shipped.mixture import Mixture, merge_mixtures
from circakit.timing.shipped.model import ClockModel, UsualClock
from circakit.timing.shipped.prediction import PosteriorSummary, summarise_posterior
from circakit.timing.shipped.stopped import ClocklessTissue
from circakit.timing.verdicts.axes import ClockAxes
from circakit.timing.verdicts.course import fit_time_course

WITH_NEITHER = MixtureSettings(tissues=False, platforms=False, shrinkage=0.5)
WITH_TISSUES = MixtureSettings(platforms=False)
WITH_PLATFORMS = WITH_NEITHER._replace(platforms=True)
WITH_BOTH = MixtureSettings()
MERGED_CANDIDATE = "40 genes, all four merged"
# Each candidate is the merger of the mixtures that these settings give.
CLOCK_CANDIDATES = {
    "40 genes": [WITH_NEITHER],
    "40 genes, tissues": [WITH_TISSUES],
    "40 genes, platforms": [WITH_PLATFORMS],
    "40 genes, tissues, platforms": [WITH_BOTH],
    MERGED_CANDIDATE: [WITH_NEITHER, WITH_TISSUES, WITH_PLATFORMS, WITH_BOTH],
}
# These are shown beside the others, but are too far behind to be worth trying in every fold.
PAPER_PANEL_CANDIDATES = {
    "16 genes": [WITH_NEITHER._replace(genes=PAPER_GENES)],
    "16 genes, tissues, platforms": [WITH_BOTH._replace(genes=PAPER_GENES)],
}
# The mixture for cohorts, which has no rivals, goes by this name.
COHORT_CANDIDATE = "cohort"
# The times have settled after this many rounds. A free gain for each sample only blurs them.
COHORT_ADAPTATION = Adaptation(rounds=12, rhythm_ridge=(1, 1, 6, 6), sample_gains=(1,))
# Training has few tissues, and a new one's clock may be much weaker or stronger.
LEAST_LOG_STRENGTH_SD = UsualClock().log_strength_sd
# Studies count equally in the inner folds, so more of an atlas than this would add only cost.
MOST_INNER_SAMPLES = 60
MOST_INNER_COURSES = 5


class ClockTrainer:
    """Trains the clock without any given studies, by nested cross-validation over the rest.

    Many folds need the same mixture, so each is fitted once. `stops` has the state in which each
    study's knock-outs rest.
    """

    def __init__(self, samples: pd.DataFrame, stops: Mapping[str, Array] | None = None) -> None:
        self.samples = samples
        self.courses = CourseFits.fit(samples)
        self.stops = stops or {}
        self._profiles = profiles_of(samples)
        self._model = cache(self._train_model)
        self._candidate = cache(self._fit_candidate)
        self._mixture = cache(self._fit_mixture)

    def model(self, *left_out: str) -> tuple[str, ClockModel]:
        """Return the name of the chosen candidate, and the finished clock.

        Nothing about the `left_out` studies enters the choice, the fit or the calibration.
        """
        return self._model(frozenset(left_out) & {*self.samples.study, *self.stops})

    def save(self, path: PathLike, rule: str, *left_out: str) -> None:
        """Write that clock, with a record of the workflow's rule and the studies that made it."""
        chosen, model = self.model(*left_out)
        studies = sorted(set(self.samples.study) - set(left_out))
        model.save(path, {"rule": rule, "seed": None, "data": studies, "chosen": chosen})

    def predict_held_out(
        self, candidate: str, samples: pd.DataFrame, *left_out: str
    ) -> PosteriorSummary:
        """Predict some rows of `self.samples`, each by a fit without its study or `left_out`."""
        as_cohorts = candidate == COHORT_CANDIDATE
        profiles = self._profiles[samples.index]
        columns = np.empty((len(PosteriorSummary._fields), len(samples)))
        for rows in samples.groupby("course" if as_cohorts else "study").indices.values():
            study = samples.study.iloc[rows[0]]
            mixture = self._candidate(candidate, frozenset([study, *left_out]))
            if as_cohorts:
                likelihoods = cohort_log_likelihoods(mixture, profiles[rows], COHORT_ADAPTATION)
            else:
                likelihoods = mixture.log_likelihoods(profiles[rows])
            columns[:, rows] = summarise_posterior(likelihoods)
        return PosteriorSummary(*columns)

    def _train_model(self, left_out: frozenset[str]) -> tuple[str, ClockModel]:
        training = self.samples[~self.samples.study.isin(left_out)]
        singles = _thin_samples(training)
        cohorts = _thin_courses(training)

        predicted = {
            name: self.predict_held_out(name, singles, *left_out) for name in CLOCK_CANDIDATES
        }
        errors = {name: _errors_by_study(singles, predicted[name].time) for name in predicted}
        chosen = _choose_candidate(pd.DataFrame(errors))

        stops = [state for study, state in self.stops.items() if study not in left_out]
        stopped = fit_stopped_clocks(stops)
        predicted_cohorts = self.predict_held_out(COHORT_CANDIDATE, cohorts, *left_out)
        model = ClockModel(
            alone=self._candidate(chosen, left_out),
            cohort=self._candidate(COHORT_CANDIDATE, left_out),
            alone_limits=calibrate(singles, predicted[chosen]),
            cohort_limits=calibrate(cohorts, predicted_cohorts),
            detailed=self._mixture(WITH_BOTH, left_out),
            stopped=stopped,
            clockless=ClocklessTissue(stopped.spread, least_log_odds=0) if stopped else None,
            adaptation=COHORT_ADAPTATION,
        )
        return chosen, replace(model, usual=self._measure_usual_clock(model, cohorts, left_out))

    def _measure_usual_clock(
        self, model: ClockModel, samples: pd.DataFrame, left_out: frozenset[str]
    ) -> UsualClock:
        """Measure how far peripheral courses lie from a model that never saw their study."""
        rows = []
        for _, course in samples[samples.tissue != "scn"].groupby("course"):
            study = course.study.iloc[0]
            profiles = self._profiles[course.index]
            blind = replace(model, detailed=self._mixture(WITH_BOTH, left_out | {study}))
            if (axes := ClockAxes.for_groups(blind, [profiles], None)) is not None:
                fit = fit_time_course(axes, profiles, course.time_h.to_numpy())
                rows.append((study, fit.shift_h**2, np.log(fit.strength) ** 2))
        if not rows:
            return UsualClock()
        squares = pd.DataFrame(rows, columns=["study", "shift", "log_strength"])
        shift_sd, log_strength_sd = np.sqrt(squares.groupby("study").mean().mean())
        return UsualClock(shift_sd, max(log_strength_sd, LEAST_LOG_STRENGTH_SD))

    def _fit_candidate(self, candidate: str, left_out: frozenset[str]) -> Mixture:
        if candidate == COHORT_CANDIDATE:
            return fit_cohort_mixture(self.courses.without(*left_out), WITH_BOTH)
        parts = (PAPER_PANEL_CANDIDATES | CLOCK_CANDIDATES)[candidate]
        return merge_mixtures([self._mixture(settings, left_out) for settings in parts])

    def _fit_mixture(self, settings: MixtureSettings, left_out: frozenset[str]) -> Mixture:
        return fit_mixture(self.courses.without(*left_out), settings)


def candidate_table(trainer: ClockTrainer) -> pd.DataFrame:
    """Tabulate each candidate's error on left-out studies. The best, being chosen, flatters."""
    peripheral = trainer.samples[trainer.samples.tissue != "scn"]
    rows = []
    for name in PAPER_PANEL_CANDIDATES | CLOCK_CANDIDATES:
        errors = _errors_by_study(peripheral, trainer.predict_held_out(name, peripheral).time)
        rows.append({"candidate": name, "error_h": errors.mean(), "error_h_se": errors.sem()})
    return pd.DataFrame(rows)


def _thin_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """Keep at most MOST_INNER_SAMPLES of each study, drawn at random."""
    shuffled = samples.sample(frac=1, random_state=0)
    return shuffled.groupby("study").head(MOST_INNER_SAMPLES).sort_index()


def _thin_courses(samples: pd.DataFrame) -> pd.DataFrame:
    """Keep whole courses from around the clock, at most MOST_INNER_COURSES of each study."""
    n_times = samples.groupby("course").time_h.transform("nunique")
    timed = samples[n_times >= FEWEST_TIMES_FOR_RHYTHM]
    shuffled = timed.drop_duplicates("course").sample(frac=1, random_state=0)
    return timed[timed.course.isin(shuffled.groupby("study").head(MOST_INNER_COURSES).course)]


def _errors_by_study(samples: pd.DataFrame, times: Array) -> pd.Series:
    """Return each study's mean error in hours, leaving out the SCN."""
    errors: pd.Series = circular_distance(times, samples.time_h)
    return errors[samples.tissue != "scn"].groupby(samples.study).mean()


def _choose_candidate(errors: pd.DataFrame) -> str:
    """Keep the merged candidate, unless another beats it by a paired standard error.

    `errors` is studies by candidates. Closer calls than that are only noise.
    """
    excess = errors.sub(errors[MERGED_CANDIDATE], axis=0)
    clearly_better = excess.mean()[excess.mean() + excess.sem() < 0]
    return str(clearly_better.idxmin()) if len(clearly_better) else MERGED_CANDIDATE
