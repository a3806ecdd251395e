"""A hash of the library code that a script uses. Snakemake itself does not follow imports."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path


def fingerprint(script: Path, library: Path) -> str:
    """`library` is the folder that holds the circakit package."""
    digest = sha256(script.read_bytes())
    for path in sorted(files_used(script, library)):
        digest.update(path.relative_to(library).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def files_used(script: Path, library: Path) -> set[Path]:
    """Modules imported at any depth, and the data files that they name beside themselves."""
    used: set[Path] = set()
    waiting = set(_named_by(script, library))
    while waiting:
        used.add(path := waiting.pop())
        if path.suffix == ".py":
            waiting |= _named_by(path, library) - used
    return used


@cache
def _named_by(module: Path, library: Path) -> frozenset[Path]:
    beside = {path.name: path for path in module.parent.iterdir() if path.suffix != ".py"}
    paths = []
    for node in _running_nodes(ast.parse(module.read_bytes())):
        if isinstance(node, ast.Import):
            paths += [path for alias in node.names for path in _module_files(alias.name, library)]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            paths += [path for name in names for path in _module_files(name, library)]
        elif (
            isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value in beside
        ):
            paths.append(beside[node.value])
    return frozenset(path for path in paths if path.is_file() and path.is_relative_to(library))


def _running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from _running_nodes(child)


def _module_files(name: str, library: Path) -> Iterator[Path]:
    """Importing a.b.c runs a, then a.b, then a.b.c."""
    folder = library
    for part in name.split("."):
        folder /= part
        yield from (folder.with_suffix(".py"), folder / "__init__.py")
