"""`make docs`: the pages that hold measured figures, from docs/templates/ and a run's tables.

Usage: python -m circakit.workflow.documents [RESULTS [CHECKOUT]]

A template picks numbers with `table` and `row`, and prints them with the filters `show`, `span`
and `pm`, which take Python's format specifications. Words that rest on numbers go through `claim`.
"""

import re
import sys
import textwrap
from pathlib import Path
from traceback import extract_tb
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from circakit.errors import CircakitError
from circakit.files import atomic_write
from circakit.research.papers.exhibits import paper_exhibits

TEMPLATES = "docs/templates"
PAGES = ("README.md", "docs/benchmarks.md", "docs/papers.md", "docs/results.md")
PAGE_WIDTH = 100
# A paragraph, or an item of a list. Tables, headings, pictures, comments and code keep their lines.
_PROSE = re.compile(r"(?m)^```(?s:.*?)^```|^(?![|#!<\n])(.+(?:\n(?!- |[|#\n]|```).+)*)")


class RunTables:
    """What a template may ask of a run. It also collects the claims that prove false."""

    def __init__(self, results: Path) -> None:
        self.results = results
        self.false_claims: list[str] = []

    def table(self, name: str, /, **wanted: Any) -> pd.DataFrame:
        """Select the rows that have the wanted value, or one of a list, in each column named."""
        path = self.results / "tables" / f"{name}.tsv"
        if not path.is_file():
            path = self.results / f"{name}.tsv"
        if not path.is_file():
            raise CircakitError(f"{self.results} has no table {name}.")
        rows = pd.read_csv(path, sep="\t")
        for column, value in wanted.items():
            rows = rows[rows[column].isin(value if isinstance(value, list) else [value])]
        if rows.empty:
            raise CircakitError(f"{name} has no row with {wanted}.")
        return rows

    def rows(self, name: str, /, **wanted: Any) -> list[dict[str, Any]]:
        """Select rows as `table` does, each as a dict."""
        return self.table(name, **wanted).to_dict("records")

    def row(self, name: str, /, **wanted: Any) -> dict[str, Any]:
        """Select the one row that has the wanted values."""
        first, *others = self.rows(name, **wanted)
        if others:
            raise CircakitError(f"{name} has several rows with {wanted}.")
        return first

    def record(self, name: str) -> dict[str, Any] | None:
        """Read one of the run's YAML records, such as its config, if it is there."""
        path = self.results / f"{name}.yaml"
        return yaml.safe_load(path.read_bytes()) if path.is_file() else None

    def claim(self, words: str, holds: bool) -> str:
        """Pass the words on to the page, and note them if the numbers do not bear them out."""
        if not holds:
            self.false_claims.append(words)
        return words


def show(value: float, form: str = ",.0f") -> str:
    """Format a number, with a true minus sign, and with no sign if it rounds to zero."""
    if pd.isna(value):
        raise CircakitError("a page shows a number that its table leaves empty.")
    text = format(value, form)
    return text.replace("-", "\N{MINUS SIGN}") if re.search("[1-9]", text) else text.lstrip("+-")


def span(values: pd.Series, form: str = ",.0f") -> str:
    """Format the range of some values, as "2 to 5%"."""
    low, high = show(values.min(), form), show(values.max(), form)
    return high if low == high else f"{low.removesuffix('%')} to {high}"


def pm(row: dict[str, Any], column: str, form: str = ",.0f") -> str:
    """Format a value, plus or minus its standard error."""
    return f"{show(row[column], form).removesuffix('%')} ± {show(row[f'{column}_se'], form)}"


def render(results: Path, checkout: Path) -> dict[Path, str]:
    """Fill in the templates, and return the text that each page should have."""
    tables = RunTables(results)
    jinja = Environment(
        loader=FileSystemLoader(checkout / TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters |= {"show": show, "span": span, "pm": pm}
    names = {name: getattr(tables, name) for name in ("table", "rows", "row", "record", "claim")}
    names["papers"] = lambda: paper_exhibits(results)
    pages = {}
    for page in map(Path, PAGES):
        template = jinja.get_template(f"{page.name}.jinja")
        notice = f"<!-- `make docs` writes this page. Edit {TEMPLATES}/{template.name}. -->\n"
        pages[checkout / page] = notice + _PROSE.sub(_wrap_paragraph, template.render(names))
    if tables.false_claims:
        claims = "".join(f"\n  {words}" for words in tables.false_claims)
        raise CircakitError(f"the tables do not bear out these words in {TEMPLATES}:{claims}")
    return pages


def _wrap_paragraph(match: re.Match[str]) -> str:
    paragraph = match[1]
    if not paragraph:  # A block of code.
        return match[0]
    return textwrap.fill(
        " ".join(paragraph.split()),
        PAGE_WIDTH,
        subsequent_indent="  " if paragraph.startswith("- ") else "",
        break_long_words=False,
        break_on_hyphens=False,
    )


def main(results: str = "results/reference", checkout: str = ".") -> None:
    """Write the pages."""
    for path, text in render(Path(results), Path(checkout)).items():
        with atomic_write(path) as partial:
            partial.write_text(text, encoding="utf-8")


def _template_line(error: Exception) -> str:
    """Name the line of a template at which an error arose, as the start of a message."""
    frames = [frame for frame in extract_tb(error.__traceback__) if ".jinja" in frame.filename]
    return f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except CircakitError as error:
        sys.exit(f"{_template_line(error)}{error}")
