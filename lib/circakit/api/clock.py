"""`circakit clock`."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from circakit.api import arguments
from circakit.api.manual import as_table, documented
from circakit.api.train import stamps_by
from circakit.errors import InputError, blaming, check_choice, option, some, wrong_type
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.stats.counts import zeros_are_gaps
from circakit.stats.scales import SCALES, ZEROS
from circakit.study import Study
from circakit.tables.genes import NOT_IN_PANEL, PANEL, SYMBOLS, check_mouse, places_of
from circakit.tables.identifiers import text_columns
from circakit.tables.load import Table, load, source_of
from circakit.tables.options import Options
from circakit.timing.model import ClockModel
from circakit.timing.profiles import panel_levels
from circakit.timing.result import TimeStamps, Training
from circakit.timing.stamps import FEWEST_GENES, could_be_cycles, stamp
from circakit.timing.trained import TrainedClock
from circakit.weights.files import load_model

log = logging.getLogger(__name__)


@documented
def time_stamps(
    table: Table,
    *,
    cohort: bool = False,
    tissue: str | None = None,
    species: str | None = None,
    scale: str = "auto",
    zeros: str = "auto",
    probe_maps: PathLike | None = None,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    model: ClockModel | Training | PathLike | None = None,
) -> TimeStamps:
    """As `clock`, with a summary.

    Parameters
    ----------
    table : DataFrame, path, AnnData or Study
        Mouse genes, as symbols, Entrez IDs or Ensembl IDs in the index or any column of names; or
        a GEO series matrix. A list of paths is joined on its identifiers.
    cohort : bool, default False
        Declares that the samples are one tissue, collected around the clock.
    tissue : str, optional
        Such as "liver" or "scn"; a wrong name lists them all.
    species : {"mouse"}, optional
        Needed if mouse symbols are written in capitals.
    {scale}
    {zeros}
    probe_maps : path, optional
        For a series matrix: a folder of GPLnnn.tsv.gz files. By default, CIRCAKIT_PROBE_MAPS.
    {reading}
    model : path or the result of `train`, optional
        A clock of your own, in place of the shipped one. It reads each sample alone.

    Returns
    -------
    TimeStamps
        `.results` is `clock`'s table.

    Examples
    --------
    >>> circakit.time_stamps(pd.Series({"Arntl": 4.1, "Dbp": 10.2}, name="liver"))
    <TimeStamps: 0 of 1 rows have a time (1 too_few_genes). See .results and .summary()>

    References
    ----------
    Agostinelli et al. (2016) What time is it? Deep learning approaches for circadian rhythms.
    Bioinformatics 32:i8.
    """
    if not isinstance(opened := _opened(model), ClockModel | None):
        if cohort or tissue or species:
            raise InputError(
                f"{option('cohort')}, {option('tissue')} and {option('species')} are for the "
                "shipped clock. A trained one knows only what it was trained on."
            )
        reading = Options(layout, id, value, sep, worksheet, timed=False)
        return _by_trained(table, opened, reading, scale, zeros)
    model, cohort = opened or ClockModel.load(), arguments.flag("cohort", cohort)
    if tissue is not None:
        check_choice("tissue", tissue := arguments.text("tissue", tissue).lower(), model.tissues)
    if species is not None and arguments.text("species", species).lower() != "mouse":
        raise InputError(f"the model is for mouse only, not {species!r}.")
    probe_maps = arguments.path("probe_maps", probe_maps)
    options = Options(layout, id, value, sep, worksheet, timed=False, are_features=_are_genes)
    study = load(table, None, options)
    with blaming(source_of(table)):
        places = _probes(study, probe_maps) if "organism" in study.samples else None
        places = _genes(study, id, declared=species is not None) if places is None else places
        absent = [symbol for place, symbol in enumerate(SYMBOLS) if place not in places]
        log.info(
            "Read %d samples, with %d of the model's %d genes%s.",
            len(study.samples),
            len(PANEL) - len(absent),
            len(PANEL),
            f" (lacking {some(absent)})" if absent else "",
        )
        values, scale = _measured(study, places, scale, zeros)
        stamps = stamp(values, places, model, cohort=cohort, tissue=tissue, scale=scale)
    stamps.insert(0, "sample", study.names)
    return TimeStamps(stamps)


clock = as_table(
    time_stamps,
    "clock",
    """Estimate the time of day (ZT) at which each mouse sample was taken.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each sample: `sample`, `status`, `time_h`, its 90% interval from `low_h`
        clockwise to `high_h`, and `genes_found`.

    Examples
    --------
    >>> genes = "Arntl Npas2 Per1 Per2 Per3 Cry1 Cry2 Nr1d1 Nr1d2 Dbp Tef".split()
    >>> dusk = pd.Series([4.5, 3.6, 7.5, 7.4, 7.5, 5.6, 7.4, 8.8, 8.9, 9.7, 9.5], genes, name="m1")
    >>> 9 < circakit.clock(dusk).time_h.item() < 13
    True

    {References}
    """,
)


def _opened(model: object) -> ClockModel | TrainedClock | None:
    if isinstance(model, ClockModel | None):
        return model
    if isinstance(model, Training):
        return model.model
    if not isinstance(model, str | os.PathLike):
        raise wrong_type("model", model, "the result of circakit.train(...), or its file's path")
    arrays = load_model(model)
    if "trained_clock" not in arrays and "alone_tissue" not in arrays:
        raise InputError(f"{model} is a circakit model, but not a clock.")
    return TrainedClock.load(model) if "trained_clock" in arrays else ClockModel.load(model)


def _by_trained(
    table: Table, clock: TrainedClock, options: Options, scale: str, zeros: str
) -> TimeStamps:
    known = set(clock.features.tolist())
    options = replace(options, are_features=lambda names: len(known.intersection(names)) > 1)
    study = load(table, None, options)
    with blaming(source_of(table)):
        return TimeStamps(stamps_by(clock, study, scale, zeros))


def _measured(study: Study, places: Array, scale: str, zeros: str) -> tuple[Array, str]:
    """The values with their gaps, and their scale if that is known. By default 0 is undetected."""
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    values, scale = study.values, study.scale if scale == "auto" else scale
    zeros = study.zeros if zeros == "auto" else zeros
    if zeros == "auto" and scale == "ct" and zeros_are_gaps(values, unlogged=False):
        zeros = "missing"
    if scale == "auto" and could_be_cycles(panel_levels(values, places)).mean() > 0.5:
        raise InputError(
            f"the values could be qPCR cycle thresholds ({option('scale', 'ct')}), which as logs "
            f"({option('scale', 'as-is')}) or amounts ({option('scale', 'log2')}) would give "
            "times 12 h off. Say which."
        )
    return np.where((values == 0) & (zeros == "missing"), np.nan, values), scale


def _are_genes(names: Sequence[str]) -> bool:
    return len(set(places_of(names)) - {NOT_IN_PANEL}) >= FEWEST_GENES


def _genes(study: Study, id: str | None, *, declared: bool) -> Array:
    """Each row's place in the panel, by the column of names that has most of its genes."""
    candidates = [study.ids, *(study.features[name].to_numpy() for name in text_columns(study))]
    matches = [places_of(names) for names in candidates[: 1 if id else None]]
    best = int(np.argmax([len(set(places)) for places in matches]))
    if np.array_equal(candidates[best], np.arange(len(study.ids)) + 1):
        raise InputError("no column names the genes. Put their symbols or IDs in the first.")
    check_mouse(candidates[best], declared=declared)
    for names in candidates:
        check_mouse(names, declared=True)  # Human IDs beside the symbols.
    if (matches[best] < 0).all() and (places_of(study.names) >= 0).any():
        raise InputError(f"the genes are in columns, but under {FEWEST_GENES} are the model's.")
    return matches[best]


def _probes(study: Study, probe_maps: PathLike | None) -> Array | None:
    """The same for a GEO series matrix; None if this is not one."""
    from circakit.remote.geo import addresses, annotation

    samples = study.samples
    if not {"platform", "channels"} <= set(samples):
        return None
    if (others := samples["organism"][samples["organism"] != "Mus musculus"]).size:
        raise InputError(f"it has samples of {some(others.unique())}, and the model is for mouse.")
    if not samples["channels"].isin(["", "1"]).all():
        raise InputError("its arrays have two colours, and the model cannot read their ratios.")
    platform = addresses.checked(samples["platform"][0], "GPL")
    annotation.check_probe_maps(folder := addresses.probe_maps_folder(probe_maps))
    if (probes := annotation.panel_probes(platform, folder, download=False)) is None:
        raise InputError(
            f"nothing at hand names the genes of its platform. Give a folder that holds "
            f"{platform}.tsv.gz ({option('probe_maps')}), or let `circakit geo` download them."
        )
    return np.array([probes.get(probe, NOT_IN_PANEL) for probe in study.ids])
