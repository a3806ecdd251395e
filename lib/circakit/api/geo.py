"""`circakit geo`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from circakit.api.geo_series import COLUMNS, Stamper
from circakit.api.geo_survey import survey
from circakit.errors import InputError
from circakit.files import PathLike
from circakit.progress import steps
from circakit.remote.geo import addresses
from circakit.remote.geo.annotation import check_probe_maps
from circakit.remote.geo.archs4 import Archs4
from circakit.remote.geo.listing import batch_of, mouse_series
from circakit.timing.model import ClockModel


def geo(
    accessions: str | Iterable[str] = (),
    *,
    probe_maps: PathLike | None = None,
    archs4: PathLike | None = None,
    all_mouse: bool = False,
    batch: tuple[int, int] = (1, 1),
    model: ClockModel | None = None,
) -> pd.DataFrame:
    """Estimate the time of day of every sample in these GEO series, or say why there is none.

    `probe_maps` is a folder of GPLnnn.tsv.gz files, by default CIRCAKIT_PROBE_MAPS. `archs4` is
    ARCHS4's mouse file, for RNA-seq. `all_mouse` takes every mouse expression series, and
    `batch=(k, n)` only the k-th of n parts of them.
    """
    stamper = make_stamper(probe_maps, archs4, model, keep=not all_mouse)
    return pd.concat(each_series(accessions, stamper, all_mouse, batch), ignore_index=True)


def make_stamper(
    probe_maps: PathLike | None, archs4: PathLike | None, model: ClockModel | None, *, keep: bool
) -> Stamper:
    folder = addresses.probe_maps_folder(probe_maps)
    check_probe_maps(folder)
    return Stamper(
        model or ClockModel.load(), folder, Archs4(Path(archs4)) if archs4 else None, keep=keep
    )


def each_series(
    accessions: str | Iterable[str], stamper: Stamper, all_mouse: bool, batch: tuple[int, int]
) -> Iterator[pd.DataFrame]:
    """The same rows a series at a time, for all of GEO would not fit in one job's memory."""
    given = [accessions] if isinstance(accessions, str) else accessions
    named = list(dict.fromkeys(addresses.checked(accession, "GSE") for accession in given))
    if bool(named) == all_mouse:
        raise InputError("give either GEO series, such as GSE9202, or --all-mouse.")
    if not 1 <= batch[0] <= batch[1]:
        raise InputError("a batch is K N, with K from 1 to N.")
    wanted = batch_of(mouse_series() if all_mouse else named, *batch)
    yield from survey(wanted, stamper) if all_mouse else map(stamper, steps(wanted, "Series"))
    if not wanted:
        yield pd.DataFrame(columns=COLUMNS)
