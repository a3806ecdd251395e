"""The page that shows each paper again has all of its numbers, in its own rows and columns."""

import pandas as pd
import yaml

from circakit.research.papers.exhibits import paper_exhibits, paper_figures


def exhibits_of(root):
    papers = paper_exhibits(root / "results/reference")
    return {(paper.name, exhibit.number): exhibit for paper in papers for exhibit in paper.exhibits}


def test_every_compared_number_is_shown_once_and_every_miss_is_marked(root):
    versus = pd.read_csv(root / "results/reference/tables/versus_papers.tsv", sep="\t")
    compared = versus.note[~versus.note.str.startswith("Not compared")]
    tables = [exhibit.table for exhibit in exhibits_of(root).values() if exhibit.table]
    cells = [cell for table in tables for row in table.rows.values() for cell in row if cell.note]
    assert sorted(cell.note for cell in cells) == sorted(compared)
    assert all(cell.ours and cell.published for cell in cells if "no p-value" not in cell.note)
    assert sum(cell.mark == "✗" for cell in cells) == compared.str.endswith("unexplained").sum()
    assert sum(cell.mark != "" for cell in cells) == compared.str.startswith("Not repro").sum()


def test_a_table_keeps_the_papers_layout_and_its_blanks(root):
    table = exhibits_of(root)["BIO_CYCLE", "Table 4"].table
    assert table.columns[:7] == ["ARS", "LS", "JTK", "MC", "DNN_F", "DNN_G", "t-test"]
    row = table.rows["BC_F (24_6)"]
    assert [cell.published for cell in row] == [
        "0.30",
        "",
        "0.07",
        "",
        "0.45",
        "0.43",
        "0",
        "+0.15",
        "",
    ]
    ours = pd.read_csv(root / "results/reference" / table.file, sep="\t", index_col=0)
    assert row[2].ours == f"{ours.jtk['form_24_6']:.2f}"


def test_every_figure_is_made_by_a_run_and_shipped(root):
    made = {item["file"] for item in yaml.safe_load((root / "rules/contents.yaml").read_bytes())}
    assert set(paper_figures()) <= made
    for (_, number), exhibit in exhibits_of(root).items():
        assert exhibit.image if number.startswith("Figure") else exhibit.table
