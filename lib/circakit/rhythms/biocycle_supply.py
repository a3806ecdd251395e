"""BIO_CYCLE networks for a user's design: shipped, cached, or trained now."""

import logging
from hashlib import sha256

import numpy as np

from circakit import __version__
from circakit.arrays import Array
from circakit.circular import DAY_H
from circakit.download import cache_folder
from circakit.errors import InputError, require_extra
from circakit.mlp import SHIPPED
from circakit.rhythms.biocycle import BioCycle
from circakit.rhythms.examples import make_examples
from circakit.rhythms.fits import Periods
from circakit.rhythms.synthetic.formulas import formula_signals
from circakit.seeds import stream

log = logging.getLogger(__name__)

MOST_TIMES = 200
EXAMPLES = 1_000_000
STEPS = 50_000


def networks_for(times: Array, periods: Periods) -> BioCycle:
    for path in sorted(SHIPPED.glob("biocycle_*.npz")):
        if (model := BioCycle.load(path)).serves(times, periods):
            return model
    # The generator's trends are set for circadian hours, so other ranges are stretched to those.
    stretch = DAY_H / periods.middle
    distinct = (np.unique(times) - times.min()) * stretch
    stretched = Periods(periods.shortest * stretch, periods.longest * stretch)
    key = sha256(np.append(distinct, stretched).round(6).tobytes()).hexdigest()[:16]
    path = cache_folder() / "trained" / f"biocycle_{__version__}_{key}.npz"
    if not path.is_file():
        model = _train(distinct, stretched)
        path.parent.mkdir(parents=True, exist_ok=True)
        model.save(path, {"rule": "circakit detect", "seed": 0, "data": "BioCycle_Form"})
    return BioCycle.load(path)


def _train(times: Array, periods: Periods) -> BioCycle:
    if len(times) > MOST_TIMES:
        raise InputError(f"BIO_CYCLE takes at most {MOST_TIMES} times. Use the method 'ls'.")
    require_extra("tensorflow", "train", "No shipped network fits these times, and training one")
    log.warning("Training BIO_CYCLE for these times. It takes about a minute, once.")
    from circakit.rhythms.biocycle_training import schedule, train_biocycle

    rng, replicated = stream(0, "training"), np.repeat(times, 3)
    examples = make_examples(lambda n: formula_signals(replicated, n, rng, periods), EXAMPLES)
    return train_biocycle(examples, schedule(STEPS), rng, periods)
