"""How fast does `circakit geo` time-stamp many series, beside merely unzipping them?

The series are copies of the mouse ones in CIRCAKIT_MIRROR, under new accessions.
"""

import gzip
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from circakit.remote.geo import addresses
from circakit.remote.geo.matrix import read_header
from circakit.remote.sources import relative_path
from harness import CIRCAKIT, Timing, time_call, time_process, write_timings

N_SERIES = 200


def mouse_matrices() -> list[Path]:
    """Find the mirror's series matrices of mice, or exit if it has none."""
    mirror = os.environ.get("CIRCAKIT_MIRROR")
    paths = sorted(Path(mirror).resolve().rglob(f"*{addresses.MATRIX_ENDING}")) if mirror else []
    mouse = [path for path in paths if "Mus musculus" in read_header(path).first("organism_ch1")]
    if not mouse:
        sys.exit("CIRCAKIT_MIRROR must name a folder that has mouse series from GEO.")
    return mouse


def measure(folder: Path) -> Iterator[Timing]:
    """Make a mirror of the copies, and time the command on it."""
    mouse = mouse_matrices()
    copies = {f"GSE{1_000_000 + number}": mouse[number % len(mouse)] for number in range(N_SERIES)}
    for series, path in copies.items():
        link = folder / "mirror" / relative_path(addresses.single_matrix(series))
        link.parent.mkdir(parents=True)
        link.symlink_to(path)
    os.environ.update(CIRCAKIT_MIRROR=str(folder / "mirror"), CIRCAKIT_CACHE=str(folder / "cache"))
    # Once only: a second run would find the first one's cache.
    ours = time_process(*CIRCAKIT, "geo", *copies, "-o", folder / "out.tsv", most_runs=1)
    n_timed = pd.read_table(folder / "out.tsv").dropna(subset="time_h").series.nunique()
    theirs = time_call(
        lambda: [len(gzip.decompress(path.read_bytes())) for path in copies.values()]
    )
    what = f"`circakit geo`, {N_SERIES} copies of {len(mouse)} real series, {n_timed} with times"
    yield Timing(what, ours, "Unzipping them", theirs)


write_timings(measure)
