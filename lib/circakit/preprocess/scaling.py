"""A study's values on the scale to analyse, after three decisions: scale, zeros and loading."""

from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, check_choice, format_names, option, wrong_type
from circakit.preprocess.counts import count_size, zeros_are_gaps
from circakit.preprocess.genome_wide import ROWS_IF_WIDE, WIDE, is_genome_wide, named_as_units
from circakit.preprocess.scale_choice import is_unlogged
from circakit.preprocess.scales import SCALES, ZEROS
from circakit.preprocess.size_factors import SizeFactors, estimate_size_factors
from circakit.stats.arrays import Array
from circakit.study import Study

LOWEST_MEAN_COUNT = 5
# A table this small can have a column of zeros without a failed sample.
FEW_ROWS = 10


class ScaledValues(NamedTuple):
    """Counts are log2(x / library size + step)."""

    values: Array
    expressed: Array
    description: str
    scale: str
    size_factors: Array  # Relative; all 1 if the samples were not normalised.
    pseudocount: float = 0.0


def scale_study(
    study: Study,
    period: float,
    scale: str = "auto",
    zeros: str = "auto",
    normalise: bool | None = None,
    *,
    guess: bool = True,
) -> ScaledValues:
    """Without `guess`, `auto` leaves the values as they are, but for zeros that are gaps."""
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    if not isinstance(normalise, bool | np.bool_ | None):
        raise wrong_type("normalise", normalise, "True, False or None")
    scale = study.scale if scale == "auto" else scale
    zeros = study.zeros if zeros == "auto" else zeros
    unlogged = is_unlogged(study, period, ask=guess) if scale == "auto" else scale != "as-is"
    values, about_zeros = _with_gaps(study.values, scale, zeros, unlogged=unlogged)
    if guessed := scale == "auto" and guess:
        scale = "log2" if unlogged else "as-is"
    scale = "as-is" if scale == "auto" else scale
    _check_values(study, values if zeros == "missing" else study.values, scale)

    step = count_size(values) if guessed and unlogged else float(scale == "counts")
    if normalise is None and guessed:
        loading = estimate_size_factors(_amounts(values, scale), step)
        loading = loading if loading and is_genome_wide(study, loading, period, scale) else None
    elif normalise or (normalise is None and scale == "counts"):
        if (loading := estimate_size_factors(_amounts(values, scale), step)) is None:
            raise InputError("too few rows are measured in most samples to normalise them.")
    else:
        loading = None
    if step and loading and (loading.spread >= WIDE or loading.rows >= ROWS_IF_WIDE):
        scale = "counts"
    sizes, about_loading = _sizes(loading, values.shape[1], scale)
    scaled = _transformed(values, scale, sizes, step)
    return scaled._replace(description=f"{scaled.description}, {about_loading}{about_zeros}")


def scale_counts(counts: Array) -> ScaledValues:
    """As `scale="counts"` does, for a bare array."""
    sizes, _ = _sizes(estimate_size_factors(counts, 1), counts.shape[1], "counts")
    return _transformed(counts, "counts", sizes, 1)


def _transformed(values: Array, scale: str, sizes: Array, step: float) -> ScaledValues:
    """A zero or a negative changes no other value's transform, and normalising leaves it alone."""
    if scale == "counts":
        counts = np.maximum(values, 0) / sizes
        least = LOWEST_MEAN_COUNT * step * (~np.isnan(counts)).sum(axis=1)
        kind = "counts" if step == 1 else f"scaled counts, of which one is worth about {step:.2g}"
        account = f"taken as {kind}, and analysed as log2(x + {step:.2g})"
        expressed = np.nansum(counts, axis=1) >= least * (1 - 1e-6)  # In any unit, 5 is 5.
        return ScaledValues(np.log2(counts + step), expressed, account, scale, sizes, step)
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
    return ScaledValues(values, np.ones(len(values), dtype=bool), account, scale, sizes)


def _check_values(study: Study, values: Array, scale: str) -> None:
    if scale == "counts" and (values < 0).any():
        raise InputError(f"counts cannot be negative. Choose another {option('scale')}.")
    empty = (np.fmax.reduce(values, axis=0) == 0) & (len(values) > FEW_ROWS)
    # A few dozen animals at rest can give an hour of zeros, among many other zeros.
    resting = named_as_units(study) or (
        len(values) < ROWS_IF_WIDE and (values[:, ~empty] == 0).any()
    )
    if scale in ("log2", "counts") and empty.any() and not resting:
        raise InputError(
            f"{format_names(study.names[empty])}: nothing but zeros. Remove these samples."
        )


def _sizes(loading: SizeFactors | None, samples: int, scale: str) -> tuple[Array, str]:
    if loading is None:
        return np.ones(samples), "not normalised between samples"
    if not (loading.detectable or (scale == "counts" and loading.rows >= ROWS_IF_WIDE)):
        return np.ones(samples), "with no sign of uneven loading"
    sizes = 2**loading.logs
    return sizes, f"normalised for loadings of {sizes.min():.2f} to {sizes.max():.2f}"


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
