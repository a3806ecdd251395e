import shutil

import pytest

from circakit.workflow.fingerprint import fingerprint
from circakit.workflow.reachable import Library

FILES = {
    "script.py": '''"""Runs."""
import pack
from pack.a import run
from pack import b, plots
run(pack.lazy(), b.through_module(), plots.dial())
''',
    "pack/__init__.py": """
from importlib import import_module
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from pack.late import lazy
__version__ = "1"
_MODULES = {"lazy": "late"}
def __getattr__(name):
    return getattr(import_module(f"pack.{_MODULES[name]}"), name)
""",
    "pack/a.py": '''"""About a."""
import os
import numpy as np
from importlib import import_module
from pathlib import Path
from pack import __version__, loaded
from pack.b import REGISTRY, Base, register
os.environ["MODE"] = "fast"
SIZE = 3
UNUSED = 4
class Model:
    """A model."""
    loaded: int
    def fit(self, path=Path(__file__).parent / "weights" / "own.npz"):
        return np.zeros(SIZE)
@register
def plugin():
    return "plugged"
def run(values, engine, *rest):
    """Run it."""
    from pack.deep import inner
    scale = [item for item in rest]
    import_module(f"pack.engines.{engine}")
    files = "rows.tsv", "limits.yaml", "page.jinja", Path(__file__).with_name(f"{engine}.csv")
    return Model(), REGISTRY, inner(), scale, f"{values!r:>{SIZE}} é {__version__}", files, Base
def spare():
    return "spare"
''',
    "pack/b.py": """
REGISTRY = []
class Base: ...
def register(function):
    REGISTRY.append(function)
def through_module():
    return "through"
def other():
    return "other"
""",
    "pack/loaded.py": "from pack.b import REGISTRY, Base, register\n",
    "pack/late.py": "def lazy():\n    return 'late'\n",
    "pack/deep.py": "from .deeper import inner\n",
    "pack/deeper.py": "def inner():\n    return 'inner'\n",
    "pack/unused.py": "print('never')\n",
    "pack/plots/__init__.py": "from pack.plots.dial import dial\n",
    "pack/plots/dial.py": "def dial():\n    return 'round'\n",
    "pack/engines/direct.py": "def go():\n    return 'direct'\n",
    "pack/rows.tsv": "row",
    "pack/spare.tsv": "row",
    "pack/direct.csv": "row",
    "pack/limits.yaml": "most: 1\n",
    "pack/page.jinja": "{% include 'page.css' %}",
    "pack/page.css": "red",
    "pack/weights/own.npz": "weights",
}


def hashed(folder, name="script.py", old="", new="", **options):
    """With `old` replaced by `new` in one file, or else with `new` at its end."""
    assert old in FILES[name]
    edited = FILES[name].replace(old, new) if old else FILES[name] + new
    for path, text in (FILES | {name: edited}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return fingerprint(folder / "script.py", Library(folder / "pack"), **options)


@pytest.mark.parametrize(
    "edit",
    [
        ("script.py", "Runs.", "Goes."),
        ("script.py", "", "# A comment.\n"),
        ("script.py", "import b, plots", "import plots\nfrom pack import b"),
        ("pack/a.py", '"""About a."""', ""),
        ("pack/a.py", "A model.", "spare.tsv"),
        ("pack/a.py", '    """Run it."""\n', "\n\n    # Run it.\n"),
        ("pack/a.py", "np.zeros(SIZE)", "np.zeros(\n(SIZE),\n)"),
        ("pack/a.py", '"fast"', "'fast'"),
        ("pack/a.py", "UNUSED = 4", "UNUSED = 5"),
        ("pack/a.py", 'return "spare"', "return 0"),
        ("pack/a.py", "", "import json\ndef new():\n    return json.loads('1')\n"),
        ("pack/a.py", "", "from functools import cache\n@cache\ndef new(): ...\n"),
        ("pack/a.py", "", "import re\nNEW = re.compile('a'), np.arange(3), Model(), spare()\n"),
        ("pack/a.py", "", "def scale(): ...\nvalues = item = 1\n"),
        ("pack/a.py", "", "class New(Base): ...\n"),
        ("pack/b.py", 'return "other"', "return 0"),
        ("pack/loaded.py", "", "def new(): ...\n"),
        ("pack/plots/dial.py", "", "def new(): ...\n"),
        ("pack/__init__.py", '= "1"', '= "2"'),
        ("pack/__init__.py", '"late"}', '"late", "new": "unused"}'),
        ("pack/__init__.py", "import lazy\n", "import lazy\n    from pack.unused import new\n"),
        ("pack/unused.py", "never", "ever"),
        ("pack/spare.tsv", "", "more"),
        ("pack/limits.yaml", "", "# A comment.\n"),
    ],
)
def test_what_cannot_change_a_result_keeps_the_hash(tmp_path, edit):
    assert hashed(tmp_path / "edited", *edit) == hashed(tmp_path)


@pytest.mark.parametrize(
    "edit",
    [
        ("script.py", "", "run()\n"),
        ("pack/a.py", "SIZE = 3", "SIZE = 3.0"),
        ("pack/a.py", "", "SIZE = 5\n"),
        ("pack/a.py", "", "SIZE += 1\n"),
        ("pack/a.py", "np.zeros", "np.ones"),
        ("pack/a.py", "numpy as np", "cupy as np"),
        ("pack/a.py", "!r:>", "!r:<"),
        ("pack/a.py", '"fast"', '"slow"'),
        ("pack/a.py", "plugged", "pulled"),
        ("pack/a.py", "", "OLD = np.seterr(all='raise')\n"),
        ("pack/a.py", "", "_ = np.random.seed(1)\n"),
        ("pack/a.py", "", "import seaborn\n"),
        ("pack/loaded.py", "", "NEW = register(len)\n"),
        ("pack/loaded.py", "", "NEW = REGISTRY.pop()\n"),
        ("pack/loaded.py", "", "@register\ndef new(): ...\n"),
        ("pack/loaded.py", "", "import pack.unused\n"),
        ("pack/b.py", '"through"', "0"),
        ("pack/late.py", "'late'", "0"),
        ("pack/deeper.py", "'inner'", "0"),
        ("pack/plots/dial.py", "'round'", "0"),
        ("pack/engines/direct.py", "'direct'", "0"),
        ("pack/rows.tsv", "", "more"),
        ("pack/direct.csv", "", "more"),
        ("pack/limits.yaml", "1", "2"),
        ("pack/page.css", "red", "blue"),
        ("pack/weights/own.npz", "", "more"),
    ],
)
def test_what_can_change_a_result_changes_the_hash(tmp_path, edit):
    assert hashed(tmp_path / "edited", *edit) != hashed(tmp_path)


@pytest.mark.parametrize(
    "use", ["Base.__subclasses__()", "getattr(loaded, engine)", "vars(loaded)[engine]"]
)
def test_code_found_without_its_name_counts(tmp_path, monkeypatch, use):
    monkeypatch.setitem(FILES, "pack/a.py", FILES["pack/a.py"].replace("files, Base", use))
    assert hashed(tmp_path, "pack/loaded.py", "", "class New(Base): ...\n") != hashed(tmp_path)


@pytest.mark.parametrize(
    ("use", "counts"),
    [("globals()[engine]", True), ("eval(engine)", True), ("eval(engine, {})", False)],
)
def test_code_that_text_can_name_counts(tmp_path, monkeypatch, use, counts):
    monkeypatch.setitem(FILES, "pack/a.py", FILES["pack/a.py"].replace("files, Base", use))
    assert (hashed(tmp_path, "pack/a.py", '"spare"', "0") != hashed(tmp_path)) == counts


def test_a_file_that_is_known_to_be_unread_does_not_count(tmp_path):
    edited = hashed(tmp_path, "pack/weights/own.npz", "", "more", unread=["own.npz"])
    assert edited == hashed(tmp_path, unread=["own.npz"])


def test_the_hash_is_the_same_on_every_python(tmp_path):
    """Python 3.11, 3.12 and 3.13 all give this. A new value reruns every rule of every user."""
    assert hashed(tmp_path) == "bf1e02057ba2f319"


def test_the_commands_shared_docstrings_do_not_count(root, tmp_path):
    package, script = tmp_path / "circakit", tmp_path / "script.py"
    shutil.copytree(root / "lib/circakit", package, ignore=shutil.ignore_patterns("__pycache__"))
    script.write_text("import circakit\ncircakit.detect()")
    before = fingerprint(script, Library(package))
    for name, old, new in [
        ("manual", " : str, optional", " : text, optional"),
        ("detect", "Test each feature", "Test every feature"),
        ("detect", "\n@documented", "\n@documented\ndef novel(): ...\n@documented"),
    ]:
        text = (path := package / f"api/{name}.py").read_text()
        assert old in text
        path.write_text(text.replace(old, new))
    assert fingerprint(script, Library(package)) == before
