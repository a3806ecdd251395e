"""The kinds of value that a table may hold, and which of them its range allows.

What the range leaves open is weighed in `mean_variance.py` or, for `clock`, by its model.
"""

import re
from enum import Enum

import numpy as np

from circakit.stats.arrays import Array

# The choices for the options `scale` and `zeros`.
SCALES = ("auto", "as-is", "log2", "counts", "ct")
ZEROS = ("auto", "missing", "measured")

# No log-scale measurement gets this large.
HIGHEST_LOG = 40
# The 99th percentile of the rows' maxima over their upper quartile is under 3 in real tables of
# logs, and 13 to 46 in unlogged ones.
HEAVY_TAIL_RATIO = 8
FEWEST_ROWS_FOR_TAIL = 20
# Background subtraction leaves negatives of up to this share of the top. Centring leaves deeper.
BACKGROUND_DEPTH = 0.05

# A qPCR run has 45 cycles at most, most targets lie in the usual range, and one is found early.
HIGHEST_CT = 45
USUAL_CT_RANGE = (14, 40)
EARLY_CT = 34
# Even 18S rRNA takes more cycles than this. Smaller values are differences of thresholds.
LOWEST_RAW_CT = 5
# What marks a threshold within a name, as in `Per2 delta Ct`. Ct4 is a time. Applied Biosystems'
# programs write a Cyrillic letter for the t.
THRESHOLD_WORDS = re.compile(
    r"(?<![^\W_])(?:(?:delta|[dδ∆])[ _.]?){0,2}c[tq\u0442](?![^\W_]|[ _.]?\d)", re.IGNORECASE
)
# Log2 protein intensities lie in the same range, but a proteome has more rows than a qPCR panel.
MOST_QPCR_TARGETS = 200


class ValueKind(Enum):
    """What a table's numbers are."""

    LOGS = "logs"
    UNLOGGED = "unlogged"
    CYCLES = "cycle thresholds"


def possible_kinds(values: Array) -> set[ValueKind]:
    """Return the kinds of value that the sizes and signs of `values` (rows, samples) allow.

    Zeros are ignored, since they may stand for missing values.
    """
    values = np.where(values == 0, np.nan, values)
    values = values[~np.isnan(values).all(axis=1)]
    n_rows, n_samples = values.shape
    if not n_rows:
        return {ValueKind.LOGS}

    # The most extreme hundredth of the rows is set aside, so that no single row can decide.
    n_extreme = max(n_rows // 100, 1) if n_rows > 2 else 0
    maxima = np.sort(np.nanmax(values, axis=1))
    minima = np.sort(np.nanmin(values, axis=1))
    top, bottom = maxima[-1 - n_extreme], minima[n_extreme]
    upper_quartile = maxima[3 * n_rows // 4]
    heavy_tailed = n_rows >= FEWEST_ROWS_FOR_TAIL and top > HEAVY_TAIL_RATIO * upper_quartile > 0
    too_high_for_logs = top > HIGHEST_LOG or heavy_tailed

    if bottom < 0:
        background_subtracted = too_high_for_logs and -bottom < BACKGROUND_DEPTH * top
        return {ValueKind.UNLOGGED if background_subtracted else ValueKind.LOGS}
    if n_rows < MOST_QPCR_TARGETS and top <= HIGHEST_CT and minima[0] < EARLY_CT:
        means = np.nanmean(values, axis=1)
        unusual = (means < USUAL_CT_RANGE[0]) | (means > USUAL_CT_RANGE[1])
        if unusual.sum() <= max(n_extreme, n_rows // 5):
            return set(ValueKind)
    whole_rows = (np.nan_to_num(values) % 1 == 0).all(axis=1)
    if too_high_for_logs or (whole_rows.mean() > 0.5 and n_samples > 1):
        return {ValueKind.UNLOGGED}
    return {ValueKind.LOGS, ValueKind.UNLOGGED}
