"""The steps of `circakit clock`, from a Study to a time for each sample."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from circakit.clock_genes import Panel
from circakit.errors import InputError, format_names, option
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.timing.hours import ALL_DAY, SamplingHours
from circakit.timing.inputs.blood import find_blood_samples
from circakit.timing.inputs.gene_rows import match_genes
from circakit.timing.inputs.scales import apply_scale_options, has_enough_genes, read_profiles
from circakit.timing.shipped.model import ClockModel
from circakit.timing.stamps import MAYBE_CT, TimeEstimates, mark_uncertain, stamp_table

log = logging.getLogger(__name__)

FEWEST_IN_COHORT = 4


class ClockOptions(NamedTuple):
    """The options of `circakit clock` that bear on the samples' times."""

    cohort: bool = False
    tissue: str | None = None
    scale: str = "auto"
    zeros: str = "auto"
    probe_maps: PathLike | None = None
    id_given: bool = False  # Whether the user named the column of genes.
    species_given: bool = False
    hours: SamplingHours = ALL_DAY


class StampedStudy(NamedTuple):
    """A study's stamps, with the inputs that a verdict on its conditions needs again."""

    stamps: pd.DataFrame
    values: Array  # (rows, samples), with NaN for gaps.
    gene_indices: Array  # Each row's index in the model's panel, or -1.
    scale: str
    is_blood: Array  # (samples,)

    def comparable_profiles(self, model: ClockModel) -> Array:
        """Read all the samples on one scale, with NaN for blood and for possible Ct values."""
        profiles, _, maybe_ct = read_profiles(
            self.values, self.gene_indices, model, self.scale, one_scale=True
        )
        return np.where((self.is_blood | maybe_ct)[:, None], np.nan, profiles)


def stamp_study(study: Study, model: ClockModel, options: ClockOptions) -> StampedStudy:
    """Estimate the time of day of each of a study's samples, with the shipped kind of clock."""
    gene_indices = match_genes(
        study,
        model,
        options.probe_maps,
        id_given=options.id_given,
        species_given=options.species_given,
    )
    _log_what_was_read(study, gene_indices, model.panel)
    values, scale = apply_scale_options(study, gene_indices, model, options.scale, options.zeros)
    stamps = stamp_values(
        values,
        gene_indices,
        model,
        cohort=options.cohort,
        tissue=options.tissue,
        scale=scale,
        hours=options.hours,
    )
    is_blood = find_blood_samples(study, model.panel.species, options.tissue)
    stamps = mark_uncertain(stamps, is_blood, "blood, which the model is not for")
    stamps.insert(0, "sample", study.names)
    stamps.attrs["species"] = model.panel.species
    return StampedStudy(stamps, values, gene_indices, scale, is_blood)


def stamp_values(
    values: Array,
    gene_indices: Array,
    model: ClockModel,
    *,
    cohort: bool = False,
    tissue: str | None = None,
    scale: str = "auto",
    hours: SamplingHours = ALL_DAY,
) -> pd.DataFrame:
    """Give a stamp to each column of `values`, which is (rows, samples).

    `gene_indices` has each row's index in the model's panel, or -1. Without `cohort`, no sample
    affects another's answer.
    """
    samples = read_profiles(values, gene_indices, model, scale, one_scale=cohort)
    usable = has_enough_genes(samples.profiles, model)
    if cohort:
        check_cohort_size(usable)

    time, margin = np.full((2, len(usable)), np.nan)
    reliable = np.zeros(len(usable), dtype=bool)
    reason = np.full(len(usable), "", dtype=object)
    if usable.any():
        time[usable], reliable[usable], margin[usable], reason[usable] = model.predict(
            samples.profiles[usable], cohort=cohort, tissue=tissue, hours=hours
        )
    stamps = stamp_table(TimeEstimates(time, reliable, margin, reason), usable, samples.genes_found)

    if samples.maybe_ct.any():
        log.warning(
            "%d samples are uncertain, as their values could be qPCR thresholds (Ct or delta Ct), "
            "where lower means more. Give %s if they are, or else %s.",
            samples.maybe_ct.sum(),
            option("scale", "ct"),
            option("scale", "as-is"),
        )
    return mark_uncertain(stamps, samples.maybe_ct, MAYBE_CT)


def check_cohort_size(usable: Array) -> None:
    """Refuse a cohort with too few `usable` samples to show its own baseline."""
    if usable.sum() < FEWEST_IN_COHORT:
        raise InputError(
            f"a cohort needs {FEWEST_IN_COHORT} samples or more with enough clock genes, but there "
            f"are {usable.sum()}. Leave out {option('cohort', True)} to read each sample alone."
        )


def _log_what_was_read(study: Study, gene_indices: Array, panel: Panel) -> None:
    absent = [symbol for index, symbol in enumerate(panel.symbols) if index not in gene_indices]
    log.info(
        "Read %d samples, taken to be %s, with %d of the model's %d genes%s.",
        len(study.samples),
        "human solid tissue" if panel.species == "human" else panel.species,
        len(panel.symbols) - len(absent),
        len(panel.symbols),
        f" (lacking {format_names(absent)})" if absent else "",
    )
