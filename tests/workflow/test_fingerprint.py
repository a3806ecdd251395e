import pytest

from circakit.workflow.fingerprint import Library

FILES = {
    "script.py": '''"""Runs."""
from pack import b, lazy
from pack.a import run
from pack.plots import dial
run(lazy(), b.through_module(), dial())
''',
    "pack/__init__.py": """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from pack.late import lazy as lazy
    from pack.unused import spare as spare
__version__ = "1"
""",
    "pack/a.py": '''"""About a."""
import numpy as np
from pack import __version__
SIZE = 3
ENGINE = "pack.engine.go"
class Model:
    """A model."""
    def fit(self, path="model.npz"):
        return np.zeros(SIZE)
def run(values, *rest):
    """Run it."""
    from pack.deep import inner
    return inner("rows.tsv"), f"{values!r:>{SIZE}} é {__version__}"
''',
    "pack/b.py": "def through_module():\n    return 'through'\n",
    "pack/late.py": "def lazy():\n    return 'late'\n",
    "pack/deep.py": "from .deeper import inner\n",
    "pack/deeper.py": "import pack.deep\ndef inner():\n    return 'inner'\n",
    "pack/engine.py": "def go():\n    return 'direct'\n",
    "pack/unused.py": "def spare():\n    return 'never'\n",
    "pack/plots/__init__.py": "from pack.plots.dial import dial\nfrom pack.plots.bars import bar\n",
    "pack/plots/dial.py": "def dial():\n    return 'round'\n",
    "pack/plots/bars.py": "def bar():\n    return 'tall'\n",
    "pack/rows.tsv": "row",
    "pack/spare.tsv": "row",
    "pack/weights/model.npz": "weights",
}


def hash_after_edit(folder, name="script.py", old="", new="", **options):
    """Hash FILES, with `old` replaced by `new` in one of them, or else with `new` at its end."""
    assert old in FILES[name]
    edited = FILES[name].replace(old, new) if old else FILES[name] + new
    for path, text in (FILES | {name: edited}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return Library(folder / "pack").fingerprint(folder / "script.py", **options)


@pytest.mark.parametrize(
    "edit",
    [
        ("script.py", "Runs.", "Goes."),
        ("script.py", "", "# A comment.\n"),
        ("pack/a.py", '"""About a."""', ""),
        ("pack/a.py", "A model.", "spare.tsv"),
        ("pack/a.py", '    """Run it."""\n', "\n\n    # Run it.\n"),
        ("pack/a.py", "np.zeros(SIZE)", "np.zeros(\n(SIZE),\n)"),
        ("pack/a.py", '"model.npz"', "'model.npz'"),
        ("pack/__init__.py", '= "1"', '= "2"'),
        ("pack/__init__.py", "as spare\n", "as spare\n    from pack.unused import new\n"),
        ("pack/unused.py", "never", "ever"),
        ("pack/plots/bars.py", "tall", "short"),
        ("pack/spare.tsv", "", "more"),
        ("pack/weights/model.npz", "", "more"),
    ],
)
def test_words_layout_the_version_and_what_is_not_imported_keep_the_hash(tmp_path, edit):
    assert hash_after_edit(tmp_path / "edited", *edit) == hash_after_edit(tmp_path)


@pytest.mark.parametrize(
    "edit",
    [
        ("script.py", "", "run()\n"),
        ("pack/a.py", "SIZE = 3", "SIZE = 3.0"),
        ("pack/a.py", "np.zeros", "np.ones"),
        ("pack/a.py", "numpy as np", "cupy as np"),
        ("pack/a.py", "!r:>", "!r:<"),
        ("pack/b.py", "'through'", "0"),
        ("pack/late.py", "'late'", "0"),
        ("pack/deeper.py", "'inner'", "0"),
        ("pack/engine.py", "'direct'", "0"),
        ("pack/plots/dial.py", "'round'", "0"),
        ("pack/rows.tsv", "", "more"),
    ],
)
def test_imported_code_and_its_data_change_the_hash(tmp_path, edit):
    assert hash_after_edit(tmp_path / "edited", *edit) != hash_after_edit(tmp_path)


def test_a_package_imported_whole_brings_all_its_names_but_not_the_version(tmp_path, monkeypatch):
    monkeypatch.setitem(FILES, "script.py", "import pack\nfrom pack import plots\n")
    before = hash_after_edit(tmp_path)
    assert hash_after_edit(tmp_path, "pack/unused.py", "never", "ever") != before
    assert hash_after_edit(tmp_path, "pack/plots/bars.py", "tall", "short") != before
    assert hash_after_edit(tmp_path, "pack/__init__.py", '= "1"', '= "2"') == before


def test_a_shipped_model_counts_for_a_rule_that_names_it(tmp_path):
    models = ["model.npz"]
    edited = hash_after_edit(tmp_path, "pack/weights/model.npz", "", "more", shipped_models=models)
    assert edited != hash_after_edit(tmp_path, shipped_models=models)


def test_the_hash_is_the_same_on_every_python(tmp_path):
    """Python 3.11, 3.12 and 3.13 all give this. A new value reruns every rule of every user."""
    assert hash_after_edit(tmp_path) == "67e29ed65e70cb72"


def test_every_data_file_is_named_in_full_by_a_module(root):
    """A file whose name is built at run time would be in no hash."""
    library = Library(root / "lib/circakit")
    strings = {string for module in library.modules for string in library.source(module).strings}
    paths = [path for path in library.folder.rglob("*.*") if path.is_file()]
    paths = [path for path in paths if path.parent.name != "__pycache__"]
    assert {path.name for path in paths if path.suffix not in (".py", ".typed")} <= strings


def test_no_script_imports_a_module_whose_name_is_built_at_run_time(root):
    """Such a module would be in no hash. Name it in full, as rhythms/methods.py does."""
    library = Library(root / "lib/circakit")
    for script in root.glob("scripts/*/*.py"):
        for module, source in library.sources_of(script).items():
            assert not {"importlib", "importlib.import_module"} & source.imports, (script, module)
