"""The hash that reruns a rule when its code changes, since Snakemake follows no imports.

It covers the rule's script and every library module that the script imports, directly or through
other modules. Each counts as a syntax tree, so comments, docstrings and layout make no difference.
A data file counts if one of those modules names it, but a shipped model only if the rule does.
"""

import ast
from collections.abc import Collection, Iterator
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path


class SourceFile:
    """One Python file, without its docstrings."""

    def __init__(self, path: Path, package: str = "") -> None:
        tree = ast.parse(path.read_bytes(), path)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                node.body = [statement for statement in node.body if not _is_label(statement)]
        nodes = list(ast.walk(tree))
        constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
        self.digest = sha256(_as_text(tree).encode()).hexdigest()
        self.strings = {value for value in constants if isinstance(value, str)}
        # Those inside functions too. `from a import b` gives "a.b".
        self.imports = {name for node in nodes for name in _imported_names(node, package)}


class Library:
    """The modules and data files of the package in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, Path] = {}
        self._data_files: list[Path] = []
        self._parsed: dict[str, SourceFile] = {}
        for path in sorted(folder.rglob("*.*")):
            parts = path.relative_to(folder.parent).with_suffix("").parts
            if {"__pycache__", "pipeline"} & set(parts):  # A wheel has the workflow in pipeline/.
                continue
            if path.suffix == ".py":
                self.modules[".".join(parts).removesuffix(".__init__")] = path
            elif path.suffix != ".npz":
                self._data_files.append(path)

    def fingerprint(self, script: Path, shipped_models: Collection[str] = ()) -> str:
        """Hash a script, the modules that it imports, their data files, and the models named.

        Most rules that import a model's code make that model, or are given the run's own. If the
        shipped file counted for them, shipping a run would send that run back to its start.
        """
        sources = self.sources_of(script)
        strings = {string for source in sources.values() for string in source.strings}
        files = [path for path in self._data_files if path.name in strings]
        files += [self.folder / "weights" / name for name in shipped_models]
        lines = [f"{name} {source.digest}" for name, source in sources.items()]
        lines += [f"{path.name} {sha256(path.read_bytes()).hexdigest()}" for path in files]
        return sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]

    def sources_of(self, script: Path) -> dict[str, SourceFile]:
        """Find the script, as "__main__", and every module that it imports, however indirectly."""
        sources = {"__main__": SourceFile(script)}
        waiting = list(sources.values())
        while waiting:
            source = waiting.pop()
            # What is imported on first use is named in full by a string, as in rhythms/methods.py.
            dotted_strings = {string for string in source.strings if "." in string}
            for name in source.imports | dotted_strings:
                module = self._defining_module(name)
                if module and module not in sources:
                    sources[module] = self.source(module)
                    waiting.append(sources[module])
        return sources

    def source(self, module: str) -> SourceFile:
        """Parse a module, once."""
        if module not in self._parsed:
            path = self.modules[module]
            package = ".".join(path.parent.relative_to(self.folder.parent).parts)
            self._parsed[module] = SourceFile(path, package)
        return self._parsed[module]

    def _defining_module(self, name: str) -> str | None:
        """Find the module that a dotted name is, or is defined in. None if it is not ours."""
        if name in self.modules:
            return name
        parent, _, member = name.rpartition(".")
        if parent not in self.modules or not member.isidentifier() or member == "__version__":
            return None
        if self.modules[parent].name == "__init__.py":
            # A package passes on names from many modules, and only this name's module matters.
            for origin in sorted(self.source(parent).imports - {name}):
                if origin.endswith(f".{member}"):
                    return self._defining_module(origin)
        return parent


def _is_label(statement: ast.stmt) -> bool:
    """Say whether this is a docstring or the version, neither of which computes anything."""
    match statement:
        case ast.Expr(ast.Constant(str())) | ast.Assign([ast.Name("__version__")]):
            return True
    return False


def _imported_names(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield module if alias.name == "*" else f"{module}.{alias.name}"


def _as_text(node: object) -> str:
    """Write a tree out as `ast.dump` does, but without the empty fields that each Python adds."""
    if isinstance(node, list):
        return f"[{','.join(map(_as_text, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [
        f"{name}={_as_text(value)}"
        for name, value in ast.iter_fields(node)
        if value not in (None, [])
    ]
    return f"{type(node).__name__}({','.join(fields)})"
