"""`circakit clock`."""

import logging
import os
from dataclasses import replace

import numpy as np

from circakit.api.support import arguments
from circakit.api.support.docstrings import as_table, fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.api.train import stamps_by
from circakit.errors import (
    InputError,
    check_choice,
    format_names,
    option,
    prefix_errors,
    wrong_type,
)
from circakit.files import PathLike
from circakit.preprocess.counts import zeros_are_gaps
from circakit.preprocess.scales import SCALES, ZEROS
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions
from circakit.tables.write import write_table
from circakit.timing.gene_rows import blood_samples, gene_places
from circakit.timing.model import ClockModel
from circakit.timing.profiles import panel_levels
from circakit.timing.result import TimeStamps, Training
from circakit.timing.stamps import could_be_cycles, mark_uncertain, read_profiles, stamp
from circakit.timing.trained import TrainedClock
from circakit.timing.verdicts import design_of, verdicts
from circakit.weights.files import SHIPPED, load_model

log = logging.getLogger(__name__)

MODELS = {"mouse": "clock.npz", "human": "clock_human.npz"}
BLOOD = "blood"


@fill_docstring
@records_provenance
def time_stamps(
    table: Table,
    *,
    samples: Samples = None,
    by: str | None = None,
    reference: str | None = None,
    groups: PathLike | bool | None = None,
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
        Genes, as symbols, Entrez IDs or Ensembl IDs in the index or any column of names; or a GEO
        series matrix. A list of paths is joined on its identifiers.
    samples : DataFrame or path, optional
        A sheet of `sample`, and `time_h`, `condition` or both, for a verdict on each condition's
        clock. What it says never changes a sample's own time.
    {by}
    reference : str, optional
        The condition that shifts and strengths are measured from.
    groups : path or True, optional
        Where to write the verdicts. True only asks for them, as a sheet does too.
    cohort : bool, default False
        Declares that the samples are one tissue, collected around the clock.
    tissue : str, optional
        Such as "liver" or "scn"; a wrong name lists them all.
    species : {"mouse", "human"}, optional
        By default mouse, but symbols in capitals need it said. The human model is for solid
        tissues, and gives the time on the wall clock of a person with ordinary hours.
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
        `.results` is `clock`'s table. `.groups` has each condition's `verdict`, `shift_h` and
        `strength`, if they were asked for.

    Examples
    --------
    >>> circakit.time_stamps(pd.Series({"Arntl": 4.1, "Dbp": 10.2}, name="liver"))
    <TimeStamps: 0 of 1 rows have a time (1 too_few_genes). See .results and .summary()>

    References
    ----------
    Agostinelli et al. (2016) What time is it? Deep learning approaches for circadian rhythms.
    Bioinformatics 32:i8.
    """
    options = ReadOptions(layout, id, value, sep, worksheet, by, timed=False)
    file = None if isinstance(groups, bool) else arguments.path("groups", groups)
    grouped = bool(groups or by or reference is not None or samples is not None)
    if not isinstance(opened := _opened(model), ClockModel | None):
        if cohort or tissue or species or grouped:
            named = ", ".join(map(option, ("cohort", "tissue", "species", "samples")))
            raise InputError(
                f"{named} and {option('groups')} are for the shipped clock. A trained one knows "
                "only what it was trained on."
            )
        return _by_trained(table, opened, options, scale, zeros)
    model, cohort = _for_species(opened, species), arguments.flag("cohort", cohort)
    panel = model.panel
    if tissue is not None:
        known = [*model.tissues, *[BLOOD] * (panel.species == "human")]
        check_choice("tissue", tissue := arguments.text("tissue", tissue).lower(), known)
    reference = arguments.level("reference", reference)
    probe_maps = arguments.path("probe_maps", probe_maps)
    study = load_study(table, samples, replace(options, are_features=model.finds_its_genes))
    with prefix_errors(file_names(table)):
        places = gene_places(study, model, id, probe_maps, declared=species is not None)
        _say_what_was_read(study, places, model)
        values, scale = _measured(study, places, model, scale, zeros)
        stamps = stamp(values, places, model, cohort=cohort, tissue=tissue, scale=scale)
    blood = np.full(len(stamps), tissue == BLOOD)
    if panel.species == "human" and (blood := blood | blood_samples(study)).any():
        log.warning(
            "%d samples are uncertain, as they seem to be blood, and the model is for solid "
            "tissues. `circakit train` fits a clock to timed samples of blood.",
            blood.sum(),
        )
    stamps = mark_uncertain(stamps, blood)
    stamps.insert(0, "sample", study.names)
    stamps.attrs["species"] = panel.species
    if not grouped:
        return TimeStamps(stamps)
    with prefix_errors(file_names(samples) or file_names(table)):
        declared = samples is not None and "organism" not in study.samples
        design = design_of(study.samples, options, declared=declared)
    _, profiles, upside_down = read_profiles(values, places, model, scale, as_one=True)
    profiles[blood | upside_down] = np.nan
    found = verdicts(
        stamps, design, profiles, model, reference=reference, tissue=tissue, cohort=cohort
    )
    if file:
        write_table(found, file)
    result = TimeStamps(stamps, found, design)
    for line in result.verdicts:
        log.info("%s", line)
    return result


clock = as_table(
    time_stamps,
    "clock",
    """Estimate the time of day at which each sample was taken: ZT for mice.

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


def _for_species(given: ClockModel | None, species: str | None) -> ClockModel:
    if species is not None:
        check_choice("species", species := arguments.text("species", species).lower(), MODELS)
    model = given or ClockModel.load(SHIPPED / MODELS[species or "mouse"])
    if species not in (None, model.panel.species):
        raise InputError(f"that model is for {model.panel.species}, not {species}.")
    return model


def _say_what_was_read(study: Study, places: Array, model: ClockModel) -> None:
    symbols = model.panel.symbols
    absent = [symbol for place, symbol in enumerate(symbols) if place not in places]
    log.info(
        "Read %d samples, taken to be %s, with %d of the model's %d genes%s.",
        len(study.samples),
        "human solid tissue" if model.panel.species == "human" else model.panel.species,
        len(symbols) - len(absent),
        len(symbols),
        f" (lacking {format_names(absent)})" if absent else "",
    )


def _by_trained(
    table: Table, clock: TrainedClock, options: ReadOptions, scale: str, zeros: str
) -> TimeStamps:
    known = set(clock.features.tolist())
    options = replace(options, are_features=lambda names: len(known.intersection(names)) > 1)
    study = load_study(table, None, options)
    with prefix_errors(file_names(table)):
        return TimeStamps(stamps_by(clock, study, scale, zeros))


def _measured(
    study: Study, places: Array, model: ClockModel, scale: str, zeros: str
) -> tuple[Array, str]:
    """The values with their gaps, and their scale if that is known. By default 0 is undetected."""
    check_choice("scale", scale, SCALES)
    check_choice("zeros", zeros, ZEROS)
    values, scale = study.values, study.scale if scale == "auto" else scale
    zeros = study.zeros if zeros == "auto" else zeros
    if zeros == "auto" and scale == "ct" and zeros_are_gaps(values, unlogged=False):
        zeros = "missing"
    levels = panel_levels(values, places, len(model.panel.symbols))
    if scale == "auto" and could_be_cycles(levels, model).mean() > 0.5:
        raise InputError(
            f"the values could be qPCR cycle thresholds ({option('scale', 'ct')}), which as logs "
            f"({option('scale', 'as-is')}) or amounts ({option('scale', 'log2')}) would give "
            "times 12 h off. Say which."
        )
    return np.where((values == 0) & (zeros == "missing"), np.nan, values), scale
