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
_ALIGNMENT = re.compile(r"(?:.*[/\\])?(.+?)(?:[._]?(?:Aligned|sorted|dedup)\S*)?\.(?:bam|sam|cram)")
_MEASURE = re.compile(rf"^({'|'.join(MAXQUANT_MEASURES).replace('_', '[ ./]')})[ .](?=.)", re.I)


def short_name(label: str) -> str:
    """A sample's name, without the folder and ending of its BAM file, or MaxQuant's measure."""
    return match[1] if (match := _ALIGNMENT.fullmatch(label)) else _MEASURE.sub("", label)


def is_maxquant(table: pd.DataFrame) -> bool:
    keys = set(map(cells.normalise_header, table.columns[:3]))
    return "protein_ids" in keys and any(_MEASURE.match(str(label)) for label in table.columns)


def measurements_of(table: pd.DataFrame, listed: Collection[str]) -> pd.DataFrame:
    """Without a program's rows and columns of bookkeeping. `listed` columns are always kept."""
    if (unassigned := table.iloc[:, 0].isin(HTSEQ_ROWS + STAR_ROWS)).any():
        log.info("Left out the reads of no gene: %s.", format_names(table.iloc[:, 0][unassigned]))
        table = table[~unassigned]
    if list(map(cells.normalise_header, table.columns[:6])) == FEATURECOUNTS_COLUMNS:
        return table.drop(columns=table.columns[1:6])
    return _maxquant(table, listed) if is_maxquant(table) else table


def _maxquant(table: pd.DataFrame, listed: Collection[str]) -> pd.DataFrame:
    labels = cells.labels(table)
    kinds = [
        cells.normalise_header(match[1]) if (match := _MEASURE.match(each)) else ""
        for each in labels
    ]
    chosen = {kind for kind, label in zip(kinds, labels, strict=True) if kind and label in listed}
    chosen = chosen or {next(kind for kind in MAXQUANT_MEASURES if kind in kinds)}
    log.info("Of MaxQuant's measures, read %s.", format_names(sorted(chosen)))
    kept = [
        kind in chosen or label in listed or cells.normalise_header(label) in MAXQUANT_NAMES
        for kind, label in zip(kinds, labels, strict=True)
    ]
    return table.loc[:, kept]


def geo_samples(header: SeriesHeader) -> pd.DataFrame:
    """A sample sheet, with a column for each `key: value` among the characteristics."""
    characteristics = [
        {key.strip(): text.strip() for key, _, text in (c.partition(":") for c in own) if text}
        for own in header.cells("characteristics_ch1")
    ]
    sheet = pd.DataFrame(
        {
            "sample": header.samples,
            "title": header.first("title"),
            "description": header.first("description"),
            "platform": header.first("platform_id"),
            "organism": [", ".join(sorted(own)) for own in header.species],
            "channels": header.first("channel_count"),
            "time_h": stated_hours(header),
        }
    )
    # GEO's other times may count from a treatment, so only a stated ZT or CT is the time.
    others = pd.DataFrame(characteristics).loc[:, lambda own: ~own.columns.isin(sheet.columns)]
    return sheet.join(others.loc[:, [header_role(name) is not Role.TIME for name in others]])
