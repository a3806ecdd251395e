"""What quantifiers, instruments' software and GEO add to their tables, and how it is taken off."""

import logging
import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from circakit.errors import format_names
from circakit.tables import cells, roles
from circakit.tables.formats import qpcr
from circakit.tables.formats.lines import PREVIEW_LINES, Line
from circakit.tables.formats.series_matrix import SeriesHeader
from circakit.tables.options import ReadOptions
from circakit.tables.roles import Role, header_role
from circakit.tables.samples.stated_time import stated_hours

log = logging.getLogger(__name__)

HTSEQ_ROWS = (
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned"),
    "__alignment_not_unique",
)
STAR_ROWS = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
STAR_COLUMNS = ["id", "unstranded", "forward", "reverse"]
# A library is stranded if one strand has this many times the other's reads.
STRAND_RATIO = 4
# The column of reads in each quantifier's file for one sample, by the headers that it starts with.
QUANTIFIERS: dict[tuple[str, ...], tuple[str, str]] = {
    ("name", "length", "effectivelength"): ("salmon", "NumReads"),
    ("target_id", "length", "eff_length"): ("kallisto", "est_counts"),
    ("gene_id", "transcript_id_s", "length"): ("RSEM", "expected_count"),
    ("transcript_id", "gene_id", "length"): ("RSEM", "expected_count"),
}
# What they call that file, in the sample's folder.
QUANTIFIER_FILES = ("quant.sf", "abundance.tsv", "ReadsPerGene.out.tab")
FEATURECOUNTS_COLUMNS = ["geneid", "chr", "start", "end", "strand", "length"]
# MaxQuant gives several of these for each sample. The first that a file has is the best.
MAXQUANT_MEASURES = (
    *("lfq_intensity", "reporter_intensity_corrected", "ratio_h_l_normalized"),
    *("intensity", "ibaq"),
)
MAXQUANT_NAMES = (
    *("protein_ids", "majority_protein_ids", "protein_names", "gene_names", "fasta_headers"),
    *("reverse", "decoy", "potential_contaminant", "only_identified_by_site"),
)
_ALIGNMENT_FILE = re.compile(
    r"(?:.*[/\\])?(.+?)(?:[._]?(?:Aligned|sorted|dedup|(?i:markdup|rmdup|filtered|trimmed))\S*)?\.(?:bam|sam|cram)"
)
_MEASURE_PREFIX = re.compile(
    rf"^({'|'.join(MAXQUANT_MEASURES).replace('_', '[ ./]')})[ .](?=.)", re.IGNORECASE
)


class OneSample(NamedTuple):
    """A file that holds one sample."""

    table: pd.DataFrame  # The identifiers, and the values.
    scale: str = "auto"
    note: str = ""  # Which column was taken, if the file has several.


def short_name(header: str) -> str:
    """Return a sample's name without its BAM file's folder and ending, or MaxQuant's measure."""
    if match := _ALIGNMENT_FILE.fullmatch(header):
        return match[1]
    return _MEASURE_PREFIX.sub("", header)


def tidy_lines(lines: list[Line]) -> list[Line]:
    """Give HTSeq's and STAR's files a header, and undo Perseus's and LumiCycle's additions."""
    first = lines[0].cells
    if lines[-1].cells[0] in HTSEQ_ROWS and "\t".join(first[1:]).isdigit():
        return [Line(0, ["id", "count"]), *lines]
    if first[0] == STAR_ROWS[0] and len(first) == len(STAR_COLUMNS):
        return [Line(0, STAR_COLUMNS), *lines]
    if len(lines) > 1 and lines[1].cells[0].startswith("#!{Type}"):
        # The type N marks numbers that describe the proteins.
        notes = {i for i, kind in enumerate(lines[1].cells) if kind == "N"}
        return [
            Line(number, [cell for i, cell in enumerate(row) if i not in notes])
            for number, row in lines
            if not row[0].startswith("#!{")
        ]
    for header, below in pairwise(lines[:PREVIEW_LINES]):
        # LumiCycle's last column is a fitted baseline, whose header wraps to a line of its own.
        if "counts/sec" in header.cells[:6] and header.cells[0] == "Date":
            width = header.cells.index("counts/sec") + 1
            wrapped = below if below.cells[0] == "Baseline" else None
            return [Line(line.number, line.cells[:width]) for line in lines if line is not wrapped]
    return lines


def find_one_sample(
    table: pd.DataFrame, options: ReadOptions, *, several: bool
) -> OneSample | None:
    """Take the identifiers and values of a file that holds one sample. Return None for any other.

    That is a quantifier's file, or one of `several` that has only one value for each feature.
    """
    ids = cells.get_column(table, options.id) if options.id else table.iloc[:, 0]
    program, reads = QUANTIFIERS.get(
        tuple(map(cells.normalise_header, table.columns[:3])), ("", "")
    )
    # A table of many samples may begin with the same columns.
    reads = reads if cells.has_column(table, reads) else ""
    note = f"Used {program}'s {options.value or reads}."
    if list(table.columns) == STAR_COLUMNS:
        reads = options.value or _choose_strand(table)
        chosen_by = "" if options.value else ", chosen by N_noFeature"
        note = f"Used STAR's counts for {reads!r} libraries{chosen_by}."
    if reads:
        values = cells.get_column(table, options.value or reads)
        are_reads = cells.same_header(values.name, reads)
        table = pd.concat([ids, values], axis=1)[~table.iloc[:, 0].isin(STAR_ROWS)]
        return OneSample(table, "counts" if are_reads else "auto", note)

    if not several or options.layout in ("rows", "long"):
        return None
    corner, last = table.columns[0], table.columns[-1]
    if options.value and ids.is_unique:
        values = cells.get_column(table, options.value)
    elif table.shape[1] == 2 and header_role(last) in roles.VALUE_ROLES:
        values = table.iloc[:, 1]
    elif table.shape[1] == 2 and cells.is_number(last) and header_role(corner) is Role.OTHER:
        # There is no header, and the first feature was taken for one.
        return OneSample(pd.DataFrame([[corner, last], *table.to_numpy()], columns=["id", "value"]))
    else:
        return None
    scale = "ct" if roles.is_threshold_column(str(values.name)) else "auto"
    return OneSample(pd.concat([ids, values], axis=1), scale)


def _choose_strand(table: pd.DataFrame) -> str:
    """Choose among STAR's columns. Counted on the wrong strand, reads fall on no feature."""
    no_feature = table[table["id"] == "N_noFeature"].iloc[:, 1:]
    unstranded, forward, reverse = cells.as_numbers(no_feature).sum(axis=0)
    reverse_reads, forward_reads = forward - unstranded, reverse - unstranded
    if reverse_reads > STRAND_RATIO * max(forward_reads, 0):
        return "reverse"
    return "forward" if forward_reads > STRAND_RATIO * max(reverse_reads, 0) else "unstranded"


def is_maxquant(table: pd.DataFrame) -> bool:
    """Say whether a table is MaxQuant's proteinGroups.txt."""
    if "protein_ids" not in map(cells.normalise_header, table.columns[:3]):
        return False
    return any(_MEASURE_PREFIX.match(str(header)) for header in table.columns)


def drop_bookkeeping(
    table: pd.DataFrame, sheet_names: Collection[str], options: ReadOptions
) -> pd.DataFrame:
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
    if qpcr.is_table_of_wells(table):
        return qpcr.keep_thresholds(table, options)
    return _keep_maxquant_measure(table, sheet_names, options) if is_maxquant(table) else table


def _keep_maxquant_measure(
    table: pd.DataFrame, sheet_names: Collection[str], options: ReadOptions
) -> pd.DataFrame:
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
        or options.names(header)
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
    """Parse one sample's entries: `key: value`, or packed, as `genotype, time: WT, ZT4` is."""
    characteristics: dict[str, str] = {}
    for entry in entries:
        parts = entry.split(";")
        for part in parts if all(":" in part for part in parts) else [entry]:
            key, _, value = part.partition(":")
            keys, values = key.split(","), value.split(",")
            pairs = zip(keys, values, strict=True) if len(keys) == len(values) else [(key, value)]
            characteristics |= {key.strip(): value.strip() for key, value in pairs if value}
    return characteristics
