import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *ROOT.glob("docs/*.md")]


def reference(name):
    return pd.read_csv(ROOT / f"results/reference/tables/{name}.tsv", sep="\t")


def test_the_readmes_commands_work(shared, tmp_path):
    commands = re.findall(r"^circakit (.*)", README.partition("## A first")[2], re.MULTILINE)
    assert len(commands) == 6
    for command in map(shlex.split, commands):
        subprocess.run([sys.executable, "-m", "circakit", *command], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.html"))) == 4
    changes, rhythms = (
        pd.read_csv(tmp_path / f"{n}.tsv", sep="\t") for n in ("changes", "rhythms")
    )
    assert (changes.change[changes.id.str.endswith("lost")] == "lost").mean() > 0.9
    assert (rhythms.q_value[rhythms.id.str.endswith("same")] < 0.05).mean() > 0.9


def test_the_readmes_figures_are_the_references():
    nulls = reference("detector_calibration").query(
        "method == 'circakit' and noise != 'autocorrelated'"
    )
    low, high = 100 * nulls["below_0.05"].agg(["min", "max"])
    compared, clock = reference("compare_simulated"), reference("clock_left_out").iloc[0]
    found = reference("compare_planted").set_index(["method", "study"]).true_calls_at_realised_rate
    lead = found["circakit"] / found["voom"]
    worst, best = 100 * compared.changes_classed_rightly.agg(["min", "max"])
    networks = reference("learned_networks")
    slow = networks.query("case == 'every 30 min'").groupby("method").auc
    learned = networks.query("method == 'learned'")
    luminous = learned.auc[learned.case.str.startswith("luciferase")]
    verdicts = (
        reference("versus_papers").note.str.extract("^(Reproduced|Not reproduced)")[0].dropna()
    )
    ours = reference("clock_intervals").query("studies == 'peripheral'").set_index("method").error_h
    people = reference("clock_human").query("mode == 'cohort'").error_h
    for claim in (
        f"{low:.1f} to {high + 1e-9:.1f}% of nulls",
        f"at most {100 * compared['unchanged_below_0.05'].max():.1f}% of unchanged",
        f"finds {lead.min():.1f} to {lead.max():.1f} times as many as compareRhythms",
        f"classes {worst:.0f} to {best:.0f}% of clear changes rightly, over {len(compared)} ",
        f"off by {ours.circakit:.1f} h on a peripheral",
        f"by {ours.circakit_cohort:.1f} h with `--cohort`",
        f"`--cohort` is off by {people.min():.1f} to {people.max():.1f} h",
        f"model is off by {clock.bio_clock:.1f} h",
        f"AUC of {int(100 * slow.min()['learned']) / 100} or more",
        f"{int(100 * luminous.min()) / 100} or more through luciferase",
        f"at most {100 * learned.called_false.max():.0f}% of its calls are false",
        f"{len(verdicts)} numbers that we can compare, {sum(verdicts == 'Reproduced')} reproduce",
    ):
        assert claim in " ".join(README.split())
    assert slow.max()["afgc"] < 0.6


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
