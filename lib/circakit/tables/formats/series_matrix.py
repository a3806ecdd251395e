"""GEO's series matrix format: lines that describe the samples, and then a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

TABLE_BEGIN = "!series_matrix_table_begin"
TABLE_END = "!series_matrix_table_end"
# Only these sample lines are kept. The others, protocols above all, can fill hundreds of megabytes.
SAMPLE_KEYS = {
    *("geo_accession", "title", "platform_id", "organism_ch1", "source_name_ch1", "description"),
    *("characteristics_ch1", "channel_count", "type", "library_strategy", "data_row_count"),
}


@dataclass(frozen=True)
class SeriesHeader:
    """What a series matrix says about its series and its samples, above the table."""

    series_text: str  # The title, the summary and the overall design.
    # The lines of each `!Sample_` key, which can repeat. A line has a cell for each sample.
    lines: dict[str, list[list[str]]]

    @property
    def samples(self) -> list[str]:
        """The samples' GSM accessions."""
        return self.lines["geo_accession"][0]

    def cells(self, key: str) -> list[list[str]]:
        """Return each sample's non-empty cells under `key`."""
        lines = self.lines.get(key, [])
        positions = range(len(self.samples))
        return [[line[i] for line in lines if i < len(line) and line[i]] for i in positions]

    def first(self, key: str) -> list[str]:
        """Return each sample's first cell under `key`, or empty text if it has none."""
        return [entries[0] if entries else "" for entries in self.cells(key)]

    @property
    def species(self) -> list[set[str]]:
        """Each sample's species, without subspecies: Mus musculus domesticus is a mouse."""
        organisms = self.cells("organism_ch1")
        return [{" ".join(name.split()[:2]) for name in names} for names in organisms]


def read_header(file: Iterable[str]) -> SeriesHeader:
    """Read a series matrix as far as its table, and leave the file there."""
    series = []
    lines = defaultdict(list)
    for line in file:
        if line.lower().startswith(TABLE_BEGIN):
            break
        key, _, rest = line.rstrip("\n").partition("\t")
        if (name := key.lower().removeprefix("!sample_")) in SAMPLE_KEYS:
            lines[name].append(split_cells(rest))
        elif key.lower() in ("!series_title", "!series_summary", "!series_overall_design"):
            series.append(rest)
    if "geo_accession" not in lines:
        raise ValueError("it lists no samples")
    return SeriesHeader(" ".join(series), dict(lines))


def table_lines(file: Iterable[str]) -> Iterator[str]:
    """Yield the lines of the table, from a file whose header has been read."""
    for line in file:
        if line.startswith("!"):
            return
        if line.strip():
            yield line.rstrip("\n")


def split_cells(text: str) -> list[str]:
    """Split a line into cells. In GEO's files a tab always ends a cell, even within quotes."""
    return [_unquote(cell.strip()) for cell in text.split("\t")]


def _unquote(cell: str) -> str:
    if cell.startswith('"') and cell.endswith('"'):
        return cell[1:-1].replace('""', '"').strip()
    return cell
