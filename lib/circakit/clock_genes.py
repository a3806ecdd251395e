"""The clock genes of mice and people, and the names that tables give them."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, option
from circakit.stats.arrays import Array


class Gene(NamedTuple):
    """A mouse gene and its human orthologue, whose symbol is the same in capitals."""

    symbol: str
    entrez: int
    ensembl: int  # The number that ends the ID, as 55116 does ENSMUSG00000055116.
    human_entrez: int
    human_ensembl: int
    other_symbols: tuple[str, ...] = ()


# The first this many genes of the panel are BIO_CLOCK's (Agostinelli et al. 2016).
PAPER_GENES = 16
PANEL = (
    # BIO_CLOCK's, in the paper's order.
    Gene("Arntl", 11865, 55116, 406, 133794, ("Bmal1",)),
    Gene("Per1", 18626, 20893, 5187, 179094),
    Gene("Per2", 18627, 55866, 8864, 132326),
    Gene("Per3", 18628, 28957, 8863, 49246),
    Gene("Cry1", 12952, 20038, 1407, 8405),
    Gene("Cry2", 12953, 68742, 1408, 121671),
    Gene("Nr1d1", 217166, 20889, 9572, 126368),
    Gene("Nr1d2", 353187, 21775, 9975, 174738),
    Gene("Bhlhe40", 20893, 30103, 8553, 134107, ("Bhlhb2",)),
    Gene("Bhlhe41", 79362, 30256, 79365, 123095, ("Bhlhb3",)),
    Gene("Dbp", 13170, 59824, 1628, 105516),
    Gene("Npas2", 18143, 26077, 4862, 170485),
    Gene("Tef", 21685, 22389, 7008, 167074),
    Gene("Fmo2", 55990, 40170, 2327, 94963),
    Gene("Lonrf3", 74365, 16239, 79836, 175556),
    Gene("Tsc22d3", 14605, 31431, 1831, 157514, ("Dsip1", "Dsipi")),
    # More genes that are rhythmic in many tissues.
    Gene("Clock", 12753, 29238, 9575, 134852),
    Gene("Ciart", 229599, 38550, 148523, 159208, ("Gm129", "C1orf51")),
    Gene("Nfil3", 18030, 56749, 4783, 165030),
    Gene("Rorc", 19885, 28150, 6097, 143365),
    Gene("Hlf", 217082, 3949, 3131, 108924),
    Gene("Wee1", 22390, 31016, 7465, 166483),
    Gene("Usp2", 53376, 32010, 9099, 36672),
    Gene("Cdkn1a", 12575, 23067, 1026, 124762),
    Gene("Nampt", 59027, 20572, 10135, 105835, ("Pbef1",)),
    Gene("Leo1", 235497, 42487, 123169, 166477),
    Gene("Por", 18984, 5514, 5447, 127948),
    Gene("Stk35", 67333, 37885, 140901, 125834),
    Gene("Tspan4", 64540, 25511, 7106, 214063),
    Gene("Dtx4", 207521, 39982, 23220, 110042),
    Gene("Fkbp5", 14229, 24222, 2289, 96060),
    Gene("Cirbp", 12696, 45193, 1153, 99622),
    Gene("Rbm3", 19652, 31167, 5935, 102317),
    Gene("Hsph1", 15505, 29657, 10808, 120694, ("Hsp110", "Hsp105")),
    Gene("Ypel2", 77864, 18427, 388403, 175155),
    Gene("Coq10b", 67876, 25981, 80219, 115520, ("1500041J02Rik",)),
    Gene("Rasl11a", 68895, 29641, 387496, 122035),
    Gene("Klf9", 16601, 33863, 687, 119138, ("Bteb1",)),
    Gene("Klf15", 66277, 30087, 28999, 163884),
    Gene("Zbtb16", 235320, 66687, 7704, 109906),
)
SYMBOLS = [gene.symbol for gene in PANEL]
NOT_IN_PANEL = -1

_NAME = re.compile(r"[A-Za-z0-9-]+(?:\.\d+)?")
# What tables add to a name: GFF's gene-Arntl, a remapped array's 11865_at, an Ensembl version, and
# a whole number's .0.
_DECORATION = re.compile(r"^gene[-:]|(?<=\d)_at$|(?<=\d{5})\.\d+$|(?<=\d)\.0$")
# Such as 209782_s_at.
_LETTERED_PROBE = re.compile(r"\d_[a-z]_at$")
# The signs that a cell holds several names, as in `Nr1d1 /// Thra` or `Arntl_ENSMUSG00000055116`.
_LIST_MARKS = re.compile(r"[/|;,]|_ENS(MUS)?G|ENS(MUS)?G\d{11}[._:]")
# More rows than this with Entrez IDs of the panel are no accident.
_CHANCE_MATCHES = 2


class Panel(NamedTuple):
    """The genes that a model reads, in its order."""

    species: str
    symbols: list[str]
    index_by_name: Mapping[str, int]  # Every symbol and ID of each gene, in lower case.

    def index_of(self, identifier: object) -> int:
        """Return a gene's index in the panel, or NOT_IN_PANEL.

        A list of names, such as `A /// B`, counts if just one of the panel's genes is in it.
        """
        text = str(identifier).strip()
        names = _NAME.findall(text) if _LIST_MARKS.search(text) else [text]
        keys = (_DECORATION.sub("", name.lower()) for name in names)
        indices = {self.index_by_name[key] for key in keys if key in self.index_by_name}
        return indices.pop() if len(indices) == 1 else NOT_IN_PANEL

    def indices_of(self, identifiers: Iterable[object]) -> Array:
        """Return `index_of` for each name in a table's column."""
        names = _as_names(identifiers)
        if _are_affymetrix_probes(names):
            names = ["" if name.endswith("_at") else name for name in names]
        return np.array([self.index_of(name) for name in names], dtype=int)


def _species_panel(species: str) -> Panel:
    symbols = []
    index_by_name = {}
    for index, gene in enumerate(PANEL):
        if species == "human":
            symbol = gene.symbol.upper()
            ids = (gene.human_entrez, f"ENSG{gene.human_ensembl:011d}")
        else:
            symbol = gene.symbol
            ids = (gene.entrez, f"ENSMUSG{gene.ensembl:011d}")
        symbols.append(symbol)
        for name in (symbol, *ids, *gene.other_symbols):
            index_by_name[str(name).lower()] = index
    return Panel(species, symbols, index_by_name)


MOUSE = _species_panel("mouse")
HUMAN = _species_panel("human")


def panel_indices(identifiers: Iterable[object]) -> Array:
    """Return each mouse gene's index in PANEL, or NOT_IN_PANEL."""
    return MOUSE.indices_of(identifiers)


def are_row_numbers(identifiers: Iterable[object]) -> bool:
    """Say whether a column just counts the rows, from 0 or 1, and so only looks like Entrez IDs."""
    names = _as_names(identifiers)
    return any(all(name == str(n) for n, name in enumerate(names, first)) for first in (0, 1))


def check_species(identifiers: Array, species: str, *, species_given: bool) -> None:
    """Refuse a column of the other species' IDs.

    Symbols in capitals are refused for the mouse too, unless the user named the species.
    """
    names = _as_names(identifiers)
    if species == "human":
        panel, other, other_prefix = HUMAN, MOUSE, "ENSMUSG"
    else:
        panel, other, other_prefix = MOUSE, HUMAN, "ENSG"

    suffix = "" if _are_affymetrix_probes(names) else "_at"
    numbers = set(filter(str.isdigit, (name.removesuffix(suffix) for name in names)))
    n_matches = len(panel.index_by_name.keys() & numbers)
    n_other_matches = len(other.index_by_name.keys() & numbers)
    other_entrez = n_other_matches > max(_CHANCE_MATCHES, n_matches) and not are_row_numbers(names)
    if other_entrez or any(re.match(rf"{other_prefix}\d", name) for name in names):
        raise InputError(
            f"the identifiers are {other.species}, and the model is for {species}. "
            f"Give {option('species', other.species)}."
        )

    if species == "mouse" and not species_given:
        known = [name for name in names if name.lower() in MOUSE.index_by_name]
        symbols = [
            name for name in known if name[0].isalpha() and not name.upper().startswith("ENSMUSG")
        ]
        # Most decide, since a few human symbols have small letters, as C1orf51 does.
        capitals = list(filter(str.isupper, symbols))
        if 2 * len(capitals) > len(symbols):
            raise InputError(
                f"symbols in capitals, such as {capitals[0]}, are usually human. Say which these "
                f"are, with {option('species', 'human')} or {option('species', 'mouse')}."
            )


def _as_names(identifiers: Iterable[object]) -> list[str]:
    return [str(identifier).strip() for identifier in identifiers]


def _are_affymetrix_probes(names: list[str]) -> bool:
    """Tell Affymetrix's own probes from Entrez IDs with `_at`, which a few of them look like."""
    return any(map(_LETTERED_PROBE.search, names))
