"""Mouse clock genes, and the names that tables give them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from circakit.errors import InputError, option
from circakit.stats.arrays import Array


class Gene(NamedTuple):
    symbol: str
    entrez: int
    ensembl: int
    human_entrez: int | None = None
    other_symbols: tuple[str, ...] = ()


PAPER_GENES = 16
PANEL = (
    # BIO_CLOCK's, in the paper's order.
    Gene("Arntl", 11865, 55116, 406, ("Bmal1",)),
    Gene("Per1", 18626, 20893, 5187),
    Gene("Per2", 18627, 55866, 8864),
    Gene("Per3", 18628, 28957, 8863),
    Gene("Cry1", 12952, 20038, 1407),
    Gene("Cry2", 12953, 68742, 1408),
    Gene("Nr1d1", 217166, 20889, 9572),
    Gene("Nr1d2", 353187, 21775, 9975),
    Gene("Bhlhe40", 20893, 30103, 8553, ("Bhlhb2",)),
    Gene("Bhlhe41", 79362, 30256, 79365, ("Bhlhb3",)),
    Gene("Dbp", 13170, 59824, 1628),
    Gene("Npas2", 18143, 26077, 4862),
    Gene("Tef", 21685, 22389, 7008),
    Gene("Fmo2", 55990, 40170, 2327),
    Gene("Lonrf3", 74365, 16239, 79836),
    Gene("Tsc22d3", 14605, 31431, 1831, ("Dsip1",)),
    # More genes that are rhythmic in many tissues.
    Gene("Clock", 12753, 29238),
    Gene("Ciart", 229599, 38550, other_symbols=("Gm129",)),
    Gene("Nfil3", 18030, 56749),
    Gene("Rorc", 19885, 28150),
    Gene("Hlf", 217082, 3949),
    Gene("Wee1", 22390, 31016),
    Gene("Usp2", 53376, 32010),
    Gene("Cdkn1a", 12575, 23067),
    Gene("Nampt", 59027, 20572),
    Gene("Leo1", 235497, 42487),
    Gene("Por", 18984, 5514),
    Gene("Stk35", 67333, 37885),
    Gene("Tspan4", 64540, 25511),
    Gene("Dtx4", 207521, 39982),
    Gene("Fkbp5", 14229, 24222),
    Gene("Cirbp", 12696, 45193),
    Gene("Rbm3", 19652, 31167),
    Gene("Hsph1", 15505, 29657, other_symbols=("Hsp110",)),
    Gene("Ypel2", 77864, 18427),
    Gene("Coq10b", 67876, 25981),
    Gene("Rasl11a", 68895, 29641),
    Gene("Klf9", 16601, 33863),
    Gene("Klf15", 66277, 30087),
    Gene("Zbtb16", 235320, 66687),
)
SYMBOLS = [gene.symbol for gene in PANEL]
NOT_IN_PANEL = -1

_PLACES = {
    name.lower(): place
    for place, gene in enumerate(PANEL)
    for name in (gene.symbol, str(gene.entrez), f"ENSMUSG{gene.ensembl:011d}", *gene.other_symbols)
}
_NAME = re.compile(r"[A-Za-z0-9-]+(?:\.\d+)?")
_VERSION = re.compile(r"(?<=\d{5})\.\d+$")
_LIST_MARKS = re.compile(r"[/|;,]|_ENSMUSG|(?<=ENSMUSG\d{11})[._:]")


def place_of(identifier: object) -> int:
    """The gene's place in PANEL. A list of names (`A /// B`) counts if it has one panel gene."""
    text = str(identifier).strip()
    names = _NAME.findall(text) if _LIST_MARKS.search(text) else [text]
    keys = (_VERSION.sub("", name).lower() for name in names)
    places = {_PLACES[key] for key in keys if key in _PLACES}
    return places.pop() if len(places) == 1 else NOT_IN_PANEL


def places_of(identifiers: Iterable[object]) -> Array:
    return np.array([place_of(identifier) for identifier in identifiers], dtype=int)


def check_mouse(identifiers: Array, declared: bool) -> None:
    names = [str(identifier).strip() for identifier in identifiers]
    human = {str(gene.human_entrez) for gene in PANEL if gene.human_entrez}
    # Row numbers include every small Entrez ID, the human ones too.
    counting = any(names == [str(n + first) for n in range(len(names))] for first in (0, 1))
    entrez = len(human.intersection(names)) > 2 and not counting
    if entrez or any(re.match(r"ENSG\d", name) for name in names):
        raise InputError("the identifiers are human, and the model is for mouse.")
    symbols = [name for name in names if name.lower() in _PLACES and name[0].isalpha()]
    symbols = [name for name in symbols if not name.upper().startswith("ENSMUSG")]
    if symbols and all(map(str.isupper, symbols)) and not declared:
        raise InputError(
            f"symbols in capitals, such as {symbols[0]}, are usually human, and the model is for "
            f"mouse. If these are mouse samples, say so with {option('species', 'mouse')}."
        )
