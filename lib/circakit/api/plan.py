"""`circakit plan`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from circakit.api.compare import comparison
from circakit.api.detect import detection
from circakit.api.support import arguments
from circakit.api.support.docstrings import as_table, fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, format_names, option, prefix_errors, wrong_type
from circakit.progress import track
from circakit.rhythms.compare.groups import statuses
from circakit.rhythms.compare.waves import CosinorFit, series_of
from circakit.rhythms.conditions import FEWEST_TIMES
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.noise import fit_noise_model
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.options import PrepareOptions
from circakit.rhythms.plan.power import CHANGED_SHARE, Features, Plan, judged, pilot_features, trial
from circakit.rhythms.prepare import prepare
from circakit.rhythms.result import DEFAULT_FDR
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions

log = logging.getLogger(__name__)

USUAL_AMPLITUDE, USUAL_NOISE, USUAL_SHARE, USUAL_FEATURES = 0.5, 0.25, 0.2, 15_000
# Power hardly changes past this many rows. A smaller table is simulated several times.
SIMULATED_ROWS, MOST_TABLES = 4000, 25
MOST_DESIGNS, MOST_SAMPLES = 12, 2000


@fill_docstring
@records_provenance
def planning(
    times: Sequence[float] | Array | str,
    replicates: Sequence[int] | int | str = (1, 2, 3, 4),
    *,
    pilot: Table = None,
    samples: Samples = None,
    amplitude: float | None = None,
    noise: float | None = None,
    rhythmic: float | None = None,
    features: int | None = None,
    compare: bool = False,
    fdr: float = DEFAULT_FDR,
    scale: str = "auto",
    seed: int = 0,
    model: RhythmDetector | None = None,
) -> Plan:
    """As `plan`, with a summary of what was assumed, and for `circakit.plots.power_curve`.

    Parameters
    ----------
    times : list of float
        The hours to sample.
    replicates : int or list of int, default (1, 2, 3, 4)
        The numbers of samples at each time to try.
    pilot : DataFrame, path, AnnData or Study, optional
        A time course whose first condition gives the amplitudes and the noise.
    samples : DataFrame or path, optional
        The pilot's sample sheet.
    amplitude : float, optional
        Half the swing of every rhythm, on the scale analysed. Without a pilot, 0.5 by default.
    noise : float, optional
        The standard deviation of a replicate. Without a pilot, 0.25 by default.
    rhythmic : float, optional
        The share of the features that have that amplitude; 0.2 by default.
    features : int, optional
        The rows of the table. By default the pilot's, or else 15,000.
    compare : bool, default False
        Plan two conditions, in which 30% of the rhythms are lost, doubled or moved by 4 h.
    fdr : float, default 0.05
        The false-discovery rate for calls.
    {scale}
    seed : int, default 0
        For the simulation.
    model : RhythmDetector, optional
        In place of the shipped one.

    Returns
    -------
    Plan
        `.results` is `plan`'s table.

    Examples
    --------
    >>> circakit.planning([0, 6, 12, 18], 4, amplitude=1, features=500)
    <Plan: 4 at each time (16 samples) would find 100% of the rhythms at q < 0.05. ...>
    """
    hours, counts = _design(times, replicates)
    compare, fdr = arguments.flag("compare", compare), arguments.rate("fdr", fdr)
    rng = np.random.default_rng(arguments.whole_number("seed", seed))
    if pilot is None and samples is not None:
        raise InputError(
            f"{option('samples')} is the sheet of a pilot: give {option('pilot')} too."
        )
    seen = None if pilot is None else _pilot(pilot, samples, scale)
    if features is None:
        features = len(seen[0].df) if seen else USUAL_FEATURES
    if not arguments.whole_number("features", features):
        raise InputError(f"{option('features')} must be 1 or more.")
    rows = min(features, SIMULATED_ROWS)
    tables = min(SIMULATED_ROWS // rows, MOST_TABLES)
    drawn, assumed = _features(seen, amplitude, noise, rhythmic, rows * tables, rng)
    if compare:
        assumed.append(f"Of the rhythms, {CHANGED_SHARE:.0%} are lost, doubled or moved by 4 h.")
    for line in assumed:
        log.info("%s", line)
    parts = list(map(Features, *(np.split(column, tables) for column in drawn)))
    seeds, found = rng.integers(2**32, size=tables), []
    for count in track(counts, "Simulating"):
        tried = pd.concat(
            _analysed(part, hours.repeat(count), compare, fdr, own, model)
            for part, own in zip(parts, seeds, strict=True)
        )
        hits = tried.called[tried.sought]
        if hits.empty:
            raise InputError(
                f"there are too few rhythms to plan from. State their {option('amplitude')}, "
                f"or a larger share of them with {option('rhythmic')}."
            )
        found.append(
            {
                "replicates": count,
                "samples": count * len(hours) * (1 + compare),
                "power": hits.mean(),
                "peak_error_h": tried.error.dropna().median(),
                "power_se": hits.sem(),
                "calls": round(tried.called.mean() * features),
            }
        )
    return Plan(pd.DataFrame(found), "changes" if compare else "rhythms", fdr, assumed)


plan = as_table(
    planning,
    "plan",
    """Find the power of a design, by running `detect` or `compare` on simulated studies.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each number of replicates: `replicates`, `samples`, `power` (the share of true
        rhythms or changes that are found), `peak_error_h` (the median error of their peaks or
        shifts), `power_se`, and `calls` (how many features would be called).

    Examples
    --------
    >>> circakit.plan([0, 4, 8, 12, 16, 20], [1, 3], features=1000).power.is_monotonic_increasing
    True
    """,
)


def _numbers(name: str, given: object) -> Array:
    listed = given.split(",") if isinstance(given, str) else given
    try:
        numbers = np.array(list(listed) if isinstance(listed, Iterable) else [listed], dtype=float)
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if numbers.ndim != 1 or not numbers.size or not np.isfinite(numbers).all():
        raise wrong_type(name, given, "a list of numbers, such as 2,4,6")
    return np.sort(numbers)


def _design(times: object, replicates: object) -> tuple[Array, list[int]]:
    hours, counts = _numbers("times", times), np.unique(_numbers("replicates", replicates))
    if counts[0] < 1 or (counts % 1).any():
        raise InputError(f"{option('replicates')} must be whole numbers, 1 or more.")
    if len(counts) > MOST_DESIGNS or counts.sum() * len(hours) > MOST_SAMPLES:
        raise InputError(
            f"the limit is {MOST_DESIGNS} designs, of {MOST_SAMPLES:,} samples a condition in "
            f"all. Try fewer {option('replicates')}."
        )
    distinct = np.unique(hours)
    if (
        len(distinct) < FEWEST_TIMES
        or np.ptp(hours) < DAY_H / 2
        or np.diff(distinct).min() >= DAY_H / 2
    ):
        raise InputError(
            f"{option('times')} must have {FEWEST_TIMES} hours or more, which span half a day and "
            "are less than half a day apart."
        )
    return hours, counts.astype(int).tolist()


def _pilot(table: Table, samples: Samples, scale: str) -> tuple[CosinorFit, int]:
    """The first condition's fit, and its number of samples."""
    study = load_study(table, samples, ReadOptions())
    with prefix_errors(file_names(table)):
        if len(study.condition_order) > 1:
            log.info(
                "The pilot is %s, the first condition.", format_names(study.condition_order[:1])
            )
            study = study.take(study.conditions == study.condition_order[0])
        (own,) = prepare(study, CIRCADIAN, PrepareOptions(scale)).conditions
        if not (ok := statuses([own], [None], DAY_H) == "ok").any():
            raise InputError("no row of the pilot varies, with enough values to fit.")
    (series,) = series_of([(own.values[ok], own.times, own.sample_terms.rows(ok), None)], DAY_H)
    model = fit_noise_model(
        series.model, series.level, own.times, CIRCADIAN, own.sample_terms.subjects
    ).typical
    return replace(series, model=model).fit(), len(own.times)


def _features(
    pilot: tuple[CosinorFit, int] | None,
    amplitude: float | None,
    noise: float | None,
    rhythmic: float | None,
    count: int,
    rng: np.random.Generator,
) -> tuple[Features, list[str]]:
    """What is stated outranks the pilot."""
    drawn = Features(np.full(count, USUAL_AMPLITUDE), np.full(count, USUAL_NOISE))
    drawn = pilot_features(*pilot, count, rng) if pilot else drawn
    unit = "units of the scale analysed"
    if noise is not None:
        drawn = drawn._replace(noise=np.full(count, arguments.positive("noise", noise, unit)))
    if amplitude is not None or rhythmic is not None or not pilot:
        share = USUAL_SHARE if rhythmic is None else arguments.number("rhythmic", rhythmic)
        if not 0 < share <= 1:
            raise InputError(f"{option('rhythmic')} is a share: over 0, and 1 at most.")
        size = (
            USUAL_AMPLITUDE
            if amplitude is None
            else arguments.positive("amplitude", amplitude, unit)
        )
        drawn = drawn._replace(amplitude=size * (rng.permutation(count) < share * count))
    sizes = drawn.amplitude[drawn.amplitude > 0]
    return drawn, [
        f"Assumed: {len(sizes) / count:.0%} of the features are rhythmic, with a median amplitude "
        f"of {np.median(sizes) if sizes.size else 0:.2g}; "
        f"the median noise is {np.median(drawn.noise):.2g}."
    ]


def _analysed(
    features: Features,
    times: Array,
    compare: bool,
    fdr: float,
    seed: int,
    model: RhythmDetector | None,
) -> pd.DataFrame:
    study = trial(features, times, compare=compare, seed=seed)
    analyse = comparison if compare else partial(detection, model=model)
    with _quiet():
        found = analyse(study.table, study.sheet, scale="as-is", fdr=fdr)
    return judged(found.results, study.waves, fdr)


@contextmanager
def _quiet() -> Iterator[None]:
    """What the commands say of a simulated table is of no use to the reader."""
    logger = logging.getLogger("circakit")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
