"""Every mouse expression series in GEO, from E-utilities."""

import json
import logging
import os
from functools import partial

from circakit.remote.sources import DownloadError, TransientError
from circakit.remote.transport import read_text, with_retries

log = logging.getLogger(__name__)

SEARCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
MOUSE_EXPRESSION = (
    'gse[ETYP] AND "Mus musculus"[Organism] AND ("expression profiling by array"[DataSet Type] '
    'OR "expression profiling by high throughput sequencing"[DataSet Type])'
)
PAGE = 5000
SERIES_UIDS = range(200_000_001, 300_000_000)


def mouse_series() -> list[str]:
    """In order of accession. A list that falls short of NCBI's own count is an error."""
    uids: set[int] = set()
    start, count = 0, 1
    while start < count:
        count, page = with_retries(partial(_page, start))
        if uids.issuperset(page):
            break
        uids.update(page)
        start += len(page)
        log.info("Listed %d of %d series.", len(uids), count)
    if not uids or len(uids) < count:
        raise DownloadError(f"E-utilities listed {len(uids)} of its {count} series. Try again.")
    return [f"GSE{uid - SERIES_UIDS.start + 1}" for uid in sorted(uids) if uid in SERIES_UIDS]


def batch_of(series: list[str], number: int, batches: int) -> list[str]:
    """By accession, so that a series stays in its batch as GEO grows. `number` counts from 1."""
    return [name for name in series if int(name.removeprefix("GSE")) % batches == number - 1]


def _page(start: int) -> tuple[int, list[int]]:
    query = {
        "db": "gds",
        "term": MOUSE_EXPRESSION,
        "retmode": "json",
        "retstart": start,
        "retmax": PAGE,
        "tool": "circakit",
    }
    # An empty api_key is an error.
    query |= {
        name: value for name in ("email", "api_key") if (value := os.getenv(f"NCBI_{name.upper()}"))
    }
    try:
        result = json.loads(read_text(SEARCH, query))["esearchresult"]
        return int(result["count"]), [int(uid) for uid in result["idlist"]]
    except (ValueError, KeyError, TypeError):
        # The reply is not shown, since NCBI's errors repeat the caller's key or address.
        raise TransientError(f"{SEARCH} answered with an error in place of a list.") from None
