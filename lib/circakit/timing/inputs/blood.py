"""Telling solid tissue from blood, whose clock genes cycle too little for the model."""

import logging
import re

import numpy as np

from circakit.clock_genes import Panel, are_row_numbers
from circakit.preprocess.scales import HIGHEST_LOG
from circakit.stats.arrays import Array
from circakit.study import Study
from circakit.tables.roles import is_material_header
from circakit.timing.inputs.gene_rows import name_columns
from circakit.timing.inputs.profiles import panel_levels

log = logging.getLogger(__name__)

BLOOD = "blood"
_BLOOD_WORDS = re.compile(r"blood(?!.vessel)|pbmc|buffy|(leu[ck]o|mono|lympho)cyte", re.IGNORECASE)

# Entrez and Ensembl numbers of genes that all white cells make, and that only attached cells make.
WHITE_CELLS = {
    "PTPRC": (5788, 81237),
    "CORO1A": (11151, 102879),
    "LCP1": (3936, 136167),
    "LAPTM5": (7805, 162511),
    "CD53": (963, 143119),
}
ATTACHED_CELLS = {
    "YAP1": (10413, 137693),
    "CALD1": (800, 122786),
    "TJP1": (7082, 104067),
    "NFIB": (4781, 147862),
    "COL4A1": (1282, 187498),
    "LAMB2": (3913, 172037),
}
FEWEST_MARKERS = 3
# In blood, the white cells' genes stand at least this far above the attached cells'.
BLOOD_DOUBLINGS = 5
# A table this long that lacks the attached cells' genes has had them filtered out as unexpressed.
WHOLE_TRANSCRIPTOME_ROWS = 8000


def find_blood_samples(study: Study, species: str, tissue: str | None) -> Array:
    """Say for each sample whether it is human blood, and warn if any is.

    The evidence is the user's `tissue`, a column of the sheet, or the sample's marker genes.
    """
    is_blood = np.full(len(study.samples), tissue == BLOOD)
    if species != "human":
        return is_blood

    for header, column in study.samples.items():
        if is_material_header(header):
            is_blood |= [bool(_BLOOD_WORDS.search(str(cell))) for cell in column]
    markers = _marker_panel()
    for names in name_columns(study):
        if not are_row_numbers(names):
            levels = panel_levels(study.values, markers.indices_of(names), len(markers.symbols))
            is_blood |= _markers_show_blood(levels, study.values)

    if is_blood.any():
        log.warning(
            "%d samples are uncertain, as they seem to be blood, and the model is for solid "
            "tissues. `circakit train` fits a clock to timed samples of blood.",
            is_blood.sum(),
        )
    return is_blood


def _marker_panel() -> Panel:
    markers = WHITE_CELLS | ATTACHED_CELLS
    indices = {}
    for index, (symbol, (entrez, ensembl)) in enumerate(markers.items()):
        for name in (symbol, str(entrez), f"ENSG{ensembl:011d}"):
            indices[name.lower()] = index
    return Panel("human", list(markers), indices)


def _markers_show_blood(levels: Array, values: Array) -> Array:
    """Judge each sample by `levels` (samples, markers). `values` is the whole table."""
    white, attached = np.hsplit(levels, [len(WHITE_CELLS)])
    white_median, has_white = _median_marker(white)
    attached_median, has_attached = _median_marker(attached)
    are_logs = np.fmax.reduce(values, axis=0) <= HIGHEST_LOG
    far_apart = np.where(
        are_logs,
        white_median - attached_median > BLOOD_DOUBLINGS,
        white_median > 2**BLOOD_DOUBLINGS * np.fmax(attached_median, 0),
    )
    whole_transcriptome = (~np.isnan(values)).sum(axis=0) >= WHOLE_TRANSCRIPTOME_ROWS
    filtered_out = whole_transcriptome & np.isnan(attached).all(axis=1)
    return has_white & np.where(has_attached, far_apart, filtered_out)


def _median_marker(levels: Array) -> tuple[Array, Array]:
    """Return each sample's upper median, and whether enough markers stand behind it."""
    n_measured = (~np.isnan(levels)).sum(axis=1)
    median = np.sort(levels, axis=1)[np.arange(len(levels)), n_measured // 2]
    return median, n_measured >= FEWEST_MARKERS
