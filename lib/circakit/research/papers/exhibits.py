"""Each paper's tables and figures again, filled in from a run.

exhibits.yaml lists them. A run's index.html and docs/papers.md both lay out what this module makes.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from circakit.research.papers.reasons import UNEXPLAINED
from circakit.research.papers.versus import T_TEST, published_items

# A t-test's p-value under this is printed as 0 in the paper.
SMALLEST_PRINTED_P = 1e-6


class Cell(NamedTuple):
    """Our value and the published one, as they are printed. Either may be empty."""

    ours: str = ""
    published: str = ""
    note: str = ""  # From versus_papers.tsv, if the two were compared.
    fitted: bool = False  # Whether a setting was fitted to this number.

    @property
    def mark(self) -> str:
        """The sign of a miss: ✗ if it is unexplained, and † if it has a reason."""
        if not self.note.startswith("Not reproduced"):
            return ""
        return "✗" if self.note.endswith(UNEXPLAINED) else "†"


class Table(NamedTuple):
    """Cells in the paper's rows and columns, each of which has a label."""

    columns: list[str]
    rows: dict[str, list[Cell]]
    file: str  # The run's table that holds our values.


@dataclass
class Exhibit:
    """One of a paper's tables or figures. It has no image and no table if the run made neither."""

    number: str
    caption: str
    anchor: str  # Unique on the page.
    image: str | None = None
    table: Table | None = None
    item: str | None = None  # The name of its numbers in versus_papers.tsv.


class Paper(NamedTuple):
    """A paper, with its exhibits in order."""

    name: str
    title: str
    about: str
    exhibits: list[Exhibit]


@cache
def _layout() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("exhibits.yaml").read_bytes())


def paper_figures() -> list[str]:
    """List the files of a run that are the papers' figures."""
    entries = (entry for paper in _layout()["papers"] for entry in paper["exhibits"])
    return [entry["image"] for entry in entries if "image" in entry]


def paper_exhibits(results: Path) -> list[Paper]:
    """Fill in both papers from the folder of a run, or from the shipped copy of one."""
    return [
        Paper(
            paper["name"],
            paper["title"],
            paper["about"],
            [_exhibit(paper["name"], entry, results) for entry in paper["exhibits"]],
        )
        for paper in _layout()["papers"]
    ]


def _exhibit(paper: str, entry: Mapping[str, str], results: Path) -> Exhibit:
    anchor = re.sub(r"\W+", "-", f"{paper} {entry['number']}").lower()
    exhibit = Exhibit(entry["number"], entry["caption"], anchor)
    if "image" in entry and (results / entry["image"]).is_file():
        exhibit.image = entry["image"]
    if "ours" in entry:
        exhibit.table = OUR_TABLES[entry["ours"]](results)
    for item in published_items():
        if (item["paper"], item["item"]) == (paper, entry.get("item", entry["number"])):
            exhibit.item = item["item"]
            exhibit.table = _compared_table(item, _read(results, "versus_papers"))
            if "lead" in entry:
                leads = _read(results, "biocycle_lead").set_index("dataset")
                exhibit.table = _with_leads(
                    exhibit.table, item, leads[leads.measure == entry["lead"]]
                )
            if "other_data" in item:
                exhibit.caption += f" These are counted apart: {item['other_data']}"
    return exhibit


def _read(results: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(results / "tables" / f"{name}.tsv", sep="\t")


def _label(name: str) -> str:
    """Give a case or a method the paper's name for it."""
    source, _, design = name.partition("_")
    if design and source in _layout()["sources"]:
        return f"{_layout()['sources'][source]} ({design})"
    return _layout()["labels"].get(name, name)


def _compared_table(item: Mapping[str, Any], versus: pd.DataFrame) -> Table:
    """Set our numbers beside one item's. Where the paper has a blank, so has the table."""
    of_item = versus[(versus.paper == item["paper"]) & (versus["item"] == item["item"])]
    numbers = {(number.case, number.method): number for number in of_item.itertuples()}
    rows = {
        _label(case): [_compared_cell(numbers.get((case, method))) for method in item["methods"]]
        for case in item["published"]
    }
    return Table(list(map(_label, item["methods"])), rows, f"tables/{item['table']}.tsv")


def _compared_cell(number: Any) -> Cell:
    if number is None:
        return Cell()
    is_count = number.published > 100  # No AUC, R squared or error in hours is so large.
    form = _p_value if number.method == T_TEST else ("{:,.0f}" if is_count else "{:.2f}").format
    ours = "" if pd.isna(number.ours) else form(number.ours)
    return Cell(ours, form(number.published), number.note, fitted=number.kind == "matched")


def _p_value(value: float) -> str:
    return "0" if value < SMALLEST_PRINTED_P else f"{value:.1g}"


def _signed(value: float) -> str:
    return f"{round(value, 2) + 0:+.2f}".replace("-", "\N{MINUS SIGN}")


def _with_leads(table: Table, item: Mapping[str, Any], leads: pd.DataFrame) -> Table:
    """Add the better network's lead over the best baseline, as published and at best settings."""
    rows = {}
    for (label, cells), (case, numbers) in zip(
        table.rows.items(), item["published"].items(), strict=True
    ):
        theirs = pd.Series(numbers, item["methods"], dtype=float).drop(T_TEST)
        is_network = theirs.index.str.startswith("dnn")
        published = _signed(theirs[is_network].max() - theirs[~is_network].max())
        lead = fair_lead = ""
        if case in leads.index:
            lead, fair_lead = _signed(leads.lead[case]), _signed(leads.fair_lead[case])
        rows[label] = [*cells, Cell(lead, published), Cell(fair_lead)]
    return Table([*table.columns, "Lead", "Fair lead"], rows, table.file)


def _missing_replicates(results: Path) -> Table:
    name = "biocycle_missing_replicates"
    aucs = _read(results, name)
    measures = {f"missing_{count}": f"{count} missing" for count in range(3)} | {"loss": "loss"}
    rows = {
        f"{_label(dataset)}, {words}": [Cell(f"{value:.2f}") for value in by_method[column]]
        for dataset, by_method in aucs.groupby("dataset", sort=False)
        for column, words in measures.items()
    }
    return Table(list(map(_label, aucs.method.unique())), rows, f"tables/{name}.tsv")


def _pair_p_values(network: str, results: Path) -> Table | None:
    pairs = _read(results, "afgc_p_values").query("network == @network")
    if pairs.empty:
        return None
    pairs = pairs[pairs.hours_observed == pairs.hours_observed.max()]
    cells = {
        (pair.source, pair.target): Cell(f"{pair.median_p:.1g}{' (edge)' if pair.edge else ''}")
        for pair in pairs.itertuples()
    }
    numbers = sorted(set(pairs.source))
    rows = {
        f"m{source}": [cells.get((source, target), Cell()) for target in numbers]
        for source in numbers
    }
    return Table([f"m{target}" for target in numbers], rows, "tables/afgc_p_values.tsv")


# The tables that have only our numbers, by their names in exhibits.yaml.
OUR_TABLES: dict[str, Callable[[Path], Table | None]] = {
    "missing_replicates": _missing_replicates,
    "chain_p_values": partial(_pair_p_values, "chain3"),
    "bypass_p_values": partial(_pair_p_values, "bypass4"),
}
