"""`circakit clock`."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import InputError, check_choice, option, prefix_errors, wrong_type
from circakit.files import PathLike
from circakit.stats.circular import DAY_H
from circakit.study import Study
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions
from circakit.tables.write import write_table
from circakit.timing.bioclock import BioClock
from circakit.timing.clock import ClockOptions, stamp_study
from circakit.timing.hours import ALL_DAY, SamplingHours
from circakit.timing.inputs.blood import BLOOD
from circakit.timing.inputs.gene_rows import match_genes
from circakit.timing.inputs.scales import apply_scale_options
from circakit.timing.result import TimeStamps, Training
from circakit.timing.shipped.model import ClockModel
from circakit.timing.trained.model import TrainedClock
from circakit.weights.files import SHIPPED_FOLDER, load_model

CLOCK_METHODS = ("circakit", "bioclock")
SHIPPED_CLOCKS = {"mouse": "clock.npz", "human": "clock_human.npz"}


@fill_docstring
@records_provenance
def time_stamps(
    table: Table,
    *,
    samples: Samples = None,
    by: str | None = None,
    reference: str | None = None,
    groups: PathLike | bool | None = None,
    method: str = "circakit",
    cohort: bool = False,
    hours: tuple[float, float] | None = None,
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
    layer: str | None = None,
    lights_on: str | None = None,
    model: ClockModel | Training | PathLike | None = None,
) -> TimeStamps:
    """Estimate each sample's time of day as `clock` does, with a summary and any verdicts.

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
    method : {"circakit", "bioclock"}, default "circakit"
        Our own clock, or BIO_CLOCK as published. That one is for mice, reads each sample alone,
        and gives no interval.
    cohort : bool, default False
        Declares that the samples are one tissue, collected around the clock. Their own baseline is
        then taken away; with a trained `model`, that of each subject of the sheet.
    hours : (float, float), optional
        With `cohort`: the samples were all taken between these hours, as biopsies are.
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
        A clock of your own, in place of the shipped one.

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
    reading = ReadOptions(
        layout=layout,
        id=id,
        value=value,
        sep=sep,
        worksheet=worksheet,
        layer=layer,
        lights_on=lights_on,
        by=by,
        timed=False,
    )
    verdicts_file = None if isinstance(groups, bool) else arguments.path("groups", groups)
    wants_verdicts = bool(groups or by or reference is not None or samples is not None)
    bioclock = choose_bioclock(
        method,
        model=model,
        cohort=cohort,
        tissue=tissue,
        samples=samples,
        by=by,
        reference=reference,
        groups=groups,
    )
    given_model = _open_model(model)
    options = ClockOptions(
        cohort=arguments.flag("cohort", cohort),
        scale=scale,
        zeros=zeros,
        probe_maps=arguments.path("probe_maps", probe_maps),
        id_given=bool(id),
        species_given=species is not None,
        hours=sampling_hours(hours),
    )
    if hours is not None and not cohort:
        raise InputError(f"{option('hours')} needs {option('cohort', True)}.")
    reference = arguments.condition_name("reference", reference)

    if isinstance(given_model, TrainedClock):
        # Imported here, as are the verdicts below, since a plain run needs none of SciPy.
        from circakit.timing.trained.reading import stamp_with_trained_clock, verdict_inputs

        _refuse_for_trained_clock(
            tissue=tissue, species=species, hours=hours, probe_maps=probe_maps
        )
        known = set(given_model.features.tolist())
        reading = replace(reading, are_features=lambda names: len(known.intersection(names)) > 1)
        study = load_study(table, samples, reading)
        with prefix_errors(file_names(table)):
            stamps, logs = stamp_with_trained_clock(study, given_model, options)
        if not wants_verdicts:
            return TimeStamps(stamps)
        profiles, model = verdict_inputs(given_model, logs)
    else:
        model = model_for_species(given_model, species)
        if bioclock and model.panel.species != "mouse":
            raise InputError(f"{option('method', method)} is for mice. Leave it out for people.")
        options = options._replace(tissue=_check_tissue(tissue, model))
        study = load_study(table, samples, replace(reading, are_features=model.has_enough_genes_in))
        with prefix_errors(file_names(table)):
            if bioclock:
                return TimeStamps(_run_bioclock(study, bioclock, model, options))
            stamped = stamp_study(study, model, options)
        if not wants_verdicts:
            return TimeStamps(stamped.stamps)
        stamps, profiles = stamped.stamps, stamped.comparable_profiles(model)

    from circakit.timing.verdicts.conditions import judge_conditions, read_design

    with prefix_errors(file_names(samples) or file_names(table)):
        design = read_design(study.samples, reading, has_sheet=samples is not None)
    result = judge_conditions(stamps, profiles, design, model, options, reference)
    if verdicts_file:
        write_table(result.groups, verdicts_file)
    return result


clock = make_table_function(
    time_stamps,
    "clock",
    """Estimate the time of day at which each sample was taken: ZT for mice.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each sample: `sample`, `status`, `time_h`, its 90% interval from `low_h`
        clockwise to `high_h`, `genes_found`, and the `reason` for an uncertain time. With a sheet,
        also its `condition` and `stated_time_h`.

    Examples
    --------
    >>> genes = "Arntl Npas2 Per1 Per2 Per3 Cry1 Cry2 Nr1d1 Nr1d2 Dbp Tef".split()
    >>> dusk = pd.Series([4.5, 3.6, 7.5, 7.4, 7.5, 5.6, 7.4, 8.8, 8.9, 9.7, 9.5], genes, name="m1")
    >>> 9 < circakit.clock(dusk).time_h.item() < 13
    True

    {References}
    """,
)


def choose_bioclock(method: str, **other_options: object) -> BioClock | None:
    """Load BIO_CLOCK if it is the method, and then refuse any of the other options that is set."""
    check_choice("method", method, CLOCK_METHODS)
    if method != "bioclock":
        return None
    for name, given in other_options.items():
        if given is not None and given is not False:
            raise InputError(
                f"{option(name)} is not for {option('method', method)}, which only reads each "
                "sample alone, with its shipped weights. Leave one of them out."
            )
    return BioClock.load()


def _open_model(model: object) -> ClockModel | TrainedClock | None:
    """Turn the `model` argument into a clock of either kind."""
    if isinstance(model, ClockModel | None):
        return model
    if isinstance(model, Training):
        return model.model
    if not isinstance(model, str | os.PathLike):
        raise wrong_type("model", model, "the result of circakit.train(...), or its file's path")
    arrays = load_model(model)
    if "trained_clock" in arrays:
        return TrainedClock.load(model)
    if "alone_tissue" in arrays:
        return ClockModel.load(model)
    raise InputError(f"{model} is a circakit model, but not a clock.")


def sampling_hours(given: object) -> SamplingHours:
    """Check `hours` for two times of day, the second of which may be after midnight."""
    if given is None:
        return ALL_DAY
    wanted = "the first and the last hour of sampling, as in (8, 18)"
    if not isinstance(given, tuple | list | np.ndarray) or len(given) != 2:
        raise wrong_type("hours", given, wanted)
    start, end = (arguments.number("hours", hour, wanted) for hour in given)
    if not (0 <= start <= DAY_H and 0 <= end <= DAY_H):
        raise InputError(f"{option('hours')} takes two hours from 0 to 24, such as 8 and 18.")
    length = end - start if end >= start else end - start + DAY_H
    if length == 0:
        raise InputError(f"{option('hours')} must span some of the day, such as 8 to 18.")
    return SamplingHours(start, length)


def model_for_species(given: ClockModel | None, species: str | None) -> ClockModel:
    """Return the user's model, if it suits the species, or else the shipped one for it."""
    if species is not None:
        species = arguments.text("species", species).lower()
        check_choice("species", species, SHIPPED_CLOCKS)
    model = given or ClockModel.load(SHIPPED_FOLDER / SHIPPED_CLOCKS[species or "mouse"])
    if species not in (None, model.panel.species):
        raise InputError(f"that model is for {model.panel.species}, not {species}.")
    return model


def _check_tissue(tissue: str | None, model: ClockModel) -> str | None:
    if tissue is None:
        return None
    tissue = arguments.text("tissue", tissue).lower()
    known = [*model.tissues, BLOOD] if model.panel.species == "human" else model.tissues
    check_choice("tissue", tissue, known)
    return tissue


def _run_bioclock(
    study: Study, bioclock: BioClock, reader: ClockModel, options: ClockOptions
) -> pd.DataFrame:
    gene_indices = match_genes(
        study,
        reader,
        options.probe_maps,
        id_given=options.id_given,
        species_given=options.species_given,
    )
    values, scale = apply_scale_options(study, gene_indices, reader, options.scale, options.zeros)
    stamps = bioclock.stamp(values, gene_indices, reader, scale)
    stamps.insert(0, "sample", study.names)
    stamps.attrs.update(species="mouse", method="bioclock")
    return stamps


def _refuse_for_trained_clock(**options: object) -> None:
    for name, given in options.items():
        if given is not None:
            raise InputError(
                f"{option(name)} is for the shipped clock. A trained one knows only what it was "
                "trained on."
            )
