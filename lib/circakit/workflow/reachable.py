"""The statements of the library that a script can run, found by name and through imports.

Where names cannot tell, the answer errs on the side of more.
"""

import ast
import builtins
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from circakit.workflow.statements import IMPORTS, Module, Statement, called_on_import, names_in

# Other packages' names that only compute. A call to anything else, on import, may have an effect.
HARMLESS = re.compile(
    r"builtins\.(?!(exec|eval|setattr|delattr|next|open|globals|__import__)$).*"
    r"|(abc|collections|contextvars|dataclasses|datetime|enum|fractions|functools|itertools|math"
    r"|numba|pathlib|re|scipy|string|textwrap|types|typing|numpy|pandas)"
    r"(?!.*\.(random|set|register|load|read|from(file|text)))(\..*)?"
    r"|contextlib\.contextmanager|logging\.getLogger|tensorflow\.function|matplotlib\.rc_context"
)
CHANGING_METHODS = re.compile(
    r"add|append|clear|discard|extend|fill|insert|pop.*|put|register.*|remove|resize|reverse|seed"
    r"|set.*|sort|update|write.*|__(set|del|i).*"
)
# With these, code can get at a definition without naming it.
REFLECTION = re.compile(r"builtins\.globals|sys\.modules.*")
SUBCLASS_HOOKS = ("__init_subclass__", "__subclasses__")
IMPORT_BY_STRING = ("importlib.import_module", "builtins.__import__")
# The helpers here change only docstrings, and SHARED is their text.
MANUAL = "circakit.api.support.docstrings"

# A statement, a module that is imported, or a dotted name in another package.
Part = Statement | Module | str


class Library:
    """The modules under one folder. Each is read once, and only if it is needed."""

    def __init__(self, package: Path) -> None:
        self.package = package
        self.files = sorted(_files(package))
        self._paths = {
            ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
                ".__init__"
            ): path
            for path in self.files
            if path.suffix == ".py"
        }
        self._module = cache(lambda name: Module(self._paths[name], name))
        self._needs = cache(lambda part: tuple(self._find_needs(part)))
        self._uses = cache(lambda statement: tuple(self._find_uses(statement)))

    def reachable(self, script: Path) -> set[Statement]:
        parts = _closure(Module(script, "__main__").statements, self._needs)
        statements = {part for part in parts if isinstance(part, Statement)}
        if any(hook in each.text for each in statements for hook in SUBCLASS_HOOKS):
            loaded = [part for part in parts if isinstance(part, Module)]
            parts = _closure([*parts, *(s for m in loaded for s in m.statements)], self._needs)
        return {p for p in parts if isinstance(p, Statement) and not _is_label(p)}

    def _find_needs(self, part: Part) -> Iterator[Part]:
        if isinstance(part, Module):
            for statement in (each for each in part.statements if each.runs):
                if self._has_effect(statement):
                    yield statement
                elif isinstance(statement.node, IMPORTS):
                    yield from self._loaded(statement.imports[0].loads)
        elif isinstance(part, Statement):
            yield from self._uses(part)
            for name in [part.module.name, *(each.loads for each in part.imports)]:
                yield from self._loaded(name)

    def _find_uses(self, part: Part) -> Iterator[Part]:
        if not isinstance(part, Statement):
            return
        used = [each for name in part.names for each in self._look_up(name, part)]
        yield from used
        outside = [each for each in used if isinstance(each, str)]
        if any(map(REFLECTION.fullmatch, outside)) or any(map(_runs_text_in_place, part.nodes)):
            yield from part.module.statements
        if any(name in IMPORT_BY_STRING for name in outside):
            for start in self._imported_by_string(part):
                yield from self._whole(start)
        for each in part.imports:
            if each.name == "*" and each.target in self._paths:
                yield from self._whole(each.target)

    def _look_up(self, name: str, user: Statement) -> Iterator[Part]:
        """What a dotted name stands for, in the statement that uses it."""
        first, dot, rest = name.partition(".")
        for each in user.imports:
            if each.name == first:
                yield from self._resolve(each.target + dot + rest)
        if first in user.module.definitions:
            yield from self._member(user.module, name, ())
        elif hasattr(builtins, first):
            yield f"builtins.{name}"

    def _resolve(self, name: str, followed: tuple[Statement, ...] = ()) -> Iterator[Part]:
        owners = [each for each in _parents(name)[:-1] if each in self._paths]
        if name in self._paths and not self._is_hidden(name):
            yield from self._whole(name)  # Passed on as a value, so any part of it may be used.
        elif not owners:
            yield name
        for owner in owners:
            module, rest = self._module(owner), name[len(owner) + 1 :]
            first = rest.partition(".")[0]
            if first in module.definitions:
                yield from self._member(module, rest, followed)
            elif f"{owner}.{first}" not in self._paths:
                yield from module.definitions.get("__getattr__", [])

    def _member(self, module: Module, name: str, followed: tuple[Statement, ...]) -> Iterator[Part]:
        first, dot, rest = name.partition(".")
        for statement in module.definitions[first]:
            yield statement
            for each in statement.imports:
                if each.name == first and statement not in followed:
                    yield from self._resolve(each.target + dot + rest, (*followed, statement))

    def _is_hidden(self, module: str) -> bool:
        """As a.b is, when the package a says `from a.b import b`."""
        package, _, name = module.rpartition(".")
        own = self._module(package).definitions.get(name, []) if package in self._paths else []
        return any(each.target == f"{module}.{name}" for s in own for each in s.imports)

    def _loaded(self, name: str) -> list[Module]:
        """Importing a.b.c runs a, then a.b, then a.b.c."""
        return [self._module(each) for each in _parents(name) if each in self._paths]

    def _whole(self, start: str) -> Iterator[Part]:
        """All of a module or package, and what it imports by name. A final * matches any text."""
        pattern = re.escape(start).replace(r"\*", ".*") + r"(\..*)?"
        for name in filter(re.compile(pattern).fullmatch, self._paths):
            yield from (module := self._module(name)).statements
            for each in (i for statement in module.statements for i in statement.imports):
                if each.target not in self._paths:
                    yield from self._resolve(each.target)

    def _imported_by_string(self, statement: Statement) -> Iterator[str]:
        for call in (node for node in statement.nodes if isinstance(node, ast.Call)):
            callee = (p for name in names_in(call.func) for p in self._look_up(name, statement))
            if any(part in IMPORT_BY_STRING for part in callee):
                match call.args:
                    case [ast.Constant(str(name))]:
                        yield name
                    case [ast.JoinedStr([ast.Constant(str(start)), *_])]:
                        yield f"{start}*"
                    case _:
                        yield "*"

    def _has_effect(self, statement: Statement) -> bool:
        """Whether running it may matter even to code that never names what it defines."""
        if statement.defines in ([], ["*"]):
            return True
        if isinstance(statement.node, IMPORTS):
            # Another package's module that nothing here names is imported for its effect.
            (imported,), module = statement.imports, statement.module
            used = (name.partition(".")[0] for each in module.statements for name in each.names)
            known = self._loaded(imported.loads) or HARMLESS.fullmatch(imported.loads)
            return not known and imported.name not in used
        called = list(called_on_import(statement.node))
        if any(map(_changes_state, called)):
            return True
        names = {name for each in called for name in names_in(each)}
        start = [part for name in names for part in self._look_up(name, statement)]
        start = [p for p in start if not (isinstance(p, Statement) and p.module.name == MANUAL)]
        return any(
            not HARMLESS.fullmatch(part)
            if isinstance(part, str)
            else isinstance(part, Statement) and any(map(_changes_state, part.nodes))
            for part in _closure(start, self._uses)
        )


def _is_label(statement: Statement) -> bool:
    """The version labels results, and computes none."""
    shared_docstrings = statement.module.name == MANUAL and statement.defines == ["SHARED"]
    return shared_docstrings or statement.defines == ["__version__"]


def _runs_text_in_place(node: ast.AST) -> bool:
    """Given no namespace of its own, the text can name anything in the module."""
    match node:
        case ast.Call(ast.Name("eval" | "exec"), [_]):
            return True
    return False


def _changes_state(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute) and CHANGING_METHODS.fullmatch(node.attr):
        return True
    if isinstance(node, ast.Attribute | ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    return isinstance(node, ast.Global | ast.AugAssign)


def _closure(start: Iterable[Part], step: Callable[[Part], Iterable[Part]]) -> set[Part]:
    waiting = list(found := set(start))
    while waiting:
        new = set(step(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _parents(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def _files(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_file():
            yield path
        elif path.name not in ("__pycache__", "pipeline"):  # A wheel's copy of the workflow.
            yield from _files(path)
