"""Telling solid tissue from blood, whose clock genes cycle too little for the model."""

import numpy as np

from circakit.clock_genes import Panel
from circakit.preprocess.scales import HIGHEST_LOG
from circakit.stats.arrays import Array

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
MARKERS = Panel(
    "human",
    [*WHITE_CELLS, *ATTACHED_CELLS],
    {
        name.lower(): place
        for place, (symbol, (entrez, ensembl)) in enumerate((WHITE_CELLS | ATTACHED_CELLS).items())
        for name in (symbol, str(entrez), f"ENSG{ensembl:011d}")
    },
)
FEWEST_MARKERS = 3
# White cells' genes over attached cells'.
BLOOD_DOUBLINGS = 5
# A table this long that lacks the attached cells' genes has had them filtered out as unexpressed.
GENOME_WIDE = 8000


def looks_like_blood(markers: Array, values: Array) -> Array:
    """For each sample. `markers` is samples by MARKERS, and `values` the whole table."""
    white, attached = np.hsplit(markers, [len(WHITE_CELLS)])
    (high, has_white), (low, has_attached) = _middle(white), _middle(attached)
    logs = np.fmax.reduce(values, axis=0) <= HIGHEST_LOG
    apart = np.where(
        logs, high - low > BLOOD_DOUBLINGS, high > 2**BLOOD_DOUBLINGS * np.fmax(low, 0)
    )
    filtered = ((~np.isnan(values)).sum(axis=0) >= GENOME_WIDE) & np.isnan(attached).all(axis=1)
    return has_white & np.where(has_attached, apart, filtered)


def _middle(levels: Array) -> tuple[Array, Array]:
    """Each row's median, and whether enough genes stand behind it."""
    count = (~np.isnan(levels)).sum(axis=1)
    return np.sort(levels, axis=1)[np.arange(len(levels)), count // 2], count >= FEWEST_MARKERS
