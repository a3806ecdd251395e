"""Finding a clock's genes among a table's rows, and its samples of blood."""

import re

import numpy as np

from circakit.clock_genes import NOT_IN_PANEL, SYMBOLS, are_row_numbers, check_species
from circakit.errors import InputError, format_names, option
from circakit.files import PathLike
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.layout.identifiers import text_columns
from circakit.timing.blood import MARKERS, looks_like_blood
from circakit.timing.model import ClockModel
from circakit.timing.profiles import panel_levels

ORGANISMS = {"mouse": "Mus musculus", "human": "Homo sapiens"}
_MATERIAL = re.compile(r"tissue|source|cell.?type|material", re.IGNORECASE)
_BLOOD = re.compile(r"blood(?!.vessel)|pbmc|buffy|(leu[ck]o|mono|lympho)cyte", re.IGNORECASE)


def gene_places(
    study: Study, model: ClockModel, id: str | None, probe_maps: PathLike | None, *, declared: bool
) -> Array:
    """Each row's place in the model's panel. `declared` is whether the user named the species."""
    if {"organism", "platform", "channels"} <= set(study.samples):
        return _by_probes(study, model, probe_maps)
    panel, columns = model.panel, _columns_of_names(study)
    candidates = [own for own in columns[: 1 if id else None] if not are_row_numbers(own)]
    if not candidates:
        raise InputError("no column names the genes. Put their symbols or IDs in the first.")
    matches = [panel.indices_of(names) for names in candidates]
    best = int(np.argmax([len(set(places)) for places in matches]))
    for names in columns:
        check_species(names, panel.species, declared=True)
    check_species(candidates[best], panel.species, declared=declared)
    if (matches[best] < 0).all() and (panel.indices_of(study.names) >= 0).any():
        raise InputError(
            f"the genes are in columns, but under {model.fewest_genes} are the model's."
        )
    return matches[best]


def blood_samples(study: Study) -> Array:
    """By what the sheet says of their material, or by their genes."""
    found = np.zeros(len(study.samples), dtype=bool)
    for name, column in study.samples.items():
        if _MATERIAL.search(str(name)):
            found |= [bool(_BLOOD.search(str(cell))) for cell in column]
    for names in _columns_of_names(study):
        if not are_row_numbers(names):
            markers = panel_levels(study.values, MARKERS.indices_of(names), len(MARKERS.symbols))
            found |= looks_like_blood(markers, study.values)
    return found


def _columns_of_names(study: Study) -> list[Array]:
    return [study.ids, *(study.features[name].to_numpy() for name in text_columns(study))]


def _by_probes(study: Study, model: ClockModel, probe_maps: PathLike | None) -> Array:
    """For a GEO series matrix."""
    from circakit.remote.geo import addresses, annotation

    samples, species = study.samples, model.panel.species
    if (others := samples["organism"][samples["organism"] != ORGANISMS[species]]).size:
        fitting = [name for name, own in ORGANISMS.items() if set(samples["organism"]) == {own}]
        raise InputError(
            f"it has samples of {format_names(others.unique())}, and the model is for {species}."
            + "".join(f" Give {option('species', name)}." for name in fitting)
        )
    if not samples["channels"].isin(["", "1"]).all():
        raise InputError("its arrays have two colours, and the model cannot read their ratios.")
    platform = addresses.checked(samples["platform"][0], "GPL")
    annotation.check_probe_maps(folder := addresses.probe_maps_folder(probe_maps))
    if (probes := annotation.panel_probes(platform, folder, download=False)) is None:
        raise InputError(
            f"nothing at hand names the genes of its platform. Give a folder that holds "
            f"{platform}.tsv.gz ({option('probe_maps')}), or let `circakit geo` download them."
        )
    own = {probe: model.panel.index_of(SYMBOLS[place]) for probe, place in probes.items()}
    return np.array([own.get(probe, NOT_IN_PANEL) for probe in study.ids])
