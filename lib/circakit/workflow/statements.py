"""A module's top-level statements, without what cannot change a result: comments and layout."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Import:
    """`import a.b` binds a to a and loads a.b. `from a import b as c` binds c to a.b."""

    name: str
    target: str
    loads: str


class Statement:
    """One statement at the top of a module. An import of several names is several statements."""

    def __init__(self, module: "Module", node: ast.stmt, runs: bool) -> None:
        self.module, self.node, self.runs = module, node, runs
        self.position = len(module.statements)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def text(self) -> str:
        return _canonical(self.node)

    @cached_property
    def imports(self) -> list[Import]:
        found = (node for node in self.nodes if isinstance(node, IMPORTS))
        return [each for node in found for each in _imports(node, self.module.package)]

    @cached_property
    def names(self) -> set[str]:
        """The dotted names that it reads, apart from functions' own variables."""
        return set(_names_read(self.node, frozenset()))

    @cached_property
    def strings(self) -> set[str]:
        prose = {id(node.value) for node in self.nodes if isinstance(node, ast.Expr)}
        constants = (n for n in self.nodes if isinstance(n, ast.Constant) and id(n) not in prose)
        return {node.value for node in constants if isinstance(node.value, str)}

    @cached_property
    def defines(self) -> list[str]:
        """The names that it binds, if it is a plain definition, import or assignment."""
        match self.node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                return [name]
            case ast.Import() | ast.ImportFrom():
                return [each.name for each in self.imports]
            case ast.Assign(targets):
                parts = [part for target in targets for part in getattr(target, "elts", [target])]
            case ast.AnnAssign(target):
                parts = [target]
            case _:
                return []
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        return names if len(names) == len(parts) else []


class Module:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.package = name if path.stem == "__init__" else name.rpartition(".")[0]
        self.statements: list[Statement] = []
        self.definitions: dict[str, list[Statement]] = {}
        self._add(ast.parse(path.read_bytes(), path).body, runs=True)

    def _add(self, nodes: list[ast.stmt], runs: bool) -> None:
        for node in nodes:
            if isinstance(node, ast.If) and _dotted(node.test).endswith("TYPE_CHECKING"):
                # These never run, but they say where a package's lazy names come from.
                self._add(node.body, runs=False)
                self._add(node.orelse, runs)
            elif not _is_idle(node):
                for part in _one_name_each(node):
                    self.statements.append(statement := Statement(self, part, runs))
                    for name in statement.defines or [each.name for each in statement.imports]:
                        self.definitions.setdefault(name, []).append(statement)


def called_on_import(node: ast.AST) -> Iterator[ast.expr]:
    """What a statement calls as it runs: decorators and metaclasses, but no function's body."""
    yield from (each for each in getattr(node, "decorator_list", []) if _dotted(each))
    if isinstance(node, ast.ClassDef):
        yield from (each.value for each in node.keywords if each.arg == "metaclass")
    if isinstance(node, ast.Call):
        yield node.func
    for child in _outside(node) if isinstance(node, FUNCTIONS) else ast.iter_child_nodes(node):
        yield from called_on_import(child)


def names_in(node: ast.AST) -> set[str]:
    return set(_names_read(node, frozenset()))


def _names_read(node: ast.AST, local: frozenset[str]) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return
    if name := _dotted(node):
        if name.partition(".")[0] not in local:
            yield name
        return
    outer, inner, own = list(ast.iter_child_nodes(node)), [], set()
    if isinstance(node, FUNCTIONS):
        outer, inner = _outside(node), _body(node)
        own = {each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)}
        own.update(name for child in inner for name in _assigned(child))
    elif isinstance(node, COMPREHENSIONS):
        outer, inner = [node.generators[0].iter], outer
        own = {name for each in node.generators for name in _assigned(each.target)}
    elif isinstance(node, ast.Global):
        yield from node.names
    elif isinstance(node, ast.AugAssign) and _dotted(node.target) not in local:
        yield _dotted(node.target)
    for child in outer:
        yield from _names_read(child, local)
    for child in inner:
        yield from _names_read(child, local | own)


def _assigned(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
        for child in ast.iter_child_nodes(node):
            yield from _assigned(child)


def _body(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.AST]:
    return [function.body] if isinstance(function, ast.Lambda) else list(function.body)


def _outside(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.AST]:
    """Decorators, defaults and annotations belong to the scope around a function."""
    body = _body(function)
    return [child for child in ast.iter_child_nodes(function) if child not in body]


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and (start := _dotted(node.value)):
        return f"{start}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _imports(node: ast.Import | ast.ImportFrom, package: str) -> Iterator[Import]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            top = alias.name.partition(".")[0]
            yield Import(alias.asname or top, alias.name if alias.asname else top, alias.name)
        else:
            start = package.rsplit(".", node.level - 1)[0] if node.level else None
            target = ".".join(filter(None, [start, node.module, alias.name])).removesuffix(".*")
            yield Import(alias.asname or alias.name, target, target)


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.Import([alias]) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    return [node]


def _is_idle(node: object) -> bool:
    """A docstring, `...` or `pass`."""
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _canonical(node: object) -> str:
    """Unlike ast.dump, the same in every Python: newer ones add empty fields, and cut f-strings."""
    if isinstance(node, list):
        return f"[{','.join(_canonical(each) for each in node if not _is_idle(each))}]"
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.Call) and _dotted(node.func) == "as_table":
        return f"as_table{_canonical(node.args[:2])}"  # Its third argument is a docstring.
    if isinstance(node, ast.JoinedStr):
        pieces = []
        for literal, run in groupby(node.values, lambda each: isinstance(each, ast.Constant)):
            text = "".join(map(_piece, run))
            pieces += [ascii((literal, text))] if text else []
        return f"f({','.join(pieces)})"
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if name != "ctx")
        kept = (f"{name}={_canonical(value)}" for name, value in fields if value not in (None, []))
        return f"{type(node).__name__}({','.join(kept)})"
    return ascii(node)


def _piece(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else _canonical(node)
