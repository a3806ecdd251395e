"""Merge a subject's technical replicates, or its single cells, into one sample at each time.

They share that subject's noise, so counting each of them would make noise look like a rhythm.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.preprocess.counts import lattice_step, value_of_one_count
from circakit.preprocess.scales import ValueKind, possible_kinds
from circakit.preprocess.scaling import scale_study
from circakit.rhythms.model.covariates import ANNDATA_SAMPLE, holds_groups, subject_columns
from circakit.rhythms.options import PrepareOptions
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables import cells


class Replicates(NamedTuple):
    """Which of a sheet's samples are one sample."""

    subject: str | None  # The column that says so, or None if every sample stands alone.
    numbers: Array  # (samples,) Replicates share one. They run from 0, in order of appearance.


def find_replicates(sheet: pd.DataFrame, subject: str | None) -> Replicates:
    """Find the samples that share a subject, a condition and a time. `subject` is the option."""
    positions = np.arange(len(sheet))
    columns = subject_columns(sheet, subject)
    if not columns:
        return Replicates(None, positions)
    labels = np.array(cells.text_or_blank(sheet[columns[0]]))
    # Samples whose subject is not given are not known to share one.
    keys = [sheet.condition, sheet.time_h, labels, np.where(labels == "", positions, -1)]
    numbers = sheet.groupby(keys, observed=True, sort=False).ngroup().to_numpy()
    return Replicates(columns[0] if numbers.max() + 1 < len(sheet) else None, numbers)


def merge_replicates(study: Study, cycle: float, options: PrepareOptions) -> tuple[Study, str]:
    """Sum each sample's replicates if they are counts, or else average them, and say which.

    Either is done on the values as given, as if the material had been pooled. So the scale is
    judged afterwards, when sparse cells have become libraries. The text is empty if none merged.
    """
    subject, numbers = find_replicates(study.samples, options.subject)
    if subject is None:
        return study, ""
    scale = study.scale if options.scale == "auto" else options.scale
    values = _with_gaps(study, cycle, scale, options.zeros)
    # Each is (rows, replicates).
    blocks = np.split(values[:, np.argsort(numbers)], np.bincount(numbers).cumsum()[:-1], axis=1)

    are_counts = scale == "counts" or (scale == "auto" and _are_counts(values))
    merged = replace(
        study,
        values=np.column_stack([(_sum if are_counts else _mean)(block) for block in blocks]),
        samples=_merge_sheet(study.samples, subject, numbers),
    )
    if are_counts:
        n_measured = np.bincount(numbers, ~np.isnan(values).all(axis=0))
        merged = _even_out_sums(merged, n_measured, cycle, options)

    header = "sample" if subject == ANNDATA_SAMPLE else subject
    note = (
        f"{len(numbers):,} samples {'summed' if are_counts else 'averaged'} into {len(blocks):,}, "
        f"one for each {header!r} at each time"
    )
    if n_zeros := (np.isnan(values) & (study.values == 0)).sum():
        note += f", without {n_zeros:,} {'zero' if n_zeros == 1 else 'zeros'} taken as gaps"
    return merged, note


def _with_gaps(study: Study, cycle: float, scale: str, zeros: str) -> Array:
    """Return the values with NaN for zeros that mean "not quantified", which a mean would hide."""
    # A cell may have no counts at all, which in a library would be refused.
    scale = "as-is" if scale == "counts" else scale
    judged = scale_study(study, cycle, scale, zeros, normalise=False, guess=False)
    return np.where(np.isnan(judged.values), np.nan, study.values)


def _are_counts(values: Array) -> bool:
    """Judge whether `values` are numbers of reads, and not intensities or rates such as CPM."""
    unlogged = possible_kinds(values) == {ValueKind.UNLOGGED}
    return unlogged and lattice_step(values) == 1 and value_of_one_count(values) > 0


def _sum(counts: Array) -> Array:
    """Sum `counts` (rows, replicates). A gap is made up in proportion to its replicate's depth."""
    depths = np.nansum(counts, axis=0)
    gaps = np.isnan(counts)
    depth_lost, depth_seen = gaps @ depths, ~gaps @ depths
    totals = np.where(gaps.all(axis=1), np.nan, np.nansum(counts, axis=1))
    return totals * (1 + depth_lost / np.where(depth_seen > 0, depth_seen, np.inf))


def _mean(values: Array) -> Array:
    """Average `values` (rows, replicates) over those that are present."""
    n_present = (~np.isnan(values)).sum(axis=1)
    # Sorting makes the rounding the same in any order, so that ties and copies stay exact.
    return np.nansum(np.sort(values, axis=1), axis=1) / np.where(n_present, n_present, np.nan)


def _even_out_sums(
    summed: Study, n_replicates: Array, cycle: float, options: PrepareOptions
) -> Study:
    """Bring the sums to one number of replicates, unless size factors will see to that.

    Otherwise a subject with more cells would seem to have more of everything.
    """
    if np.ptp(n_replicates) == 0 or options.normalise_to:
        return summed
    scaled = scale_study(summed, cycle, options.scale, options.zeros, options.normalise)
    if (scaled.size_factors != 1).any():
        return summed
    values = summed.values * n_replicates.mean() / np.maximum(n_replicates, 1)
    # No longer whole numbers, these might be taken for logs.
    return replace(summed, values=values, scale=scaled.scale)


def _merge_sheet(sheet: pd.DataFrame, subject: str, numbers: Array) -> pd.DataFrame:
    """Give each merged sample one row of the sheet.

    Where its replicates differ, it has the mean of their numbers, and a mixture of groups, such
    as batches 1 and 2, is a group of its own.
    """
    merged = sheet.iloc[np.unique(numbers, return_index=True)[1]].reset_index(drop=True)
    for name, column in sheet.drop(columns="sample").items():
        if not holds_groups(column):
            if column.groupby(numbers).nunique(dropna=False).max() > 1:
                merged[name] = column.groupby(numbers).mean()
            continue
        labels = pd.Series(cells.text_or_blank(column)).groupby(numbers).unique()
        if labels.map(len).max() > 1:
            merged[name] = ["+".join(sorted(mixture)) for mixture in labels]
    names = _subject_names(merged, subject)
    return merged.assign(sample=names.where(np.bincount(numbers) > 1, merged["sample"]))


def _subject_names(sheet: pd.DataFrame, subject: str) -> pd.Series:
    """Name each sample after its subject, with its time and condition if those are needed."""
    names = pd.Series(cells.text_or_blank(sheet[subject]))
    for detail in (sheet.time_h.map(" at {:g} h".format), " in " + sheet.condition.astype(str)):
        names = names.mask(names.duplicated(keep=False), names + detail)
    return names
