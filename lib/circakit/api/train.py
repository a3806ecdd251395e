"""`circakit train`, and `clock` with the model that it makes."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, check_choice, format_names, option, prefix_errors
from circakit.preprocess.scales import SCALES, ZEROS
from circakit.preprocess.scaling import scale_study
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H, circular_distance
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.layout.identifiers import text_columns
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import POOLED, ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.timing.result import Training
from circakit.timing.trained import LEAST_SHARE, HeldOut, TrainedClock, train_clock

log = logging.getLogger(__name__)

FEWEST_SAMPLES, FEWEST_TIMES, FEWEST_FEATURES = 10, 3, 2
# The time grows with the cube of this.
MOST_SAMPLES = 2000
MOST_GAPS = 0.3


@fill_docstring
@records_provenance
def train(
    table: Table,
    samples: Samples = None,
    *,
    subject: str | None = None,
    scale: str = "auto",
    zeros: str = "auto",
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
) -> Training:
    """Fit a clock to timed samples, of any species and any features.

    Parameters
    ----------
    {table}
    {samples}
    subject : str, optional
        The column whose groups are left out whole, to measure the error. By default that is
        `study`, or one such as `subject` or `donor`, or the tables if there are several.
    {scale}
    {zeros}
    {reading}

    Returns
    -------
    Training
        `.results` has the held-out error beside a ridge regression's, and `.predictions` each
        sample's held-out time. Pass it to `clock` as `model`, or `.save` it and pass the path.

    Examples
    --------
    >>> table, sheet = circakit.example()
    >>> trained = circakit.train(table, sheet[sheet.time_h < 24])
    >>> times = circakit.clock(table, model=trained).set_index("sample").time_h
    >>> round(times[sheet["sample"][sheet.time_h == 32]].mean())
    8

    References
    ----------
    Lei et al. (2018) Distribution-free predictive inference for regression. Journal of the
    American Statistical Association 113:1094.
    """
    named = [] if subject is None else [arguments.text("subject", subject)]
    study = load_study(
        table, samples, ReadOptions(layout, id, value, sep, worksheet, POOLED, named)
    )
    with prefix_errors(file_names(table)):
        study = study.take(np.flatnonzero(~np.isnan(study.values).all(axis=0)))
        _check_design(study)
        scaled = scale_study(study, DAY_H, scale, zeros)
        log.info("Values: %s.", scaled.description)
        logs = _by_name(scaled.values[scaled.expressed], study.ids[scaled.expressed])
        logs = logs[(logs.isna().mean(axis=1) <= MOST_GAPS) & (logs.max(axis=1) > logs.min(axis=1))]
        if len(logs) < FEWEST_FEATURES:
            raise InputError(f"a clock needs {FEWEST_FEATURES} features that vary, with few gaps.")
        left_out, groups = _groups(study, subject)
    clock, held_out = train_clock(
        logs.to_numpy().T, logs.index.to_numpy(str), study.times % DAY_H, groups
    )
    gaps = (np.isnan(scaled.values) & (study.values == 0)).any()
    clock = replace(
        clock, scale=scaled.scale, step=scaled.pseudocount, zeros="missing" if gaps else "measured"
    )
    return Training(*_tables(study, held_out, groups), clock, left_out)


def stamps_by(clock: TrainedClock, study: Study, scale: str, zeros: str) -> pd.DataFrame:
    """`clock`'s table. The features may be in any of the study's columns of names."""
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    columns = [study.features[name] for name in ("id", *text_columns(study))]
    names = max(columns, key=lambda own: np.isin(cells.tidied(own), clock.features).sum())
    stated = next((own for own in (zeros, study.zeros) if own != "auto"), clock.zeros)
    values = np.where((study.values == 0) & (stated == "missing"), np.nan, study.values)
    values = _by_name(values, names.to_numpy()).reindex(clock.features).to_numpy().T
    if np.isnan(values).all():
        raise InputError(
            f"it has none of the model's features, such as {format_names(clock.features, 3)}. Its own are "
            f"{format_names(names, 3)}."
        )
    told, sure, margin = clock.tell(values, study.scale if scale == "auto" else scale)
    time = np.where(told.share >= LEAST_SHARE, told.time, np.nan)
    return pd.DataFrame(
        {
            "sample": study.names,
            "status": np.select([np.isnan(time), sure], ["too_few_genes", "ok"], "uncertain"),
            "time_h": time,
            "low_h": (time - margin) % DAY_H,
            "high_h": (time + margin) % DAY_H,
            "genes_found": (~np.isnan(values)).sum(axis=1),
        }
    )


def _by_name(values: Array, ids: Array) -> pd.DataFrame:
    """A feature with several rows takes its highest, as for the shipped clock."""
    table = pd.DataFrame(values, cells.tidied(ids))
    return table if table.index.is_unique else table.groupby(level=0, sort=False).max()


def _check_design(study: Study) -> None:
    hours = np.unique((study.times % DAY_H).round(6))
    if len(study.times) < FEWEST_SAMPLES or len(hours) < FEWEST_TIMES:
        raise InputError(
            f"a clock needs {FEWEST_SAMPLES} samples at {FEWEST_TIMES} times of day or more, but "
            f"there are {len(study.times)} at {len(hours)}."
        )
    if len(study.times) > MOST_SAMPLES:
        raise InputError(f"{len(study.times):,} samples are past the limit of {MOST_SAMPLES:,}.")
    if (unseen := np.diff(hours, append=hours[0] + DAY_H).max()) > DAY_H / 3:
        log.warning("No sample covers %g h of the day. Times in that gap will be wrong.", unseen)


def _groups(study: Study, subject: str | None) -> tuple[str, Array]:
    """What is left out at a time, and each sample's number among those."""
    samples = study.samples
    if subject is not None:
        column = cells.column(samples, cells.normalise_header(subject))
        if column.nunique() < 2:
            raise InputError(f"{option('subject', subject)} needs two groups or more to leave out.")
        return subject, pd.factorize(np.array(cells.as_text(column), dtype=object))[0]
    studies = [name for name in samples if cells.normalise_header(name) == "study"]
    subjects = [name for name in samples if header_role(str(name)) is Role.SUBJECT]
    # Pooling leaves conditions only where there are several tables.
    for name in [*studies, *subjects, "condition"]:
        groups = pd.factorize(samples[name], use_na_sentinel=False)[0]
        if 0 < groups.max() < len(groups) - 1:
            return ("table" if name == "condition" else str(name)), groups
    return "sample", np.arange(len(samples))


def _tables(study: Study, held_out: HeldOut, groups: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The standard error is over the groups, whose samples tend to be off together."""
    rows = []
    for method, time in zip(("circakit", "ridge"), held_out, strict=True):
        errors = pd.Series(circular_distance(time, study.times))
        rows.append((method, errors.mean(), errors.groupby(groups).mean().sem(), errors.median()))
    results = pd.DataFrame(rows, columns=["method", "error_h", "error_h_se", "median_error_h"])
    predictions = {"predicted_h": held_out.time, "ridge_predicted_h": held_out.ridge_time}
    return results, study.samples[["sample", "time_h"]].assign(**predictions)
