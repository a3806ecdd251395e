"""Finding the model's genes among a table's rows."""

import numpy as np

from circakit.clock_genes import NOT_IN_PANEL, SYMBOLS, are_row_numbers, check_species
from circakit.errors import InputError, format_names, option
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.layout.identifiers import text_columns
from circakit.timing.shipped.model import ClockModel

ORGANISMS = {"mouse": "Mus musculus", "human": "Homo sapiens"}


def match_genes(
    study: Study,
    model: ClockModel,
    probe_maps: PathLike | None,
    *,
    id_given: bool,
    species_given: bool,
) -> Array:
    """Return each row's index in the model's panel, or -1, and refuse another species' genes.

    The names come from the column that matches the most genes, unless the user chose one.
    """
    is_series_matrix = {"organism", "platform", "channels"} <= set(study.samples)
    if is_series_matrix:
        return _match_probes(study, model, probe_maps)

    panel = model.panel
    columns = name_columns(study)
    allowed = columns[:1] if id_given else columns
    candidates = [names for names in allowed if not are_row_numbers(names)]
    if not candidates:
        raise InputError("no column names the genes. Put their symbols or IDs in the first.")
    matches = [panel.indices_of(names) for names in candidates]
    best = int(np.argmax([len(set(indices)) for indices in matches]))

    # Another species' IDs are refused in any column, but capitals only in the one that is used.
    for names in columns:
        check_species(names, panel.species, species_given=True)
    check_species(candidates[best], panel.species, species_given=species_given)
    if (matches[best] < 0).all() and (panel.indices_of(study.names) >= 0).any():
        raise InputError(
            f"the genes are in columns, but fewer than {model.fewest_genes} of them are clock "
            "genes that the model knows."
        )
    return matches[best]


def name_columns(study: Study) -> list[Array]:
    """List the columns that could name the genes, starting with the identifiers."""
    return [study.ids, *(study.features[name].to_numpy() for name in text_columns(study))]


def _match_probes(study: Study, model: ClockModel, probe_maps: PathLike | None) -> Array:
    """Match the probes of a GEO series matrix, by an annotation that is already on disk."""
    # Imported here, since other tables need none of the code for downloads.
    from circakit.remote.geo import addresses, annotation

    _check_series_matrix(study, model.panel.species)
    platform = addresses.parse_accession(study.samples["platform"][0], "GPL")
    folder = addresses.probe_maps_folder(probe_maps)
    annotation.check_probe_maps(folder)
    probes = annotation.panel_probes(platform, folder, download=False)
    if probes is None:
        raise InputError(
            f"its probes cannot be matched to genes without an annotation. Give a folder that "
            f"holds {platform}.tsv.gz ({option('probe_maps')}), or let `circakit geo` download one."
        )
    # The annotation's indices are those of the mouse panel, which need not be this model's.
    indices = {probe: model.panel.index_of(SYMBOLS[index]) for probe, index in probes.items()}
    return np.array([indices.get(probe, NOT_IN_PANEL) for probe in study.ids])


def _check_series_matrix(study: Study, species: str) -> None:
    organisms = study.samples["organism"]
    others = organisms[organisms != ORGANISMS[species]]
    if others.size:
        message = (
            f"it has samples of {format_names(others.unique())}, and the model is for {species}."
        )
        for name, organism in ORGANISMS.items():
            if set(organisms) == {organism}:
                message += f" Give {option('species', name)}."
        raise InputError(message)
    if not study.samples["channels"].isin(["", "1"]).all():
        raise InputError("its arrays have two colours, and the model cannot read their ratios.")
