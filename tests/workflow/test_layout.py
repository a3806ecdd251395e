import re
import shutil

import pandas as pd
import pytest
import yaml
from PIL import Image

from circakit.errors import CircakitError
from circakit.research.papers.versus import versus_papers
from circakit.workflow.ship import RECORD_FILES, ship


def split_rules(text):
    """Map each rule's name to its text."""
    rules = re.split(r"(?m)^(?:rule|checkpoint) ", text)[1:]
    return {rule.partition(":")[0]: rule for rule in rules}


def read_profile(root, name):
    return yaml.safe_load((root / "profiles" / name / "config.yaml").read_text())


def test_every_rule_is_complete_and_tracks_its_own_script(root, rules_text):
    scripts = set()
    for rule in split_rules(rules_text).values():
        assert re.match(r'\w+:\n    """', rule), rule
        if "script:" not in rule:
            assert not re.search("shell:|run:|notebook:|wrapper:", rule), "only scripts are tracked"
            continue  # A name for other rules' results.
        for part in ("log:", "conda:"):
            assert part in rule, rule
        assert ("benchmark:" in rule) == ("output:" in rule), rule
        (script,) = re.findall(r'scripts/(\w+/\w+)\.py"', rule)
        assert f'code("{script}"' in rule
        scripts.add(script)
    assert scripts == {f"{path.parent.name}/{path.stem}" for path in root.glob("scripts/**/*.py")}


def test_scripts_are_thin(root):
    assert max(len(path.read_text().splitlines()) for path in root.glob("scripts/*/*.py")) <= 40


def test_each_stage_opens_with_its_inputs_and_outputs_and_keeps_its_scripts_together(root):
    stages = {path.stem: path for path in root.glob("rules/*.smk") if path.stem != "common"}
    for name, path in (stages | {"report": root / "Snakefile"}).items():
        text = path.read_text()
        assert re.search(r"(?s)# Inputs: .*# Outputs: .*# Target", text.partition("\n\n")[0]), name
        assert set(re.findall(r'scripts/(\w+)/\w+\.py"', text)) - {"common"} == {name}


def test_ship_copies_a_whole_run_or_nothing(tmp_path):
    weights, reference = tmp_path / "weights", tmp_path / "reference"
    contents = [
        {"file": "tables/a.tsv"},
        {"file": "figures/b.png", "headline": True},
        {"file": "figures/c.png"},
    ]
    files = [
        f"{scale}/{name}" for scale in ("paper", "demo") for name in [*RECORD_FILES, "tables/a.tsv"]
    ]
    files += ["paper/figures/b.png", "paper/figures/c.png", "paper/models/detector.npz"]
    for name in [*files, "demo/index.html", "weights/old.npz", "reference/tables/old.tsv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    Image.new("RGBA", (60, 40), "teal").save(tmp_path / "paper/figures/b.png")
    with pytest.raises(CircakitError, match=r"clock\.npz is missing"):
        ship(tmp_path, weights, contents)
    assert [path.name for path in weights.iterdir()] == ["old.npz"]
    (tmp_path / "paper/models/pairs.npz").write_text("pairs")
    for name in ("clock", "clock_human", "bioclock"):
        (tmp_path / f"paper/models/{name}.npz").write_text("clock")
    ship(tmp_path, weights, contents)
    assert {path.read_text() for path in weights.iterdir()} == {"clock", "pairs", files[-1]}
    (figure,) = reference.glob("figures/*")
    with Image.open(figure) as image:
        assert (figure.name, image.size) == ("b.png", (30, 20))
        assert image.convert("RGB").getpixel((0, 0)) == (0, 128, 128)
    assert {path.read_text() for path in set(reference.rglob("*.*")) - {figure}} == set(files[:-3])
    assert (reference / "tables/a.tsv").read_text() == "paper/tables/a.tsv"
    shutil.rmtree(tmp_path / "demo")
    (reference / "speed").mkdir()
    (reference / "speed/detect.tsv").touch()
    ship(tmp_path, weights, contents)
    assert (reference / "speed/detect.tsv").exists()
    assert (reference / "demo/tables/a.tsv").read_text() == "demo/tables/a.tsv"


def test_every_published_number_gets_a_row_and_a_verdict():
    ours = {"dataset": "form_24_4", "arser": 0.86, "ls": 0.7, "jtk": 0.87, "meta2d": 0.87}
    ours |= {"dnn_f": 0.8, "dnn_f_se": 0.01, "dnn_g": 0.8, "t_test_p": 0.001}
    rows = versus_papers({"biocycle_auc": pd.DataFrame([ours])})
    assert rows.groupby("item").size()[["Table 1", "Table 2", "Table 4", "Table 6"]].tolist() == [
        105,
        21,
        61,
        25,
    ]
    notes = rows[:7].set_index("method").note
    assert notes["arser"] == "Reproduced."
    assert notes["ls"] == "Not reproduced (-0.16). unexplained"
    assert "published: the network is better; ours: the network is worse" in notes["t_test_p"]
    assert rows.spread[4] == 0.01
    assert set(rows.note[7:].str.split("[.,]").str[0]) == {"Not made by this run", "Not compared"}


def test_the_slurm_profile_repeats_the_default_one(root):
    default, slurm = read_profile(root, "default"), read_profile(root, "slurm")
    assert {key: slurm[key] for key in default} == default


def test_every_rule_asks_for_more_than_it_was_measured_to_need(root, rules_text):
    rules = split_rules(rules_text)
    defaults = read_profile(root, "slurm")["default-resources"]
    costs = pd.read_csv(root / "results/reference/costs.tsv", sep="\t")
    assert len(costs) > 50
    for cost in costs.itertuples():
        asked = defaults | dict(re.findall(r"(mem_mb|runtime)=(\d+),", rules[cost.rule]))
        assert int(asked["mem_mb"]) > 1.2 * cost.peak_mb, cost.rule
        assert 60 * int(asked["runtime"]) > 2 * cost.longest_s, cost.rule


def test_the_environments_are_pinned_to_builds(root):
    files = list(root.glob("envs/*.yaml"))
    assert files
    for environment in (yaml.safe_load(path.read_text()) for path in files):
        assert environment["channels"] == ["conda-forge"]
        for pin in environment["dependencies"]:
            assert "==" in pin["pip"][0] if isinstance(pin, dict) else pin.count("=") == 2
