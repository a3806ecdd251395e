import re

import pytest

from circakit.errors import CircakitError
from circakit.workflow.fingerprint import files_used
from circakit.workflow.ship import ship

SUBJECTS = {"rhythms", "timing", "ncbi", "networks"}


def test_every_rule_is_complete_and_tracks_its_own_script(root):
    text = "".join(path.read_text() for path in [root / "Snakefile", *root.glob("rules/*.smk")])
    scripts = set()
    for rule in re.split(r"^rule ", text, flags=re.MULTILINE)[1:]:
        assert re.match(r'\w+:\n    """', rule), rule
        for part in ("log:", "benchmark:", "threads:", "mem_mb="):
            assert part in rule, rule
        (script,) = re.findall(r'scripts/(\w+)\.py"', rule)
        assert f'code("{script}")' in rule
        scripts.add(script)
    assert scripts == {path.stem for path in root.glob("scripts/*.py")}


def test_scripts_are_thin(root):
    assert max(len(path.read_text().splitlines()) for path in root.glob("scripts/*.py")) <= 40


def test_the_common_parts_import_no_subject(root):
    package = root / "lib/circakit"
    common = [*package.glob("tables/*.py"), *package.glob("datasets/*.py"), *package.glob("*.py")]
    for module in (path for path in common if path.stem not in ("cli", "__main__")):
        assert not SUBJECTS & {path.parent.name for path in files_used(module, root / "lib")}


def test_imports_are_followed_to_any_depth_and_to_data(tmp_path):
    files = {
        "pack/__init__.py": "if TYPE_CHECKING:\n    import pack.unused",
        "pack/a.py": "def f():\n    from pack.sub import b",
        "pack/sub/b.py": "import pack.a\nTABLE = 'rows.tsv'",
        "pack/sub/rows.tsv": "",
        "pack/unused.py": "",
        "script.py": "from pack.a import f",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    used = {path.name for path in files_used(tmp_path / "script.py", tmp_path)}
    assert used == {"__init__.py", "a.py", "b.py", "rows.tsv"}


def test_ship_copies_a_whole_run_or_nothing(tmp_path):
    run, weights, reference = tmp_path / "run", tmp_path / "weights", tmp_path / "reference"
    for folder in (run / "models", run / "tables", weights):
        folder.mkdir(parents=True)
    (run / "config.yaml").write_text("paper: {biocycle: {shipped_designs: ['24_4']}}")
    for path in (run / "models/biocycle_form_24_4.npz", run / "tables/a.tsv", weights / "old.npz"):
        path.write_text(path.name)
    with pytest.raises(CircakitError, match="lacks bioclock"):
        ship(run, weights, reference)
    assert [path.name for path in weights.iterdir()] == ["old.npz"]
    (run / "models/bioclock.npz").write_text("clock")
    ship(run, weights, reference)
    assert {path.read_text() for path in weights.iterdir()} == {"clock", "biocycle_form_24_4.npz"}
    assert (reference / "tables/a.tsv").read_text() == "a.tsv"
