"""From the user's files of traces to a Study: traces are its features, and frames its samples."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from circakit.errors import prefix_errors
from circakit.study import Study
from circakit.tables import cells
from circakit.tables.load import Samples, Table, file_names
from circakit.tables.options import ReadOptions
from circakit.tables.roles import is_frame_time_header, is_reading_header, is_treatment_header
from circakit.tables.samples.design import time_column
from circakit.tables.samples.names import holds_time
from circakit.tables.sources import (
    check_options_apply,
    name_sources,
    open_study,
    open_table,
    path_of,
)
from circakit.tables.traces.frame_times import evenly_spaced_times, read_frame_times
from circakit.tables.traces.layouts import arrange_traces
from circakit.tables.traces.matrix import empty_matrix, make_recording
from circakit.tables.traces.wells import add_trace_conditions

log = logging.getLogger(__name__)


def load_recording(
    traces: Table, wells: Samples, options: ReadOptions, interval_min: float | None = None
) -> Study:
    """Read one or more tables of traces, and their sheet of wells if there is one.

    The frames have `time_h`, in order. The traces have `id`, `well` and `condition`.
    """
    study = add_trace_conditions(_load_sources(traces, options, interval_min), wells, options.by)
    _log_size(study)
    return study


def load_traces(traces: Table, options: ReadOptions, interval_min: float | None) -> Study:
    """Read traces as `load_recording` does, for an analysis that has no use for conditions."""
    study = _load_sources(traces, options, interval_min)
    _log_size(study)
    return study


def is_recording(study: Study) -> bool:
    """Say whether a study looks like traces: a few plates' worth, read every 2 h for two days."""
    steps = np.diff(np.unique(study.times))
    is_dense = len(steps) >= 59 and np.median(steps) <= 2 and steps.sum() >= 48
    return bool(is_dense and len(study.ids) <= 5000)


def _load_sources(traces: Table, options: ReadOptions, interval_min: float | None) -> Study:
    options = replace(options, frames=True)
    sources = name_sources(traces)
    with prefix_errors(file_names(traces)):
        check_options_apply(sources.values(), options)
    parts = {
        name: _load_source(source, name, options, interval_min) for name, source in sources.items()
    }
    with prefix_errors(file_names(traces)):
        return _merge_recordings(parts)


def _load_source(source: Any, name: str, options: ReadOptions, interval_min: float | None) -> Study:
    path = path_of(source)
    with prefix_errors(path):
        study = open_study(source, options)
        if study is None:
            table, _, options = open_table(source, options)
            study = arrange_traces(table, options, interval_min)
        else:
            study = _from_study(study, options, interval_min)
    if path not in ("", "-") and len(study.ids) == 1 and is_reading_header(study.ids[0]):
        # The file holds one dish, and only the file's name says which.
        study = replace(study, features=study.features.assign(id=name or Path(path).stem))
    return study


def _from_study(study: Study, options: ReadOptions, interval_min: float | None) -> Study:
    """Take a Study's frame times from a column, from the interval, or else from their names."""
    samples = study.samples
    column = time_column(samples)
    headers = [header for header in samples if is_frame_time_header(str(header))]
    if column is not None:
        times = read_frame_times(column.to_frame(), options, interval_min)
    elif headers:
        times = read_frame_times(samples[headers], options, interval_min)
    elif not interval_min and all(holds_time(name, explicit=True) for name in study.names):
        times = read_frame_times(samples[["sample"]], options, interval_min)
    else:
        times = evenly_spaced_times(np.arange(len(samples)), options, interval_min)
    return make_recording(study.values, times, study.features)


def _merge_recordings(parts: dict[str, Study]) -> Study:
    """Stack the files' traces. Each file keeps its times, and has gaps at the others'."""
    several = len(parts) > 1
    features = pd.concat(
        [_describe_traces(part, name if several else None) for name, part in parts.items()]
    )
    if features["id"].duplicated().any():
        files = np.repeat(list(parts), [len(part.ids) for part in parts.values()])
        pairs = zip(files, features["id"], strict=True)
        features["id"] = [f"{file}_{trace}" for file, trace in pairs]
    if not several:
        return replace(next(iter(parts.values())), features=features)

    times = np.unique(np.concatenate([part.times for part in parts.values()]))
    values = empty_matrix(len(features), len(times))
    start = 0
    for part in parts.values():
        stop = start + len(part.ids)
        values[start:stop, np.searchsorted(times, part.times)] = part.values
        start = stop
    return Study(values, pd.DataFrame({"time_h": times}), features)


def _describe_traces(study: Study, file_name: str | None) -> pd.DataFrame:
    """Give a file's traces a unique `id`, their name as `well`, and any default `condition`.

    A name that repeats is a condition, as in BioDare2, unless the traces have labels such as
    `group`. So is the name of one file among several.
    """
    names = pd.Index(study.ids)
    stems = names.str.replace(r"\.\d+$", "", regex=True)
    if cells.number_repeats(stems) == list(names):
        names = stems  # pandas has numbered the repeats already.
    features = study.features.assign(id=cells.number_repeats(names), well=names)
    if not cells.has_column(features, "condition"):
        if names.has_duplicates and not any(map(is_treatment_header, features.columns)):
            features["condition"] = names
        elif file_name is not None:
            features["condition"] = file_name
    return features


def _log_size(study: Study) -> None:
    log.info(
        "Read %d traces of %d frames, from %.4g to %.4g h.",
        len(study.features),
        len(study.samples),
        study.times[0],
        study.times[-1],
    )
