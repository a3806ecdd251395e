"""Whether a study's values are unlogged. If that stays open and matters, the user is asked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circakit.errors import InputError, format_names, option
from circakit.preprocess.scales import ValueKind, log_odds_of_unlogged, possible_kinds
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.study import Study

# Log odds that settle the scale: 20 to 1.
DECISIVE = 3
# A verdict differs if one reading is this sure and the other not even this nearly.
SURE_P, UNSURE_P, MOST_DIFFERING = 0.005, 0.1, 0.05


def is_unlogged(study: Study, period: float, *, ask: bool) -> bool:
    kinds = possible_kinds(study.values)
    if len(kinds) == 1:
        return ValueKind.UNLOGGED in kinds
    odds = log_odds_of_unlogged(study.values, study.times, pd.factorize(study.conditions)[0])
    if ask and ValueKind.CYCLES in kinds and odds < DECISIVE:
        raise InputError(
            f"the values could be qPCR cycle thresholds, where lower means more "
            f"({option('scale', 'ct')}), or levels ({option('scale', 'as-is')}). The two would "
            "put every peak half a cycle apart. Say which."
        )
    if ask and abs(odds) < DECISIVE and (differing := _differing(study, period)).size:
        raise InputError(
            f"the values could be logs ({option('scale', 'as-is')}) or unlogged, as ratios are "
            f"({option('scale', 'log2')}), and the verdicts on {format_names(differing)} would differ. "
            "Say which."
        )
    return odds > 0


def _differing(study: Study, period: float) -> Array:
    """The features whose rhythm, or change of rhythm, shows on only one of the two scales."""
    rows = (study.values > 0).sum(axis=1) > 3 * len(study.condition_order)
    values = np.where(study.values > 0, study.values, np.nan)[rows]
    plain, logged = (np.array(list(_tests(own, study, period))) for own in (values, np.log(values)))
    sure = np.fmin(plain, logged) < SURE_P
    differ = sure & (np.fmax(plain, logged) > UNSURE_P)
    matters = differ.sum(axis=1) > MOST_DIFFERING * sure.sum(axis=1)
    return study.ids[rows][differ[matters].any(axis=0)]


def _tests(values: Array, study: Study, period: float) -> Iterator[Array]:
    """Cosinor's p-values of a rhythm, and of one that differs between conditions."""
    levels, wave = study.indicators, cosine_design(study.times, period)
    own = (levels[:, None] * wave).reshape(-1, len(study.times))
    full = regress(values, np.vstack([levels, own]), intercept=False)
    for null in [levels, np.vstack([levels, wave])][: min(len(levels), 2)]:
        terms, rss = len(levels) + len(own) - len(null), np.maximum(full.rss, 1e-20 * full.tss)
        gain = np.maximum(regress(values, null, intercept=False).rss - rss, 0)
        yield fdtrc(terms, full.df_residual, gain / terms / rss * full.df_residual)
