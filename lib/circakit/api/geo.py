"""`circakit geo`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from circakit.api.clock import clock
from circakit.api.support import arguments
from circakit.errors import InputError, option, wrong_type
from circakit.files import PathLike
from circakit.progress import track
from circakit.remote.geo import addresses
from circakit.remote.geo.annotation import check_probe_maps
from circakit.remote.geo.archs4 import Archs4
from circakit.remote.geo.listing import batch_of, mouse_series
from circakit.tables.load import Table
from circakit.timing.geo_series import COLUMNS, Stamper
from circakit.timing.geo_survey import survey
from circakit.timing.model import ClockModel


def geo(
    accessions: str | Iterable[str] = (),
    *,
    probe_maps: PathLike | None = None,
    archs4: PathLike | None = None,
    counts: Table | None = None,
    all_mouse: bool = False,
    batch: tuple[int, int] = (1, 1),
    model: ClockModel | None = None,
) -> pd.DataFrame:
    """Estimate the time of day of every sample in these GEO series, or say why there is none.

    Parameters
    ----------
    accessions : str or list of str
        Series, such as "GSE9202". They are downloaded to the cache.
    probe_maps : path, optional
        A folder of GPLnnn.tsv.gz files. By default, CIRCAKIT_PROBE_MAPS.
    archs4 : path, optional
        ARCHS4's mouse file, for RNA-seq series.
    counts : DataFrame, path or list of them, optional
        One series' values, where its matrix has none. The headers are the samples' accessions,
        titles or descriptions.
    all_mouse : bool, default False
        Every mouse expression series, in place of `accessions`.
    batch : (int, int), default (1, 1)
        Only the k-th of n parts of the series.
    model : ClockModel, optional
        In place of the shipped one.

    Returns
    -------
    DataFrame
        A row for each sample: `series`, `sample`, `title`, `platform`, the columns of `clock`,
        and `stated_time_h`.

    Examples
    --------
    >>> int(circakit.geo("GSE9202").time_h.count())
    9

    References
    ----------
    Agostinelli et al. (2016) What time is it? Deep learning approaches for circadian rhythms.
    Bioinformatics 32:i8.
    """
    probe_maps, archs4 = arguments.path("probe_maps", probe_maps), arguments.path("archs4", archs4)
    if not isinstance(batch, tuple | list) or len(batch) != 2:
        raise wrong_type("batch", batch, "a pair, as in (3, 10) for the third of ten parts")
    batch = arguments.whole_number("batch", batch[0]), arguments.whole_number("batch", batch[1])
    stamper = make_stamper(probe_maps, archs4, model, keep=not all_mouse, counts=counts)
    return pd.concat(each_series(accessions, stamper, all_mouse, batch), ignore_index=True)


def make_stamper(
    probe_maps: PathLike | None,
    archs4: PathLike | None,
    model: ClockModel | None,
    *,
    keep: bool,
    counts: Table | None = None,
) -> Stamper:
    folder = addresses.probe_maps_folder(probe_maps)
    check_probe_maps(folder)
    model, local = model or ClockModel.load(), None
    if counts is not None:
        tables = counts if isinstance(counts, list | tuple) else [counts]
        stamps = pd.concat(clock(own, species="mouse", model=model) for own in tables)
        local = stamps.drop_duplicates("sample").set_index("sample")
    return Stamper(model, folder, Archs4(Path(archs4)) if archs4 else None, keep=keep, local=local)


def each_series(
    accessions: str | Iterable[str], stamper: Stamper, all_mouse: bool, batch: tuple[int, int]
) -> Iterator[pd.DataFrame]:
    """The same rows a series at a time, for all of GEO would not fit in one job's memory."""
    given = arguments.names("accessions", accessions)
    named = list(dict.fromkeys(addresses.checked(accession, "GSE") for accession in given))
    if bool(named) == all_mouse:
        raise InputError(
            f"give either GEO series, such as GSE9202, or {option('all_mouse', True)}."
        )
    if stamper.local is not None and len(named) != 1:
        raise InputError(f"{option('counts')} holds the values of one series. Name just that one.")
    if not 1 <= batch[0] <= batch[1]:
        raise InputError("a batch is K N, with K from 1 to N.")
    wanted = batch_of(mouse_series() if all_mouse else named, *batch)
    yield from survey(wanted, stamper) if all_mouse else map(stamper, track(wanted, "Series"))
    if not wanted:
        yield pd.DataFrame(columns=COLUMNS)
