"""GEO's series matrix format: lines that describe the samples, and then a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"
# The other sample lines, protocols above all, can fill hundreds of megabytes.
KEYS = {
    *("geo_accession", "title", "platform_id", "organism_ch1", "source_name_ch1", "description"),
    *("characteristics_ch1", "channel_count", "type", "library_strategy", "data_row_count"),
}


@dataclass(frozen=True)
class SeriesHeader:
    """`lines` holds each `!Sample_` key's lines, with one cell a sample; keys can repeat."""

    series_text: str
    lines: dict[str, list[list[str]]]

    @property
    def samples(self) -> list[str]:
        return self.lines["geo_accession"][0]

    def cells(self, key: str) -> list[list[str]]:
        """Each sample's non-empty cells under `key`."""
        lines = self.lines.get(key, [])
        places = range(len(self.samples))
        return [[line[i] for line in lines if i < len(line) and line[i]] for i in places]

    def first(self, key: str) -> list[str]:
        return [own[0] if own else "" for own in self.cells(key)]

    @property
    def species(self) -> list[set[str]]:
        """Without subspecies: Mus musculus domesticus is a mouse."""
        return [{" ".join(name.split()[:2]) for name in own} for own in self.cells("organism_ch1")]


def read_header(file: Iterable[str]) -> SeriesHeader:
    """Reads as far as the table."""
    series, lines = [], defaultdict(list)
    for line in file:
        if line.lower().startswith(BEGIN):
            break
        key, _, rest = line.rstrip("\n").partition("\t")
        if (name := key.lower().removeprefix("!sample_")) in KEYS:
            lines[name].append(split_cells(rest))
        elif key.lower() in ("!series_title", "!series_summary", "!series_overall_design"):
            series.append(rest)
    if "geo_accession" not in lines:
        raise ValueError("it lists no samples")
    return SeriesHeader(" ".join(series), dict(lines))


def table_lines(file: Iterable[str]) -> Iterator[str]:
    """Of a file whose header has been read."""
    for line in file:
        if line.startswith("!"):
            return
        if line.strip():
            yield line.rstrip("\n")


def split_cells(text: str) -> list[str]:
    """GEO quotes text and doubles the quotes in it. A tab always ends a cell."""
    cells = (cell.strip() for cell in text.split("\t"))
    return [c[1:-1].replace('""', '"').strip() if c[:1] == '"' == c[-1] else c for c in cells]
