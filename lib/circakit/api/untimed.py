"""Reading the table and the options of `circakit detect --untimed`."""

import logging
from dataclasses import replace

from circakit.api.clock import model_for_species, sampling_hours
from circakit.errors import prefix_errors
from circakit.rhythms.options import PrepareOptions
from circakit.study import Study
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.timing.clock import ClockOptions
from circakit.timing.shipped.model import ClockModel
from circakit.timing.verdicts.conditions import describe_samples

log = logging.getLogger(__name__)


def read_untimed(
    table: Table,
    samples: Samples,
    reading: ReadOptions,
    options: PrepareOptions,
    species: str | None,
    hours: object,
) -> tuple[Study, ClockModel, ClockOptions]:
    """Read samples with their sheet, and choose the clock that will time them."""
    clock = model_for_species(None, species)
    timing = ClockOptions(
        cohort=True,
        scale=options.scale,
        zeros=options.zeros,
        id_given=bool(reading.id),
        species_given=species is not None,
        hours=sampling_hours(hours),
    )
    reading = replace(reading, timed=False, are_features=clock.has_enough_genes_in)
    study = load_study(table, samples, reading)
    stated = [name for name in study.samples.columns if header_role(str(name)) is Role.TIME]
    if stated:
        log.warning("The times in %r are not used: they are inferred instead.", stated[0])
    sheet = study.samples.drop(columns=stated).assign(time_h=0.0)
    with prefix_errors(file_names(samples) or file_names(table)):
        sheet = describe_samples(sheet, reading, has_sheet=samples is not None)
    return replace(study, samples=sheet), clock, timing
