"""Choose a study's scale, or ask the user if the values leave it open and it matters."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circakit.errors import InputError, format_names, option
from circakit.preprocess.mean_variance import log_odds_of_unlogged
from circakit.preprocess.scales import ValueKind, possible_kinds
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.regression import regress
from circakit.study import Study

# Log odds that settle the scale: 20 to 1.
DECISIVE_LOG_ODDS = 3
# A row's result depends on the scale if its p-value is clear on one, and unclear on the other.
CLEAR_P, UNCLEAR_P = 0.005, 0.1
# The scale matters if more than this share of the clear results depend on it.
MOST_SCALE_DEPENDENT_SHARE = 0.05


class ScaleChoice(NamedTuple):
    """The scale on which to read a study's values, and how it was settled.

    It is neither `stated` nor `guessed` for a baseline, which leaves the values as they are.
    """

    scale: str  # One of SCALES, but never "auto".
    unlogged: bool  # Whether the values are amounts, as opposed to logs or cycle thresholds.
    stated: bool  # By the user, or by the study's file.
    guessed: bool  # From the values.


def choose_scale(study: Study, period: float, scale: str, *, guess: bool) -> ScaleChoice:
    """Accept a stated `scale`, or resolve "auto": to "log2" if unlogged, and else to "as-is".

    "log2" means "take log2": `scale_study` may yet find that the values are counts.
    Without `guess`, "auto" is always "as-is".
    """
    if scale != "auto":
        return ScaleChoice(scale, unlogged=scale not in ("as-is", "ct"), stated=True, guessed=False)
    unlogged = is_unlogged(study, period, ask=guess)
    scale = "log2" if guess and unlogged else "as-is"
    return ScaleChoice(scale, unlogged=unlogged, stated=False, guessed=guess)


def is_unlogged(study: Study, period: float, *, ask: bool) -> bool:
    """Judge whether a study's values are unlogged, from their range and then from their noise.

    With `ask`, raises an InputError if that stays open and would change the results.
    """
    kinds = possible_kinds(study.values)
    if len(kinds) == 1:
        return ValueKind.UNLOGGED in kinds
    condition_numbers = pd.factorize(study.conditions)[0]
    log_odds = log_odds_of_unlogged(study.values, study.times, condition_numbers)
    if ask and ValueKind.CYCLES in kinds and log_odds < DECISIVE_LOG_ODDS:
        raise InputError(
            "the values could be qPCR cycle thresholds, where lower means more "
            f"({option('scale', 'ct')}), or levels ({option('scale', 'as-is')}). The two would "
            "put every peak half a cycle apart. Say which."
        )
    if ask and abs(log_odds) < DECISIVE_LOG_ODDS:
        features = _scale_dependent_features(study, period)
        if features.size:
            raise InputError(
                f"the values could be logs ({option('scale', 'as-is')}) or unlogged, as ratios "
                f"are ({option('scale', 'log2')}), and the results for {format_names(features)} "
                "would differ. Say which."
            )
    return log_odds > 0


def _scale_dependent_features(study: Study, period: float) -> Array:
    """Name the features whose rhythm, or change of rhythm, shows on only one of the two scales.

    None is named if they are only a small share of the features in which it shows.
    """
    testable = (study.values > 0).sum(axis=1) > 3 * len(study.condition_order)
    values = np.where(study.values > 0, study.values, np.nan)[testable]
    p_as_is = _cosinor_p_values(values, study, period)
    p_logged = _cosinor_p_values(np.log(values), study, period)
    clear = np.fmin(p_as_is, p_logged) < CLEAR_P
    scale_dependent = clear & (np.fmax(p_as_is, p_logged) > UNCLEAR_P)
    affected_tests = scale_dependent.sum(axis=1) > MOST_SCALE_DEPENDENT_SHARE * clear.sum(axis=1)
    return study.ids[testable][scale_dependent[affected_tests].any(axis=0)]


def _cosinor_p_values(values: Array, study: Study, period: float) -> Array:
    """F-test each row for a rhythm and, given several conditions, for a change of rhythm.

    `values` is (rows, samples), and the result is (tests, rows).
    """
    conditions = study.indicators
    wave = cosine_design(study.times, period)
    wave_by_condition = (conditions[:, None] * wave).reshape(-1, len(study.times))
    full_design = np.vstack([conditions, wave_by_condition])
    full = regress(values, full_design, intercept=False)
    rss = np.maximum(full.rss, 1e-20 * full.tss)

    null_designs = [conditions]
    if len(conditions) > 1:
        null_designs.append(np.vstack([conditions, wave]))
    p_values = []
    for null_design in null_designs:
        df_tested = len(full_design) - len(null_design)
        explained = np.maximum(regress(values, null_design, intercept=False).rss - rss, 0)
        f_statistic = explained / df_tested / rss * full.df_residual
        p_values.append(fdtrc(df_tested, full.df_residual, f_statistic))
    return np.array(p_values)
