"""Listing every mouse expression series in GEO, through NCBI's E-utilities."""

import json
import logging
import os
from functools import partial

from circakit.remote.sources import DownloadError, TransientError
from circakit.remote.transport import read_text, with_retries

log = logging.getLogger(__name__)

SEARCH_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
MOUSE_EXPRESSION_QUERY = (
    'gse[ETYP] AND "Mus musculus"[Organism] AND ("expression profiling by array"[DataSet Type] '
    'OR "expression profiling by high throughput sequencing"[DataSet Type])'
)
SERIES_PER_PAGE = 5000
# E-utilities knows the series GSEn by the number 200,000,000 + n.
SERIES_UIDS = range(200_000_001, 300_000_000)


def mouse_series() -> list[str]:
    """List the series in order of accession. Fewer than NCBI's own count is an error."""
    uids: set[int] = set()
    start = 0
    count = 1  # Until the first page gives the real count.
    while start < count:
        count, page = with_retries(partial(_fetch_page, start))
        if uids.issuperset(page):
            break
        uids.update(page)
        start += len(page)
        log.info("Listed %d of %d series.", len(uids), count)
    if not uids or len(uids) < count:
        raise DownloadError(f"E-utilities listed {len(uids)} of its {count} series. Try again.")
    return [f"GSE{uid - SERIES_UIDS.start + 1}" for uid in sorted(uids) if uid in SERIES_UIDS]


def batch_of(series: list[str], number: int, batches: int) -> list[str]:
    """Return one batch of the series. `number` counts from 1.

    The batch goes by the accession, so that a series stays in it as GEO grows.
    """
    return [name for name in series if int(name.removeprefix("GSE")) % batches == number - 1]


def _fetch_page(start: int) -> tuple[int, list[int]]:
    """Return the number of series that the search finds, and one page of their UIDs."""
    query = {
        "db": "gds",
        "term": MOUSE_EXPRESSION_QUERY,
        "retmode": "json",
        "retstart": start,
        "retmax": SERIES_PER_PAGE,
        "tool": "circakit",
    }
    for name in ("email", "api_key"):
        # To NCBI, an empty api_key is an error.
        if value := os.getenv(f"NCBI_{name.upper()}"):
            query[name] = value
    try:
        result = json.loads(read_text(SEARCH_URL, query))["esearchresult"]
        return int(result["count"]), [int(uid) for uid in result["idlist"]]
    except (ValueError, KeyError, TypeError):
        # The reply is not shown, since NCBI's errors repeat the caller's key or address.
        raise TransientError(f"{SEARCH_URL} answered with an error in place of a list.") from None
