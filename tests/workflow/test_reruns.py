"""Which rules Snakemake plans after an edit, in a run whose results are empty files."""

import ast
import re

import pytest

STUDY = "results/demo/studies/one"
TARGETS = ["--", "all", f"{STUDY}/rhythms.tsv", f"{STUDY}/changes.tsv"]


@pytest.fixture
def finished(checkout, public_series):
    """A checkout whose run, with one study, Snakemake takes to be finished."""
    (checkout.folder / "one.csv").touch()
    with (checkout.folder / "tiny.yaml").open("a") as config:
        config.write(f"studies:\n  one: {{table: {checkout.folder / 'one.csv'}}}\n")
    plan = checkout.snakemake("--dry-run", *TARGETS).stdout
    for files in re.findall(r"(?m)^    (?:output|benchmark): (.*)", plan):
        for path in (checkout.folder / name.removesuffix(" (temp)") for name in files.split(", ")):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix:
                path.touch()
            else:
                path.mkdir()
    touched = checkout.snakemake("--touch", "--forceall", *TARGETS)
    assert touched.returncode == 0, touched.stdout
    return checkout


def rerun_rules(checkout, *options, folder=None):
    return checkout.planned_rules(*options, *TARGETS, folder=folder)


def rerun_after_appending(checkout, name, content):
    (path,) = checkout.folder.glob(name)
    before = path.read_bytes()
    path.write_bytes(before + content)
    rules = rerun_rules(checkout)
    path.write_bytes(before)
    return rules


def test_words_layout_and_the_version_rerun_nothing(finished, tmp_path):
    folder = finished.folder
    for path in [*folder.glob("lib/**/*.py"), *folder.glob("scripts/*/*.py")]:
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                code = node.body[1:] if ast.get_docstring(node) else node.body
                node.body = [ast.Expr(ast.Constant("Reworded.")), *code]
        text = re.sub("__version__ = .*", "__version__ = '9.9'", ast.unparse(tree))
        path.write_text(f"# A comment.\n{text}\n")
    for path in [folder / "Snakefile", *folder.glob("rules/*.smk")]:
        reworded = re.sub(r'    """(?=\w)', '    """Now: ', path.read_text())
        path.write_text(f"# A comment.\n{reworded}")
    assert rerun_rules(finished) == set()
    assert rerun_rules(finished, "--profile", "profiles/slurm", "--executor", "dryrun") == set()
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    for name in ("results", ".snakemake"):
        (folder / name).rename(elsewhere / name)
    for snakefile in ("Snakefile", "workflow/Snakefile"):
        assert rerun_rules(finished, "--snakefile", folder / snakefile, folder=elsewhere) == set()


def test_logic_and_data_rerun_just_the_rules_that_use_them(finished):
    effect = b"\nprint()\n"
    script = rerun_after_appending(finished, "scripts/simulation/compare_engines.py", effect)
    assert script == {"compare_engines", "all"}
    lasso = rerun_after_appending(finished, "lib/circakit/networks/group_lasso.py", effect)
    assert {"infer_network", "score_networks", "sweep_afgc"} <= lasso
    assert not lasso & {"simulate_network", "train_pair_scorer", "train_biocycle", "detect_liver"}
    descent = rerun_after_appending(finished, "lib/circakit/stats/descent.py", effect)
    assert {"train_biocycle", "train_bioclock"} <= descent
    published = rerun_after_appending(finished, "lib/**/published.yaml", b"\n- novel\n")
    assert published == {"versus_papers", "all"}


def test_a_shipped_model_reruns_only_the_users_studies(finished):
    """`make ship` must not send the run that it ships back to its start."""
    for path in finished.folder.glob("lib/circakit/weights/*.npz"):
        path.write_bytes(b"other weights")
    assert rerun_rules(finished) == {"detect_study", "compare_study"}
