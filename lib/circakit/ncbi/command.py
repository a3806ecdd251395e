"""`circakit geo`."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from circakit.download import NotFoundError
from circakit.errors import InputError
from circakit.files import PathLike
from circakit.ncbi import addresses, matrix
from circakit.ncbi.annotation import check_probe_maps, panel_probes
from circakit.ncbi.stated_time import stated_times
from circakit.timing.bioclock import BioClock
from circakit.timing.genes import NOT_IN_PANEL
from circakit.timing.stamps import ROWS_THAT_SHOW_SCALE, shipped_model, stamp

log = logging.getLogger(__name__)

COLUMNS = [
    *("series", "sample", "title", "platform", "status"),
    *("time_h", "low_h", "high_h", "genes_found", "stated_time_h"),
]


def geo(
    accessions: str | Iterable[str],
    *,
    probe_maps: PathLike | None = None,
    model: BioClock | None = None,
) -> pd.DataFrame:
    """Estimate the time of day of every sample in these GEO series, or say why there is none.

    `probe_maps` is a folder of GPLnnn.tsv.gz files; the default is CIRCAKIT_PROBE_MAPS.
    """
    given = [accessions] if isinstance(accessions, str) else accessions
    wanted = dict.fromkeys(addresses.checked(accession, "GSE") for accession in given)
    if not wanted:
        raise InputError("name at least one GEO series, such as GSE9202.")
    folder = addresses.probe_maps_folder(probe_maps)
    check_probe_maps(folder)
    model = model or shipped_model()
    parts = []
    for series in wanted:
        try:
            paths = matrix.fetch_matrices(series)
        except NotFoundError:
            log.warning("%s has no series matrix. Is it public, and typed rightly?", series)
            parts.append(pd.DataFrame({"series": [series], "status": "not_found"}))
            continue
        parts += [_stamp_matrix(path, folder, model).assign(series=series) for path in paths]
    return (
        pd.concat(parts, ignore_index=True)
        .reindex(columns=COLUMNS)
        .astype({"genes_found": "Int64"})
    )


def _stamp_matrix(path: Path, probe_maps: Path | None, model: BioClock) -> pd.DataFrame:
    header = matrix.read_header(path)
    platforms = header.first("platform_id")
    records = pd.DataFrame(
        {
            "sample": header.samples,
            "title": header.first("title"),
            "platform": platforms,
            "stated_time_h": stated_times(header),
            "status": _obstacles(header, matrix.has_rows(path)),
        }
    )
    eligible = records.index[records.status == ""]
    if eligible.empty:
        return records
    probes = panel_probes(addresses.checked(platforms[0], "GPL"), probe_maps)
    if probes is None:
        log.warning("%s has no gene annotation. Give a probe map (--probe-maps).", platforms[0])
        return records.replace({"status": {"": "no_annotation"}})
    rows = matrix.read_rows(path, probes, background=10 * ROWS_THAT_SHOW_SCALE)
    places = np.array([probes.get(probe, NOT_IN_PANEL) for probe in rows.index])
    stamps = stamp(rows.reindex(columns=records["sample"][eligible]).to_numpy(), places, model)
    return stamps.set_axis(eligible).combine_first(records)


def _obstacles(header: matrix.Header, has_rows: bool) -> list[str]:
    """Why each sample cannot be stamped; empty if it can."""
    obstacles = {
        "not_mouse": [set(own) != {"Mus musculus"} for own in _species(header)],
        "two_colour": [count not in ("", "1") for count in header.first("channel_count")],
        "empty_table": [not has_rows or count == "0" for count in header.first("data_row_count")],
        "not_expression": [kind in ("genomic", "protein") for kind in header.first("type")],
    }
    return np.select(list(np.array(list(obstacles.values()))), list(obstacles), "").tolist()


def _species(header: matrix.Header) -> list[list[str]]:
    """Without subspecies: Mus musculus domesticus is a mouse."""
    return [[" ".join(name.split()[:2]) for name in own] for own in header.cells("organism_ch1")]
