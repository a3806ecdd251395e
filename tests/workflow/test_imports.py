"""Imports point down. Those inside functions count, and those only for types."""

import ast
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name

import pytest

import circakit
from circakit.workflow.fingerprint import Library

LAYERS = [
    {"research", "workflow"},
    {"__main__"},
    {"cli"},
    {"__init__"},  # The public names.
    {"api"},
    {"reports"},
    {"plots"},
    {"rhythms", "recordings", "timing", "networks"},
    {"remote"},
    {"tables"},
    {"preprocess"},
    {"study", "results", "clock_genes"},
    {"stats", "weights"},
    {"errors", "files", "progress", "parallel", "location", "__version__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imported_names(path, package):
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                start = resolve_name("." * level + (module or ""), package)
                yield from (f"{start}.{alias.name}" for alias in names)
            case ast.Call(function, [first, *_]) if "import_module" in ast.unparse(function):
                yield ast.unparse(first).lstrip("f").strip("'\"")


def upward_imports(library):
    upward = []
    for path in sorted(library.glob("circakit/**/*.py")):
        parts = path.relative_to(library).with_suffix("").parts
        for name in imported_names(path, ".".join(parts[:-1])):
            top, part, *_ = [*name.split("."), ""]
            if top == "circakit" and DEPTH.get(part, DEPTH["__init__"]) < DEPTH[parts[1]]:
                upward.append(f"{'.'.join(parts)} imports {name}")
    return upward


def test_imports_point_down(root):
    assert upward_imports(root / "lib") == []


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    from circakit.research.training import descent",
        "from circakit import workflow",
        "import circakit.api.detect",
        "from circakit import detect",
        "from ..reports import page",
        "import_module(f'circakit.research.{name}')",
    ],
)
def test_every_way_up_is_caught(tmp_path, source):
    (tmp_path / "circakit/plots").mkdir(parents=True)
    (tmp_path / "circakit/plots/a.py").write_text(f"from circakit.stats import mlp\n{source}")
    assert len(upward_imports(tmp_path)) == 1


def test_lazy_names_are_what_their_declarations_say(root):
    """The rules' hashes, and type checkers, go by the imports under TYPE_CHECKING."""
    imports = Library(root / "lib/circakit").source("circakit").imports
    declared = {name.rpartition(".")[2]: name for name in imports if name.startswith("circakit.")}
    assert set(declared) == set(circakit.__all__)
    for name, origin in declared.items():
        assert getattr(circakit, name) is getattr(import_module(origin.rpartition(".")[0]), name)


def test_the_snakefile_needs_only_what_snakemake_brings(root, server):
    lines = (root / "rules/common.smk").read_text().splitlines()
    absent = ["filelock", "matplotlib", "numpy", "pandas", "rich", "scipy", "typer"]
    program = [
        f"import sys; sys.modules.update(dict.fromkeys({absent}))",
        *(line for line in lines if line.startswith("from circakit")),
        "print(DataAvailability().series({'GSE9202': ['GPL1261']}))",
    ]
    assert "HTTP 404" in subprocess.check_output(
        [sys.executable, "-c", "\n".join(program)], text=True
    )
