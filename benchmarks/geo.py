"""Stamping many series: copies of the mouse ones in CIRCAKIT_MIRROR, under new accessions."""

import gzip
import os
import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import pandas as pd

from circakit.remote.geo import addresses
from circakit.remote.geo.matrix import read_header
from circakit.remote.sources import relative_path
from harness import CIRCAKIT, Pair, of_call, of_process, report

SERIES = 200


def mouse_matrices() -> list[Path]:
    mirror = os.environ.get("CIRCAKIT_MIRROR")
    paths = sorted(Path(mirror).resolve().rglob(f"*{addresses.MATRIX_ENDING}")) if mirror else []
    mouse = [path for path in paths if "Mus musculus" in read_header(path).first("organism_ch1")]
    return mouse or sys.exit("CIRCAKIT_MIRROR must name a folder that has mouse series from GEO.")


def measure(folder: Path) -> Iterator[Pair]:
    mouse = mouse_matrices()
    copies = {f"GSE{1_000_000 + n}": path for n, path in zip(range(SERIES), cycle(mouse))}
    for series, path in copies.items():
        link = folder / "mirror" / relative_path(addresses.single_matrix(series))
        link.parent.mkdir(parents=True)
        link.symlink_to(path)
    os.environ.update(CIRCAKIT_MIRROR=str(folder / "mirror"), CIRCAKIT_CACHE=str(folder / "cache"))
    # Once only: a second run would find the first one's cache.
    ours = of_process(*CIRCAKIT, "geo", *copies, "-o", folder / "out.tsv", most_runs=1)
    stamped = pd.read_table(folder / "out.tsv").dropna(subset="time_h").series.nunique()
    theirs = of_call(lambda: [len(gzip.decompress(path.read_bytes())) for path in copies.values()])
    what = f"`circakit geo`, {SERIES} copies of {len(mouse)} real series, {stamped} with times"
    yield Pair(what, ours, "Unzipping them", theirs)


report(measure)
