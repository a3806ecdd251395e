"""A row for each sample of a GEO series: what its record says, and any reason not to stamp it."""

import logging

import numpy as np
import pandas as pd

from circakit.errors import InputError, format_names, option
from circakit.tables.formats.series_matrix import SeriesHeader
from circakit.tables.samples.sheet import Sheet
from circakit.tables.samples.stated_time import stated_times

log = logging.getLogger(__name__)

# The status of a sample that still waits for its stamp.
STAMPABLE = ""


def sample_records(header: SeriesHeader, *, has_rows: bool) -> pd.DataFrame:
    """Describe each sample of a matrix. Its status is the first obstacle to a stamp, if any."""
    molecules_and_assays = zip(header.first("type"), header.first("library_strategy"), strict=True)
    obstacles = {
        "not_mouse": [organisms != {"Mus musculus"} for organisms in header.species],
        "two_colour": [count not in ("", "1") for count in header.first("channel_count")],
        "not_expression": [
            molecule in ("genomic", "protein") or assay not in ("", "RNA-Seq", "ssRNA-seq")
            for molecule, assay in molecules_and_assays
        ],
        "empty_table": [not has_rows or count == "0" for count in header.first("data_row_count")],
    }
    masks = [np.array(applies) for applies in obstacles.values()]
    return pd.DataFrame(
        {
            "sample": header.samples,
            "title": header.first("title"),
            "description": header.first("description"),
            "platform": header.first("platform_id"),
            "stated_time_h": stated_times(header),
            "status": np.select(masks, list(obstacles), STAMPABLE),
        }
    )


def add_users_stamps(records: pd.DataFrame, stamps: pd.DataFrame) -> pd.DataFrame:
    """Fill in the samples for which GEO gave no usable values, from the user's own tables.

    `stamps` is indexed by those tables' headers: the samples' accessions, titles or descriptions.
    """
    if "sample" not in records:
        return records
    samples = records.dropna(subset="sample")
    headers = (
        Sheet(samples, written_by_user=False).match_names(stamps.index.tolist()).table["sample"]
    )
    headers = headers[headers.isin(stamps.index)]
    if headers.empty:
        example = samples[["sample", "title"]].iloc[0]
        raise InputError(
            f"the headers of {option('counts')}, {format_names(stamps.index, 3)}, are not the "
            f"accessions or titles of the series' samples, such as {format_names(example)}."
        )
    unmatched = stamps.index.difference(headers)
    if unmatched.size:
        log.warning(
            "These columns match no sample of the series, and were left out: %s.",
            format_names(unmatched),
        )
    headers = headers[records.status[headers.index].isin(["empty_table", "no_annotation"])]
    return stamps.loc[headers].set_axis(headers.index).combine_first(records)
