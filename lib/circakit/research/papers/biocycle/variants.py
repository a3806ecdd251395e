"""How far Tables 1 and 3 to 5 move when a choice that the paper leaves open is made otherwise.

Each variant is scored on the same random draws as our default choice, so that a small set measures
the change well. The MLPs are the run's own: they are not trained again on a variant's signals.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from circakit.errors import InputError
from circakit.research.benchmarks.rhythms.synthetic import estimates_with_defaults, r_squared
from circakit.research.benchmarks.splits import score_splits
from circakit.research.papers.biocycle.detector import BioCycleDetector
from circakit.research.papers.biocycle.model import BioCycle
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.research.signals.formulas import FormulaSettings, formula_signals
from circakit.research.signals.gaussian import KernelRanges, gaussian_signals
from circakit.research.signals.jtk_and_arser import jtk_signals
from circakit.research.signals.sets import SIGNAL_SOURCES, SignalSource, design_times
from circakit.research.signals.signals import Signals
from circakit.rhythms.baselines.jtk import jtk
from circakit.rhythms.fits import Detector, Fits
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.replicates import evenly_spaced, replicate_means
from circakit.stats.seeds import random_stream

PAPER_BASELINES = ("arser", "ls", "jtk", "meta2d")


class MethodAnswers(NamedTuple):
    """What one method says of each series. Each is of shape (rows,)."""

    score: Array
    period: Array
    lag: Array
    amplitude: Array


def _formula_source(**settings: float) -> SignalSource:
    generate = partial(formula_signals, settings=FormulaSettings(**settings))
    return SIGNAL_SOURCES["form"]._replace(generate=generate)


def _gaussian_source(**ranges: tuple[float, float]) -> SignalSource:
    generate = partial(gaussian_signals, ranges=KernelRanges(**ranges))
    return SIGNAL_SOURCES["gauss"]._replace(generate=generate)


# Other ways to simulate each data set.
SOURCE_VARIANTS: dict[str, dict[str, SignalSource]] = {
    "form": {
        "trends a fifth as steep": _formula_source(steepest_per_h=0.01),
        "trends twice as steep": _formula_source(steepest_per_h=0.1),
        "outliers of 5 SD": _formula_source(outlier_sds=5),
        "SNR as a ratio of squares": _formula_source(snr_exponent=0.5),
        "trends a fifth as steep, and outliers of 5 SD": _formula_source(
            steepest_per_h=0.01, outlier_sds=5
        ),
        "trends a fifth as steep, outliers of 5 SD, and SNR as a ratio of squares": _formula_source(
            steepest_per_h=0.01, outlier_sds=5, snr_exponent=0.5
        ),
    },
    "gauss": {
        "twice the noise in rhythms": _gaussian_source(periodic_noise_sd=(0.04, 0.4)),
        "rougher rhythms": _gaussian_source(periodic_length=(0.25, 0.75)),
        "four times the variance of trends": _gaussian_source(trend_beta=(0, 2e-4)),
        "smoother nulls": _gaussian_source(aperiodic_length_h=(2, 4)),
    },
    "jtk": {
        "no replicates in the JTK set": SIGNAL_SOURCES["jtk"]._replace(replicates=1),
        "no outliers in the JTK set's nulls": SIGNAL_SOURCES["jtk"]._replace(
            generate=partial(jtk_signals, clean_nulls=True)
        ),
    },
}


def _answers_of(fits: Fits) -> MethodAnswers:
    period, lag, amplitude = estimates_with_defaults(fits, CIRCADIAN).T
    return MethodAnswers(fits.score, period, lag, amplitude)


def _jtk_capped(_: Signals, default: MethodAnswers) -> MethodAnswers:
    """Cap JTK_CYCLE's p-value at 1, which is to put a floor of 0 under its score."""
    return default._replace(score=np.maximum(default.score, 0))


def _jtk_on_even_steps(signals: Signals, default: MethodAnswers) -> MethodAnswers:
    """Run JTK_CYCLE as if the times were evenly spaced, and only on periods inside the range."""
    distinct, time_index = np.unique(signals.times, return_inverse=True)
    step = round(np.diff(distinct).mean())
    periods = PeriodRange(
        np.ceil(CIRCADIAN.shortest / step) * step, CIRCADIAN.longest // step * step
    )
    if periods == CIRCADIAN and evenly_spaced(signals.times):
        return default
    try:
        return _answers_of(jtk(signals.values, step * time_index.astype(float), periods))
    except InputError:  # In a design that a user has added, no such period may fit.
        return default


def _lag_at_highest_mean(signals: Signals, default: MethodAnswers) -> MethodAnswers:
    means, distinct = replicate_means(signals.values, signals.times)
    return default._replace(lag=distinct[means.argmax(axis=1)])


# Other ways to run a baseline: its name, and a function of the series and its default answers.
BASELINE_VARIANTS: dict[str, tuple[str, Callable[[Signals, MethodAnswers], MethodAnswers]]] = {
    "JTK_CYCLE's p capped at 1, as in MetaCycle": ("jtk", _jtk_capped),
    "JTK_CYCLE on even steps, trying no period outside 20 to 28 h": ("jtk", _jtk_on_even_steps),
    "Lomb-Scargle's lag as the time of the highest mean, in any cycle": (
        "ls",
        _lag_at_highest_mean,
    ),
}


def variant_changes(
    test_set: str, models: Mapping[str, BioCycle], count: int, seed: int
) -> pd.DataFrame:
    """Measure each variant's change to each number of one test set, with its standard error.

    `test_set` is a name such as "form_48_4", and the columns are `CHANGE_COLUMNS`.
    """
    source_name, _, design = test_set.partition("_")
    detectors: dict[str, Detector] = {name: BASELINES[name] for name in PAPER_BASELINES}
    # No measure here needs a p-value, and so none needs nulls.
    detectors |= {name: BioCycleDetector(model, np.empty(0)) for name, model in models.items()}

    def simulate_and_detect(source: SignalSource) -> tuple[Signals, dict[str, MethodAnswers]]:
        times = np.repeat(design_times(design), source.replicates)
        rng = random_stream(seed, "variants", test_set)
        signals = source.generate(times, count, rng, CIRCADIAN)
        answers = {
            method: _answers_of(detect(signals.values, times, CIRCADIAN))
            for method, detect in detectors.items()
        }
        return signals, answers

    signals, answers = simulate_and_detect(SIGNAL_SOURCES[source_name])
    default = _measure(signals, answers, seed)
    variants = {}
    for variant, source in SOURCE_VARIANTS.get(source_name, {}).items():
        variants[variant] = _measure(*simulate_and_detect(source), seed)
    for variant, (method, rerun) in BASELINE_VARIANTS.items():
        variants[variant] = _measure(signals, {method: rerun(signals, answers[method])}, seed)

    rows = []
    for variant, measures in variants.items():
        for table, by_split in measures.items():
            for method, change in (by_split - default[table][by_split.columns]).items():
                if change.abs().max() > 1e-6:
                    rows.append((table, test_set, method, variant, change.mean(), change.sem()))
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)


def _measure(
    signals: Signals, answers: Mapping[str, MethodAnswers], seed: int
) -> dict[str, pd.DataFrame]:
    """Compute each table's measure (splits, methods), on the same splits for every variant."""
    periodic = signals.periodic
    scores = {method: answer.score for method, answer in answers.items()}
    measures = {"biocycle_auc": score_splits(_auc, periodic, scores, random_stream(seed, "splits"))}
    truths = {"period": signals.period, "lag": signals.peak, "amplitude": signals.amplitude}
    for quantity, truth in truths.items():
        if np.isnan(truth[periodic]).any():
            continue  # A Gaussian process has no true lag or amplitude.
        estimates = {
            method: getattr(answer, quantity)[periodic] for method, answer in answers.items()
        }
        measures[f"biocycle_{quantity}"] = score_splits(
            r_squared, truth[periodic], estimates, random_stream(seed, "splits")
        )
    return measures


def _auc(truth: Array, scores: Array) -> float:
    """Compute the AUC from the Mann-Whitney rank sum.

    On sets this small, scikit-learn's checks would take longer than the detectors.
    """
    return float((rankdata(scores)[truth].mean() - (truth.sum() + 1) / 2) / (~truth).sum())
