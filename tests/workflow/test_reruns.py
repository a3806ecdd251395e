"""Which rules Snakemake plans after an edit, in a run whose results are empty files."""

import ast
import re

import pytest

TARGETS = ["--", "all", "results/demo/studies/one/changes.tsv"]


@pytest.fixture
def finished(checkout, public_data):
    (checkout.folder / "one.csv").touch()
    with (checkout.folder / "tiny.yaml").open("a") as config:
        config.write(f"studies:\n  one: {{table: {checkout.folder / 'one.csv'}}}\n")
    plan = checkout.snakemake("--dry-run", *TARGETS).stdout
    for files in re.findall(r"(?m)^    (?:output|benchmark): (.*)", plan):
        for path in (checkout.folder / name.removesuffix(" (temp)") for name in files.split(", ")):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.mkdir() if not path.suffix else path.touch()
    touched = checkout.snakemake("--touch", "--forceall", *TARGETS)
    assert touched.returncode == 0, touched.stdout
    return checkout


def planned(checkout, *options, folder=None):
    plan = checkout.snakemake("--dry-run", *options, *TARGETS, folder=folder)
    assert plan.returncode == 0, plan.stdout
    return set(re.findall(r"(?m)^(?:local)?(?:rule|checkpoint) (\w+):", plan.stdout))


def after_adding(checkout, name, content):
    (path,) = checkout.folder.glob(name)
    before = path.read_bytes()
    path.write_bytes(before + content)
    rules = planned(checkout)
    path.write_bytes(before)
    return rules


def test_words_layout_the_version_and_new_names_rerun_nothing(finished, tmp_path):
    folder = finished.folder
    for path in [*folder.glob("lib/**/*.py"), *folder.glob("scripts/*/*.py")]:
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body[: bool(ast.get_docstring(node))] = [ast.Expr(ast.Constant("Reworded."))]
        text = re.sub("__version__ = .*", "__version__ = '9.9'", ast.unparse(tree))
        new = "NOVEL = 1\ndef novel(): ...\n" if path.is_relative_to(folder / "lib") else ""
        path.write_text(f"# A comment.\n{text}\n{new}")
    for path in [folder / "Snakefile", *folder.glob("rules/*.smk")]:
        path.write_text("# A comment.\n" + path.read_text().replace('    """', '    """Now: '))
    assert planned(finished) == set()
    assert planned(finished, "--profile", "profiles/slurm", "--executor", "dryrun") == set()
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    for name in ("results", ".snakemake"):
        (folder / name).rename(elsewhere / name)
    for snakefile in ("Snakefile", "workflow/Snakefile"):
        assert planned(finished, "--snakefile", folder / snakefile, folder=elsewhere) == set()


def test_logic_and_data_rerun_just_the_rules_that_use_them(finished):
    effect = b"\nprint()\n"
    script = after_adding(finished, "scripts/simulation/compare_engines.py", effect)
    assert script == {"compare_engines", "all"}
    lasso = after_adding(finished, "lib/circakit/networks/group_lasso.py", effect)
    assert {"infer_network", "score_networks", "sweep_afgc"} <= lasso
    assert not lasso & {"simulate_network", "train_pair_scorer", "train_biocycle", "detect_liver"}
    descent = after_adding(finished, "lib/circakit/research/training/descent.py", effect)
    assert {"train_biocycle", "train_bioclock"} <= descent
    published = after_adding(finished, "lib/**/published.yaml", b"\n- novel\n")
    assert published == {"versus_papers", "all"}
    # `make ship` must not send the run that it ships back to its start.
    for path in finished.folder.glob("lib/circakit/weights/*.npz"):
        path.write_bytes(b"other weights")
    assert planned(finished) == {"compare_study"}
