"""BIO_CYCLE on a user's table: its networks are trained once for each design, and then cached."""

import logging
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import numpy as np

from circakit import __version__
from circakit.errors import InputError, option, require_extra
from circakit.remote.sources import cache_folder
from circakit.rhythms.biocycle.detector import BioCycleDetector
from circakit.rhythms.biocycle.examples import make_biocycle_examples
from circakit.rhythms.biocycle.formulas import formula_signals
from circakit.rhythms.biocycle.model import BioCycle
from circakit.rhythms.biocycle.signals import Signals
from circakit.rhythms.fits import Fits
from circakit.rhythms.model.periods import PeriodRange
from circakit.stats.arrays import Array
from circakit.stats.seeds import random_stream

log = logging.getLogger(__name__)

# The paper's number. A design with many samples gets fewer, so that training stays within a minute.
TRAINING_EXAMPLES = 1_000_000
MOST_SIMULATED_VALUES = 40_000_000
# This leaves 80,000 examples, more than one for each of a network's weights.
MOST_SAMPLES = 500
# Fixed, so that a table's results do not depend on what the cache holds.
SEED = 0


def biocycle(values: Array, times: Array, periods: PeriodRange) -> Fits:
    """Test and describe each row of `values` (rows, samples) by the paper's DNN_F."""
    if len(times) > MOST_SAMPLES:
        raise InputError(
            f"{len(times):,} samples in one condition are more than BIO_CYCLE's limit of "
            f"{MOST_SAMPLES}. Average them in bins, or leave out {option('method', 'biocycle')}."
        )
    # Rounded, so that a study which starts at another hour is still the same design.
    hours = np.round(times - times[0], 9).astype(float)
    path = _cache_path(hours, periods)
    try:
        model = BioCycle.load(path)
    except InputError:  # There is no such file yet, or it is damaged.
        model = _train(hours, periods)
        _store(model, path)
    detector = BioCycleDetector.with_nulls(model, _sampler(hours, periods, "null"))
    return detector(values, times, periods)


def _cache_path(hours: Array, periods: PeriodRange) -> Path:
    """Name a model's file by all that decides its weights. `hours` repeats for each replicate."""
    design = np.append(hours, periods).tobytes()
    return (
        cache_folder()
        / "biocycle"
        / f"{sha256(__version__.encode() + design).hexdigest()[:16]}.npz"
    )


def _sampler(hours: Array, periods: PeriodRange, use: str) -> Callable[[int], Signals]:
    rng = random_stream(SEED, "biocycle", use)
    return lambda count: formula_signals(hours, count, rng, periods)


def _train(hours: Array, periods: PeriodRange) -> BioCycle:
    require_extra("tensorflow", "train", "training BIO_CYCLE's networks")
    log.info("Training BIO_CYCLE for these times. It takes up to a minute, and is done only once.")
    # Imported here, since TensorFlow takes seconds to load, and cached networks run without it.
    from circakit.rhythms.biocycle.training import biocycle_schedule, train_biocycle

    count = min(TRAINING_EXAMPLES, MOST_SIMULATED_VALUES // len(hours))
    examples = make_biocycle_examples(_sampler(hours, periods, "training"), count)
    rng = random_stream(SEED, "biocycle", "descent")
    return train_biocycle(examples, periods, biocycle_schedule(), rng)


def _store(model: BioCycle, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        model.save(path, {"circakit": __version__, "seed": SEED, "data": "form"})
    except OSError as error:
        log.warning("The networks could not be cached in %s: %s.", path.parent, error.strerror)
