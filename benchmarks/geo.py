"""The cost of stamping many series. Usage: geo.py [SERIES]

Copies of the mouse series in CIRCAKIT_MIRROR, a folder, are stamped under new accessions.
"""

import gzip
import os
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from circakit.remote.geo import addresses
from circakit.remote.geo.matrix import read_header
from circakit.remote.sources import relative_path
from circakit.tables.write import write_table
from harness import timed

count = int(sys.argv[1]) if sys.argv[1:] else 1000
matrices = sorted(
    Path(os.environ["CIRCAKIT_MIRROR"]).resolve().rglob(f"*{addresses.MATRIX_ENDING}")
)
mouse = [path for path in matrices if "Mus musculus" in read_header(path).first("organism_ch1")]
copies = {f"GSE{1_000_000 + n}": path for n, path in zip(range(count), cycle(mouse))}

with TemporaryDirectory() as scratch:
    folder = Path(scratch)
    for series, path in copies.items():
        link = folder / "mirror" / relative_path(addresses.single_matrix(series))
        link.parent.mkdir(parents=True)
        link.symlink_to(path)
    os.environ.update(CIRCAKIT_MIRROR=str(folder / "mirror"), CIRCAKIT_CACHE=str(folder / "cache"))
    cost = timed([sys.executable, "-m", "circakit", "geo", *copies, "-o", folder / "out.tsv"])
    stamps = pd.read_csv(folder / "out.tsv", sep="\t")

start = time.perf_counter()
for path in copies.values():
    gzip.decompress(path.read_bytes())
row = {
    "series": stamps.series.nunique(),
    "series_with_times": stamps.dropna(subset="time_h").series.nunique(),
    "seconds": cost.seconds,
    "series_per_core_hour": count / cost.seconds * 3600,
    "times_slower_than_gunzip": cost.seconds / (time.perf_counter() - start),
    "peak_mb": cost.megabytes,
}
write_table(pd.DataFrame([row]), digits=5)
