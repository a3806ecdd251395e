"""How far Tables 1 and 3 to 5 move when a choice that the paper leaves open is made otherwise.

Each variant is scored on the same random draws as our usual choice, so that a small set measures
the change well. The MLPs are the run's own: they are not trained again on a variant's signals.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from circakit.errors import InputError
from circakit.research.benchmarks.rhythms.synthetic import completed, r_squared
from circakit.research.benchmarks.splits import score_splits
from circakit.research.papers.biocycle.detector import BioCycleDetector
from circakit.research.papers.biocycle.model import BioCycle
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.research.signals.formulas import FormulaSettings, formula_signals
from circakit.research.signals.gaussian import KernelRanges, gaussian_signals
from circakit.research.signals.jtk_and_arser import jtk_signals
from circakit.research.signals.sets import SOURCES, Source, design_times
from circakit.research.signals.signals import Signals
from circakit.rhythms.baselines.jtk import jtk
from circakit.rhythms.fits import Detector, Fits
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN, PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.replicates import evenly_spaced, replicate_means
from circakit.stats.seeds import random_stream

PAPER_BASELINES = ("arser", "ls", "jtk", "meta2d")
ESTIMATE_TABLES = ("biocycle_period", "biocycle_lag", "biocycle_amplitude")


def _formulas(**settings: float) -> Source:
    generate = partial(formula_signals, settings=FormulaSettings(**settings))
    return SOURCES["form"]._replace(generate=generate)


def _kernels(**ranges: tuple[float, float]) -> Source:
    generate = partial(gaussian_signals, ranges=KernelRanges(**ranges))
    return SOURCES["gauss"]._replace(generate=generate)


GENERATORS: dict[str, dict[str, Source]] = {
    "form": {
        "trends a fifth as steep": _formulas(steepest_per_h=0.01),
        "trends twice as steep": _formulas(steepest_per_h=0.1),
        "outliers of 5 SD": _formulas(outlier_sds=5),
        "SNR as a ratio of squares": _formulas(snr_exponent=0.5),
        "trends a fifth as steep, and outliers of 5 SD": _formulas(
            steepest_per_h=0.01, outlier_sds=5
        ),
        "trends a fifth as steep, outliers of 5 SD, and SNR as a ratio of squares": _formulas(
            steepest_per_h=0.01, outlier_sds=5, snr_exponent=0.5
        ),
    },
    "gauss": {
        "twice the noise in rhythms": _kernels(periodic_noise_sd=(0.04, 0.4)),
        "rougher rhythms": _kernels(periodic_length=(0.25, 0.75)),
        "four times the variance of trends": _kernels(trend_beta=(0, 2e-4)),
        "smoother nulls": _kernels(aperiodic_length_h=(2, 4)),
    },
    "jtk": {
        "no replicates in the JTK set": SOURCES["jtk"]._replace(replicates=1),
        "no outliers in the JTK set's nulls": SOURCES["jtk"]._replace(
            generate=partial(jtk_signals, clean_nulls=True)
        ),
    },
}


def _answers(fit: Fits) -> Array:
    """Score, period, lag and amplitude, as columns."""
    return np.column_stack([fit.score, completed(fit, CIRCADIAN)])


def _jtk_capped(_: Signals, usual: Array) -> Array:
    return np.column_stack([np.maximum(usual[:, 0], 0), usual[:, 1:]])


def _jtk_on_even_steps(signals: Signals, usual: Array) -> Array:
    distinct, slot = np.unique(signals.times, return_inverse=True)
    step = round(np.diff(distinct).mean())
    periods = PeriodRange(
        np.ceil(CIRCADIAN.shortest / step) * step, CIRCADIAN.longest // step * step
    )
    if periods == CIRCADIAN and evenly_spaced(signals.times):
        return usual
    try:
        return _answers(jtk(signals.values, step * slot.astype(float), periods))
    except InputError:  # In a design of the user's own, no such period may fit.
        return usual


def _lag_at_highest_mean(signals: Signals, usual: Array) -> Array:
    means, distinct = replicate_means(signals.values, signals.times)
    return np.column_stack([usual[:, :2], distinct[means.argmax(axis=1)], usual[:, 3]])


# Other ways to run one baseline, each from the signals and its usual answers.
READINGS: dict[str, tuple[str, Callable[[Signals, Array], Array]]] = {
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
    """Each variant's change to each number of one test set, with its standard error."""
    source, _, design = test_set.partition("_")
    detectors: dict[str, Detector] = {name: BASELINES[name] for name in PAPER_BASELINES}
    # No measure here needs a p-value, and so none needs nulls.
    detectors |= {name: BioCycleDetector(model, np.empty(0)) for name, model in models.items()}

    def run(generator: Source) -> tuple[Signals, dict[str, Array]]:
        times = np.repeat(design_times(design), generator.replicates)
        signals = generator.generate(
            times, count, random_stream(seed, "variants", test_set), CIRCADIAN
        )
        fits = {name: fit(signals.values, times, CIRCADIAN) for name, fit in detectors.items()}
        return signals, {name: _answers(fit) for name, fit in fits.items()}

    signals, answers = run(SOURCES[source])
    varied = {name: run(generator) for name, generator in GENERATORS.get(source, {}).items()}
    for name, (method, reading) in READINGS.items():
        varied[name] = signals, {method: reading(signals, answers[method])}
    usual = dict(_scores(signals, answers, seed))
    rows = [
        (table, test_set, method, name, change.mean(), change.sem())
        for name, outcome in varied.items()
        for table, scores in _scores(*outcome, seed)
        for method, change in (scores - usual[table][scores.columns]).items()
        if change.abs().max() > 1e-6
    ]
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)


def _scores(
    signals: Signals, answers: Mapping[str, Array], seed: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table's measure, on splits that are the same for every variant."""
    known = signals.periodic
    scores = {method: own[:, 0] for method, own in answers.items()}
    yield "biocycle_auc", score_splits(_auc, known, scores, random_stream(seed, "splits"))
    truths = (signals.period, signals.peak, signals.amplitude)
    for place, (table, truth) in enumerate(zip(ESTIMATE_TABLES, truths, strict=True), start=1):
        if not np.isnan(truth[known]).any():
            estimates = {method: own[known, place] for method, own in answers.items()}
            yield (
                table,
                score_splits(r_squared, truth[known], estimates, random_stream(seed, "splits")),
            )


def _auc(truth: Array, scores: Array) -> float:
    """By ranks, since on sets this small scikit-learn's checks take longer than the detectors."""
    return float((rankdata(scores)[truth].mean() - (truth.sum() + 1) / 2) / (~truth).sum())
