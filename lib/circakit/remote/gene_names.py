"""Gene symbols for Ensembl and Entrez IDs, from Ensembl through Stephen Turner's annotables."""

import logging
import warnings

import pandas as pd

from circakit.errors import InputError, check_choice, format_names, option
from circakit.files import atomic_write
from circakit.remote.download import fetch
from circakit.remote.sources import cached_path
from circakit.tables.cells import clean_labels

log = logging.getLogger(__name__)

ANNOTABLES_URL = (
    "https://raw.githubusercontent.com/stephenturner/annotables/"
    "d2e86c7e2ca024d332e0b77db208ae685f59a527/data"
)
ANNOTABLES_FILES = {
    "mouse": ("grcm38.rda", "a2a24be672f70829ebf666a531621c201486c29f38fa883403c3c2a0c7d1c746"),
    "human": ("grch38.rda", "3bc604e67fb1ae4fd51c47612c7dc38f936dd889905724803290e5ff39634c45"),
    "rat": ("rnor6.rda", "c06a78f800b2b9dfe1137d9c5cda9a357ece068a92af73b750bd4e1f414fe517"),
}


def look_up_symbols(names: pd.DataFrame, species: str) -> pd.Series:
    """Look up each row's symbol, which is NaN for an unknown ID.

    The IDs come from the first column of `names` in which half are known, or else from the column
    in which most are.
    """
    check_choice("species", species, ANNOTABLES_FILES)
    symbol_by_id = gene_names(species)
    candidates = []
    for _, column in names.items():
        ids = pd.Series(clean_labels(column), names.index)
        unversioned = ids.str.replace(r"(?<=\d)\.\d+$", "", regex=True)
        candidates.append(unversioned.map(symbol_by_id))
    best = max(candidates, key=lambda symbols: min(symbols.count(), len(symbols) / 2))
    if not best.count():
        raise InputError(
            f"{option('symbols', species)} needs {species} Ensembl or Entrez IDs, but the features "
            f"are {format_names(names.iloc[:, 0], 3)}."
        )
    log.info("Found the symbols of %d of the %d features.", best.count(), len(best))
    return best


def gene_names(species: str) -> pd.Series:
    """Return a species' gene symbols, indexed by their Ensembl and Entrez IDs.

    Parsing R's file takes seconds, so the two columns are kept beside it in the cache.
    """
    name, sha256 = ANNOTABLES_FILES[species]
    url = f"{ANNOTABLES_URL}/{name}"
    parsed = cached_path(url).with_suffix(".symbols.tsv")
    if not parsed.is_file():
        import rdata

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About R's tibbles, which are read as plain frames.
            (genes,) = rdata.read_rda(fetch(url, sha256)).values()
        pairs = genes.astype({"entrez": "Int64"}).melt("symbol", ["ensgene", "entrez"]).dropna()
        pairs = pairs[pairs.symbol != ""].drop_duplicates("value")
        with atomic_write(parsed) as temporary:
            pairs.to_csv(temporary, sep="\t", columns=["value", "symbol"], index=False)
    return pd.read_csv(parsed, sep="\t", dtype=str, na_filter=False).set_index("value")["symbol"]
