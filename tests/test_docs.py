import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from circakit.errors import CircakitError
from circakit.workflow import documents

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *ROOT.glob("docs/*.md")]
TYPED = sorted(
    {*PAGES, *ROOT.glob(f"{documents.TEMPLATES}/**/*.jinja")}
    - {ROOT / page for page in documents.PAGES}
)
MEASURED = re.compile(
    r"\d ± \d"
    r"|\b(?:off by|good to|AUCs? of|precision of|leads? (?:\S+ )?by) (?:about )?\d[\d.]*"
    r"|\d[\d.]* in AUC"
    r"|\d[\d.,]* times (?:as fast|faster|slower)"
    r"|\btakes? (?:about )?\d[\d.]* (?:s|seconds|minutes|MB|GB)\b"
)


def test_the_readmes_commands_work(public_series, tmp_path):
    commands = re.findall(r"(?m)^circakit (.*)", "".join(re.findall(r"(?s)```sh(.*?)```", README)))
    assert len(commands) == 6
    for command in (shlex.split(line, comments=True) for line in commands):
        subprocess.run([sys.executable, "-m", "circakit", *command], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.html"))) == 4
    changes, rhythms = (
        pd.read_csv(tmp_path / f"{n}.tsv", sep="\t") for n in ("changes", "rhythms")
    )
    assert (changes.change[changes.id.str.endswith("lost")] == "lost").mean() > 0.9
    assert (rhythms.q_value[rhythms.id.str.endswith("same")] < 0.05).mean() > 0.9


def test_the_pages_are_what_the_shipped_tables_give():
    for page, text in documents.render(ROOT / "results/reference", ROOT).items():
        assert page.read_text(encoding="utf-8") == text, "Edit docs/templates/, and run make docs."


@pytest.fixture
def rendered(tmp_path):
    """Renders every page from one template, on one small table."""
    for folder in ("tables", documents.TEMPLATES):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "tables/t.tsv").write_text("by\tx\tx_se\na\t0.25\t0.012\nb\t-0.5\t\n")

    def render(template):
        for page in documents.PAGES:
            (tmp_path / documents.TEMPLATES / f"{Path(page).name}.jinja").write_text(template)
        documents.main(tmp_path, tmp_path)
        return (tmp_path / "README.md").read_text(encoding="utf-8").partition("\n")[2]

    return render


def test_a_template_prints_a_tables_numbers(rendered):
    template = '{{ row("t", by="a")|pm("x", ".0%") }}; {{ table("t").x|span(".2f") }}'
    assert rendered(template) == "25 ± 1%; \N{MINUS SIGN}0.50 to 0.25"


def test_only_prose_is_refilled(rendered):
    kept = "# A\n\n```sh\na  b\n\nc\nd\n```\n\n| a |\n| b |\n\n"
    assert rendered(f"{kept}- a\n  b\n- c\n\nd\n`e`\n") == f"{kept}- a b\n- c\n\nd `e`\n"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ('{{ claim("b leads", table("t").set_index("by").x.idxmax() == "b") }}', "b leads"),
        ('{{ row("t", by="b")|pm("x") }}', "leaves empty"),
        ('{{ row("t", by="c") }}', "no row"),
        ('{{ row("t") }}', "several rows"),
        ('{{ table("u") }}', "no table u"),
    ],
)
def test_what_the_tables_do_not_support_is_not_written(rendered, tmp_path, template, message):
    with pytest.raises(CircakitError, match=message):
        rendered(template)
    assert not (tmp_path / "README.md").exists()


@pytest.mark.parametrize("page", TYPED, ids=lambda page: page.name)
def test_no_measured_figure_is_typed_by_hand(page):
    """It knows the usual wordings of a measurement. Settings and limits are numbers too."""
    prose = re.sub(r"(?s)```.*?```|{{.*?}}|{%.*?%}", "", page.read_text(encoding="utf-8"))
    assert MEASURED.findall(" ".join(prose.split())) == []


def test_the_python_pages_examples_work(tmp_path):
    blocks = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8")
    )
    subprocess.run([sys.executable, "-c", "".join(blocks)], cwd=tmp_path, check=True)
    assert {path.name for path in tmp_path.glob("*.*")} == {
        "heat_map.pdf",
        "genes.png",
        "network.pdf",
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_rule_graph_and_the_credits_are_whole():
    graph, credits = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("rules.svg", "data.md")
    )
    costs = pd.read_csv(ROOT / "results/reference/costs.tsv", sep="\t")
    assert [rule for rule in costs.rule if f">{rule}<" not in graph] == []
    datasets = pd.read_csv(ROOT / "lib/circakit/remote/datasets.tsv", sep="\t").dataset
    assert [name for name in datasets if name not in credits] == []
