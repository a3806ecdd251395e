"""A study's values on the scale to analyse, after three decisions: scale, zeros and loading.

Where the data leaves one of them open and the verdicts would differ, the user is asked.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circakit.errors import InputError, check_choice, option, some, wrong_type
from circakit.stats.arrays import Array
from circakit.stats.cosine import cosine_design
from circakit.stats.counts import count_size, zeros_are_gaps
from circakit.stats.loading import DETECTABLE_ERRORS, Loading, loading_of
from circakit.stats.regression import regress
from circakit.stats.scales import SCALES, ZEROS, Kind, log_odds_of_unlogged, possible_kinds
from circakit.study import Study

# Log odds that settle the scale: 20 to 1.
DECISIVE = 3
# A verdict differs if one reading is this sure and the other not even this nearly.
SURE_P, UNSURE_P, MOST_DIFFERING = 0.005, 0.1, 0.05
LOWEST_MEAN_COUNT = 5
# A table this small can have a column of zeros without a failed sample.
FEW_ROWS = 10
# With fewer rows, their own rhythms would pass for loading.
FEWEST_TO_NORMALISE = 20
# The log2 levels of a genome's rows have a standard deviation of 1.5 to 3.7 in real tables. Wells
# and flies are more alike, and rows that were centred are all alike.
WIDE, CENTRED = 1.2, 0.5
# Signed values that spread further than this are no logs, and a shift would not normalise them.
HIGHEST_SPREAD = 6
# What the rows share follows time if a wave, or the sample before, leaves less than this of it.
SMOOTH = 0.4
# The rows it takes to call a rhythm that all share an artefact of loading: if their levels are as
# wide as a genome's; if they are low counts; or else, more than the largest plate has wells.
ROWS_IF_WIDE, ROWS_IF_SHALLOW, ROWS_OTHERWISE = 100, 200, 2000
_WELL_OR_ANIMAL = re.compile(
    r"[A-P](0?[1-9]|1\d|2[0-4])|(?i:(well|dish|cell|roi|fly|channel|ch)[ _.-]?\d+)"
)


class Scaled(NamedTuple):
    """Counts are log2(x / library size + step)."""

    values: Array
    expressed: Array
    account: str
    scale: str
    library_sizes: Array  # Relative; all 1 if the samples were not normalised.
    step: float = 0.0


def on_scale(
    study: Study,
    period: float,
    scale: str = "auto",
    zeros: str = "auto",
    normalise: bool | None = None,
    *,
    guess: bool = True,
) -> Scaled:
    """Without `guess`, `auto` leaves the values as they are, but for zeros that are gaps."""
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    if not isinstance(normalise, bool | np.bool_ | None):
        raise wrong_type("normalise", normalise, "True, False or None")
    scale = study.scale if scale == "auto" else scale
    zeros = study.zeros if zeros == "auto" else zeros
    unlogged = _is_unlogged(study, period, ask=guess) if scale == "auto" else scale != "as-is"
    values, about_zeros = _with_gaps(study.values, scale, zeros, unlogged=unlogged)
    if guessed := scale == "auto" and guess:
        scale = "log2" if unlogged else "as-is"
    scale = "as-is" if scale == "auto" else scale
    _check_values(study, values if zeros == "missing" else study.values, scale)

    step = count_size(values) if guessed and unlogged else float(scale == "counts")
    if normalise is None and guessed:
        loading = loading_of(_amounts(values, scale), step)
        loading = loading if loading and _genome_wide(study, loading, period, scale) else None
    elif normalise or (normalise is None and scale == "counts"):
        if (loading := loading_of(_amounts(values, scale), step)) is None:
            raise InputError("too few rows are measured in most samples to normalise them.")
    else:
        loading = None
    if step and loading and (loading.spread >= WIDE or loading.rows >= ROWS_IF_WIDE):
        scale = "counts"
    sizes, about_loading = _sizes(loading, values.shape[1], scale)
    scaled = _transformed(values, scale, sizes, step)
    return scaled._replace(account=f"{scaled.account}, {about_loading}{about_zeros}")


def as_counts(counts: Array) -> Scaled:
    """As `scale="counts"` does, for a bare array."""
    sizes, _ = _sizes(loading_of(counts, 1), counts.shape[1], "counts")
    return _transformed(counts, "counts", sizes, 1)


def _transformed(values: Array, scale: str, sizes: Array, step: float) -> Scaled:
    """A zero or a negative changes no other value's transform, and normalising leaves it alone."""
    if scale == "counts":
        counts = np.maximum(values, 0) / sizes
        least = LOWEST_MEAN_COUNT * step * (~np.isnan(counts)).sum(axis=1)
        kind = "counts" if step == 1 else f"scaled counts, of which one is worth about {step:.2g}"
        account = f"taken as {kind}, and analysed as log2(x + {step:.2g})"
        expressed = np.nansum(counts, axis=1) >= least * (1 - 1e-6)  # In any unit, 5 is 5.
        return Scaled(np.log2(counts + step), expressed, account, scale, sizes, step)
    if scale == "log2":
        values = values / sizes
        lowest = np.where(values > 0, values, np.inf).min(axis=1, keepdims=True)
        floors = ", with a zero or less at half its row's lowest value" * bool((values <= 0).any())
        values = np.log2(np.maximum(values, np.where(np.isinf(lowest), 1, lowest / 2)))
        account = f"taken as unlogged, and analysed as log2(x){floors}"
    elif scale == "ct":
        values, account = -values - np.log2(sizes), "taken as cycle thresholds, and analysed as -Ct"
    else:
        account = "analysed as they are"
        if (sizes != 1).any():
            values = np.where(_at_floor(values), 0, values - np.log2(sizes))
    return Scaled(values, np.ones(len(values), dtype=bool), account, scale, sizes)


def _check_values(study: Study, values: Array, scale: str) -> None:
    if scale == "counts" and (values < 0).any():
        raise InputError(f"counts cannot be negative. Choose another {option('scale')}.")
    empty = (np.fmax.reduce(values, axis=0) == 0) & (len(values) > FEW_ROWS)
    # Animals at rest have whole hours of zeros.
    if scale in ("log2", "counts") and empty.any() and not _named_as_units(study):
        raise InputError(f"{some(study.names[empty])}: nothing but zeros. Remove these samples.")


def _sizes(loading: Loading | None, samples: int, scale: str) -> tuple[Array, str]:
    if loading is None:
        return np.ones(samples), "not normalised between samples"
    if not (loading.detectable or (scale == "counts" and loading.rows >= ROWS_IF_WIDE)):
        return np.ones(samples), "with no sign of uneven loading"
    sizes = 2**loading.logs
    return sizes, f"normalised for loadings of {sizes.min():.2f} to {sizes.max():.2f}"


def _is_unlogged(study: Study, period: float, *, ask: bool) -> bool:
    kinds = possible_kinds(study.values)
    if len(kinds) == 1:
        return Kind.UNLOGGED in kinds
    odds = log_odds_of_unlogged(study.values, study.times, pd.factorize(study.conditions)[0])
    if ask and Kind.CYCLES in kinds and odds < DECISIVE:
        raise InputError(
            f"the values could be qPCR cycle thresholds, where lower means more "
            f"({option('scale', 'ct')}), or levels ({option('scale', 'as-is')}). The two would "
            "put every peak half a cycle apart. Say which."
        )
    if ask and abs(odds) < DECISIVE and (differing := _differing(study, period)).size:
        raise InputError(
            f"the values could be logs ({option('scale', 'as-is')}) or unlogged, as ratios are "
            f"({option('scale', 'log2')}), and the verdicts on {some(differing)} would differ. "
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
    levels, wave = _indicators(study), cosine_design(study.times, period)
    own = (levels[:, None] * wave).reshape(-1, len(study.times))
    full = regress(values, np.vstack([levels, own]), intercept=False)
    for null in [levels, np.vstack([levels, wave])][: min(len(levels), 2)]:
        terms, rss = len(levels) + len(own) - len(null), np.maximum(full.rss, 1e-20 * full.tss)
        gain = np.maximum(regress(values, null, intercept=False).rss - rss, 0)
        yield fdtrc(terms, full.df_residual, gain / terms / rss * full.df_residual)


def _indicators(study: Study) -> Array:
    return (study.conditions == np.array(study.condition_order, dtype=object)[:, None]).astype(
        float
    )


def _with_gaps(values: Array, scale: str, zeros: str, *, unlogged: bool) -> tuple[Array, str]:
    """The values, and what to say of their zeros."""
    count, gaps = (values == 0).sum(), zeros == "missing"
    if count and zeros == "auto" and scale not in ("as-is", "counts"):
        gaps = zeros_are_gaps(values, unlogged=unlogged and scale != "ct")
    if not (count and gaps):
        return values, ""
    return np.where(values == 0, np.nan, values), f"; {count:,} zeros taken as not quantified"


def _amounts(values: Array, scale: str) -> Array:
    if scale in ("log2", "counts"):
        return values
    logs = np.clip(-values if scale == "ct" else values, -500, 500)
    return np.where(_at_floor(values), 0, np.exp2(logs))


def _at_floor(logs: Array) -> Array:
    """The zeros of log(x + 1), which no loading moves."""
    return (logs == 0) & (np.nanmin(logs, initial=0) == 0)


def _named_as_units(study: Study) -> bool:
    names = study.ids[:: max(len(study.ids) // 100, 1)]
    return bool(np.mean([bool(_WELL_OR_ANIMAL.fullmatch(str(name))) for name in names]) > 0.9)


def _genome_wide(study: Study, loading: Loading, period: float, scale: str) -> bool:
    """Whether what the rows have in common is the samples' loading, and not their biology."""
    if loading.rows < FEWEST_TO_NORMALISE or _named_as_units(study):
        return False
    if scale == "as-is" and not CENTRED <= loading.spread <= HIGHEST_SPREAD:
        return False
    if not (loading.detectable and _follows_time(loading, study, period)):
        return True
    needed = ROWS_OTHERWISE if loading.spread >= CENTRED else np.inf
    needed = ROWS_IF_SHALLOW if loading.shallow else needed
    needed = ROWS_IF_WIDE if loading.spread >= WIDE else needed
    # A few rhythmic rows can give a faint common wave by chance, and a faint one changes little.
    marked = np.std(loading.logs) > max(2 * DETECTABLE_ERRORS * loading.error, loading.noise / 4)
    if marked and needed / 2 <= loading.rows < needed:
        raise InputError(
            "all the rows rise and fall together. If they are genes, that is the samples' "
            f"loading: give {option('normalise', True)}, or {option('scale', 'counts')} for "
            f"counts. If they are wells or animals, it is their rhythm: give "
            f"{option('scale', scale)}."
        )
    return loading.rows >= needed


def _follows_time(loading: Loading, study: Study, period: float) -> bool:
    """Loading jumps from sample to sample. A wave of any shape, or a drift, does not."""
    levels, logs = _indicators(study), loading.logs[None]
    total = regress(logs, levels, intercept=False)
    if total.rss[0] < (DETECTABLE_ERRORS * loading.error) ** 2 * total.df_residual[0] / 2:
        return True  # Only the conditions differ.
    for harmonics in (1, 2, 3):
        wave = cosine_design(study.times - study.times.mean(), period, harmonics)
        design = np.vstack([levels, *(levels[:, None] * wave)])
        fit, df = (
            regress(logs, design, intercept=False),
            len(study.times) - np.linalg.matrix_rank(design),
        )
        if df > 0 and fit.rss[0] / df < SMOOTH * total.rss[0] / total.df_residual[0]:
            return True
    order = np.lexsort([study.times, levels.argmax(axis=0)])
    return bool((np.diff(total.residuals[0, order]) ** 2).sum() / 2 < SMOOTH * total.rss[0])
