"""Small inputs with a known truth."""

import gzip

import h5py
import numpy as np
import pandas as pd

from circakit import clock
from circakit.clock_genes import SYMBOLS
from circakit.remote.geo import addresses
from circakit.tables.samples.names import find_time_headers, groups_from_names, times_from_names
from loopback import place


def time_course(times, rhythmic=20, flat=0, *, peak=7.0, period=24.0, noise=0.2, seed=0):
    """Cosines of amplitude 1 about a level of 8, then rows of noise."""
    times = np.asarray(times, dtype=float)
    values = 8 + np.random.default_rng(seed).normal(0, noise, (rhythmic + flat, len(times)))
    values[:rhythmic] += np.cos(2 * np.pi * (times - peak) / period)
    columns = [f"ZT{time:g}_{number}" for number, time in enumerate(times, 1)]
    return pd.DataFrame(values, [f"g{row}" for row in range(len(values))], columns)


def samples_from_headers(labels):
    """The times and conditions that the reader finds, in the headers' order."""
    timed = [labels[place] for place in find_time_headers(labels)]
    return pd.DataFrame({"time_h": times_from_names(timed), "condition": groups_from_names(timed)})


def clock_table(times=(2, 8, 14, 20)):
    """log2 levels of the paper's 16 genes, as cosines at their textbook phases."""
    peaks = np.array([22, 11, 14, 11, 19, 11, 7, 9, 12, 9, 10, 23, 11, 14, 16, 14])
    levels = np.array([6, 6.5, 6.5, 6, 6, 7, 8, 8, 8.5, 5.5, 7.5, 5, 8.5, 7.5, 5.5, 9])
    swings = np.array([1.5, 1, 1.3, 1.5, 0.8, 0.4, 1.7, 1, 0.5, 1, 2.3, 1.4, 1, 0.5, 0.6, 0.6])
    waves = np.cos(2 * np.pi * (np.array(times) - peaks[:, None]) / 24)
    return pd.DataFrame(
        levels[:, None] + swings[:, None] * waves, SYMBOLS[:16], [f"s{t}" for t in times]
    )


def series_matrix(table, platform="GPL5", **lines):
    """A gzipped series matrix of `table`. Keyword arguments replace its `!Sample_` lines."""
    samples = [f"GSM{platform[3:]}0{number}" for number in range(table.shape[1])]
    fields = {"title": list(table.columns), "geo_accession": samples, "platform_id": platform}
    fields |= {"organism_ch1": "Mus musculus", "channel_count": "1", "type": "RNA"} | lines
    text = '!Series_title\t"Made up"\n\n'
    for key, cells in fields.items():
        cells = [cells] * len(samples) if isinstance(cells, str) else cells
        text += (
            "\t".join([f"!Sample_{key}", *('"' + c.replace('"', '""') + '"' for c in cells)]) + "\n"
        )
    body = table.set_axis(samples, axis=1).to_csv(sep="\t", index_label="ID_REF", na_rep="null")
    return gzip.compress(
        f"{text}!series_matrix_table_begin\n{body}!series_matrix_table_end\n".encode()
    )


PROBES = clock_table().set_axis(range(101, 117))
ROWS = "".join(
    f"{probe}\t{symbol}\n" for probe, symbol in zip(PROBES.index, SYMBOLS[:16], strict=True)
)
SOFT = f"^Annotation\n!platform_table_begin\nID\tGene symbol\n{ROWS}!platform_table_end\n".encode()


def annotate(mirror, platform="GPL5"):
    place(mirror, addresses.curated_annotation(platform), gzip.compress(SOFT))


def archs4(path, genes="symbol"):
    counts = (2 ** clock_table() * 20).round()
    with h5py.File(path, "w") as file:
        file["data/expression"] = np.vstack([counts, np.full(4, 9)]).astype(np.uint32)
        file[f"meta/genes/{genes}"] = [*counts.index, "Actb"]
        file["meta/samples/geo_accession"] = ["GSM503", "GSM500", "GSM501", "GSM9"]
        file["meta/samples/series_id"] = ["GSE7", "GSE7,GSE70", "GSE6Xx-xXGSE7", "GSE77"]
        file["meta/samples/title"] = ["a_ZT2", "b", "c", "d"]
        file["meta/samples/singlecellprobability"] = [0, 0, 0.9, 0]
    return clock(counts).time_h
