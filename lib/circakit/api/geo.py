"""`circakit geo`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from circakit.api.clock import choose_bioclock, clock
from circakit.api.support import arguments
from circakit.api.support.provenance import attach_provenance
from circakit.errors import InputError, option, wrong_type
from circakit.files import PathLike
from circakit.remote.geo import addresses
from circakit.remote.geo.annotation import check_probe_maps
from circakit.remote.geo.archs4 import Archs4
from circakit.tables.load import Table
from circakit.timing.geo.series import Stamper
from circakit.timing.geo.survey import stamp_batch
from circakit.timing.result import TimeStamps
from circakit.timing.shipped.model import ClockModel


def geo(
    accessions: str | Iterable[str] = (),
    *,
    method: str = "circakit",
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
    method : {"circakit", "bioclock"}, default "circakit"
        Our own clock, or BIO_CLOCK as published, which gives no interval.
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
    run = geo_run(
        accessions,
        method=method,
        probe_maps=probe_maps,
        archs4=archs4,
        counts=counts,
        all_mouse=all_mouse,
        batch=batch,
        model=model,
    )
    return run.table()


@dataclass(frozen=True)
class GeoRun:
    """A run of `geo`, whose series are downloaded and stamped as its rows are asked for.

    Take the rows once, in one of the three forms. A failed download is only a status in them, so
    that the command can write them all before `check_downloads` makes it fail.
    """

    rows_by_series: Iterator[pd.DataFrame]  # For all of GEO, which would not fit in memory.
    stamper: Stamper
    options: dict[str, Any]

    def table(self) -> pd.DataFrame:
        """Gather the rows of all the series."""
        return pd.concat(self.rows_by_series, ignore_index=True)

    def result(self) -> TimeStamps:
        """Gather the rows as a result for a report, with the checksums of the matrices read."""
        stamps = self.table()
        stamps.attrs.update(species=self.stamper.model.panel.species, method=self.options["method"])
        with_inputs = self.options | {"table": self.stamper.kept_matrices}
        return attach_provenance(TimeStamps(stamps), "geo", with_inputs, self.options)

    def check_downloads(self) -> None:
        """Raise DownloadError if a download failed for any of the rows taken so far."""
        self.stamper.check_downloads()


def geo_run(
    accessions: str | Iterable[str] = (),
    *,
    method: str = "circakit",
    probe_maps: PathLike | None = None,
    archs4: PathLike | None = None,
    counts: Table | None = None,
    all_mouse: bool = False,
    batch: tuple[int, int] = (1, 1),
    model: ClockModel | None = None,
) -> GeoRun:
    """Check the arguments of `geo`, and open its local files. Nothing is downloaded yet."""
    probe_maps = arguments.path("probe_maps", probe_maps)
    archs4 = arguments.path("archs4", archs4)
    batch = _check_batch(batch)
    accessions = arguments.name_list("accessions", accessions)
    series = list(dict.fromkeys(addresses.parse_accession(name, "GSE") for name in accessions))
    if bool(series) == all_mouse:
        raise InputError(
            f"give either GEO series, such as GSE9202, or {option('all_mouse', True)}."
        )
    if counts is not None and len(series) != 1:
        raise InputError(f"{option('counts')} holds the values of one series. Name just that one.")

    stamper = make_stamper(
        probe_maps, archs4, model, keep=not all_mouse, counts=counts, method=method
    )
    options = {
        "method": method,
        "accessions": accessions,
        "probe_maps": probe_maps,
        "archs4": archs4,
        "counts": counts,
        "all_mouse": all_mouse,
        "batch": batch,
    }
    return GeoRun(stamp_batch(None if all_mouse else series, batch, stamper), stamper, options)


def make_stamper(
    probe_maps: PathLike | None,
    archs4: PathLike | None,
    model: ClockModel | None,
    *,
    keep: bool,
    counts: Table | None = None,
    method: str = "circakit",
) -> Stamper:
    """Open what stamping a series needs: the model, the probe maps, ARCHS4's file and `counts`."""
    folder = addresses.probe_maps_folder(probe_maps)
    check_probe_maps(folder)
    bioclock = choose_bioclock(method, model=model)
    users_stamps = None
    if counts is not None:
        tables = counts if isinstance(counts, list | tuple) else [counts]
        stamps = pd.concat(
            clock(table, species="mouse", method=method, model=model) for table in tables
        )
        users_stamps = stamps.drop_duplicates("sample").set_index("sample")
    archs4_file = Archs4(Path(archs4)) if archs4 else None
    return Stamper(
        model or ClockModel.load(),
        folder,
        archs4_file,
        bioclock=bioclock,
        keep=keep,
        users_stamps=users_stamps,
    )


def _check_batch(batch: object) -> tuple[int, int]:
    if not isinstance(batch, tuple | list) or len(batch) != 2:
        raise wrong_type("batch", batch, "a pair, as in (3, 10) for the third of ten parts")
    number = arguments.whole_number("batch", batch[0])
    batches = arguments.whole_number("batch", batch[1])
    if not 1 <= number <= batches:
        raise InputError("a batch is K N, with K from 1 to N.")
    return number, batches
