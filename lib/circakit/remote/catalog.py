"""The table of data sets: `datasets.tsv`, which has a row for each file."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from circakit.errors import check_choice

# GEO series whose records state their times, and the data set with the values of each.
TIMED_SERIES = {"GSE70497": "yang2016_ko", "GSE135898": "weger2021", "GSE171975": "aviram2021"}


class DatasetFile(NamedTuple):
    """One file of a public data set, with what is needed to download it and to read it."""

    dataset: str
    study: str  # Data sets that share a study are left out of training together.
    origin: str  # The accession, where it is known.
    platform: str
    tissue: str
    layout: str
    ids: str  # The column that names the genes.
    samples: str  # A pattern that finds the time, and any condition, in the samples' names.
    control: str  # The condition of the controls.
    scale: str
    url: str
    sha256: str


@cache
def catalog() -> dict[str, list[DatasetFile]]:
    """Return the files of every data set, by its name."""
    datasets: dict[str, list[DatasetFile]] = {}
    with Path(__file__).with_name("datasets.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            datasets.setdefault(row["dataset"], []).append(DatasetFile(**row))
    return datasets


def files_of(dataset: str) -> list[DatasetFile]:
    """Return one data set's files, and refuse an unknown name."""
    check_choice("data set", dataset, catalog())
    return catalog()[dataset]
