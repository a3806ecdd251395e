"""The table of data sets: a row for each file. docs/data.md explains its columns."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from circakit.errors import check_choice

# GEO series whose records state their times, and the data set with the values of each.
TIMED_SERIES = {"GSE70497": "yang2016_ko", "GSE135898": "weger2021", "GSE171975": "aviram2021"}


class File(NamedTuple):
    dataset: str
    study: str
    origin: str
    platform: str
    tissue: str
    layout: str
    ids: str
    samples: str
    control: str
    scale: str
    url: str
    sha256: str


@cache
def catalog() -> dict[str, list[File]]:
    datasets: dict[str, list[File]] = {}
    with Path(__file__).with_name("datasets.tsv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            datasets.setdefault(row["dataset"], []).append(File(**row))
    return datasets


def files_of(dataset: str) -> list[File]:
    check_choice("data set", dataset, catalog())
    return catalog()[dataset]
