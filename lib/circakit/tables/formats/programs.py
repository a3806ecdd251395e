"""What featureCounts, HTSeq, STAR, MaxQuant and GEO add to their tables."""

import logging
import re
from collections.abc import Collection

import pandas as pd

from circakit.errors import format_names
from circakit.tables import cells
from circakit.tables.formats.series_matrix import SeriesHeader
from circakit.tables.roles import Role, header_role
from circakit.tables.samples.stated_time import stated_hours

log = logging.getLogger(__name__)

HTSEQ_ROWS = (
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned"),
    "__alignment_not_unique",
)
STAR_ROWS = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
FEATURECOUNTS_COLUMNS = ["geneid", "chr", "start", "end", "strand", "length"]
# MaxQuant gives several of these for each sample. The first that a file has is the best.
MAXQUANT_MEASURES = (
    *("lfq_intensity", "reporter_intensity_corrected", "ratio_h_l_normalized"),
    *("intensity", "ibaq"),
)
MAXQUANT_NAMES = (
    *("protein_ids", "majority_protein_ids", "protein_names", "gene_names", "fasta_headers"),
    *("reverse", "potential_contaminant", "only_identified_by_site"),
)
_ALIGNMENT_FILE = re.compile(
    r"(?:.*[/\\])?(.+?)(?:[._]?(?:Aligned|sorted|dedup)\S*)?\.(?:bam|sam|cram)"
)
_MEASURE_PREFIX = re.compile(
    rf"^({'|'.join(MAXQUANT_MEASURES).replace('_', '[ ./]')})[ .](?=.)", re.IGNORECASE
)


def short_name(header: str) -> str:
    """Return a sample's name without its BAM file's folder and ending, or MaxQuant's measure."""
    if match := _ALIGNMENT_FILE.fullmatch(header):
        return match[1]
    return _MEASURE_PREFIX.sub("", header)


def is_maxquant(table: pd.DataFrame) -> bool:
    """Say whether a table is MaxQuant's proteinGroups.txt."""
    if "protein_ids" not in map(cells.normalise_header, table.columns[:3]):
        return False
    return any(_MEASURE_PREFIX.match(str(header)) for header in table.columns)


def drop_bookkeeping(table: pd.DataFrame, sheet_names: Collection[str]) -> pd.DataFrame:
    """Drop the rows and columns that a program adds to its measurements."""
    first_column = table.iloc[:, 0]
    if (unassigned := first_column.isin(HTSEQ_ROWS + STAR_ROWS)).any():
        log.info(
            "Left out the reads that were assigned to no gene: %s.",
            format_names(first_column[unassigned]),
        )
        table = table[~unassigned]
    if list(map(cells.normalise_header, table.columns[:6])) == FEATURECOUNTS_COLUMNS:
        return table.drop(columns=table.columns[1:6])
    return _keep_maxquant_measure(table, sheet_names) if is_maxquant(table) else table


def _keep_maxquant_measure(table: pd.DataFrame, sheet_names: Collection[str]) -> pd.DataFrame:
    """Keep the proteins' names, and the measure that the sheet lists or else the best one."""
    headers = cells.clean_labels(table.columns)
    measures = {
        header: cells.normalise_header(match[1])
        for header in headers
        if (match := _MEASURE_PREFIX.match(header))
    }
    chosen = {measure for header, measure in measures.items() if header in sheet_names}
    if not chosen:
        chosen = {next(measure for measure in MAXQUANT_MEASURES if measure in measures.values())}
    log.info("Used MaxQuant's %s columns.", format_names(sorted(chosen)))
    keep = [
        measures.get(header) in chosen
        or header in sheet_names
        or cells.normalise_header(header) in MAXQUANT_NAMES
        for header in headers
    ]
    return table.loc[:, keep]


def geo_sample_sheet(header: SeriesHeader) -> pd.DataFrame:
    """Make a sample sheet of a GEO series, with a column for each of its characteristics."""
    sheet = pd.DataFrame(
        {
            "sample": header.samples,
            "title": header.first("title"),
            "description": header.first("description"),
            "platform": header.first("platform_id"),
            "organism": [", ".join(sorted(species)) for species in header.species],
            "channels": header.first("channel_count"),
            "time_h": stated_hours(header),
        }
    )
    characteristics = pd.DataFrame(
        [_parse_characteristics(entries) for entries in header.cells("characteristics_ch1")]
    )
    # GEO's other times may count from a treatment, so only a stated ZT or CT is the time.
    keep = [
        name not in sheet.columns and header_role(name) is not Role.TIME for name in characteristics
    ]
    return sheet.join(characteristics.loc[:, keep])


def _parse_characteristics(entries: list[str]) -> dict[str, str]:
    """Parse one sample's entries of the form `key: value`."""
    characteristics = {}
    for entry in entries:
        key, _, value = entry.partition(":")
        if value:
            characteristics[key.strip()] = value.strip()
    return characteristics
