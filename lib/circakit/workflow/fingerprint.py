"""A hash of all that a script can run or read in the library. Snakemake follows no imports."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cache
from hashlib import sha256
from itertools import groupby
from pathlib import Path

import yaml

from circakit.workflow.reachable import Library
from circakit.workflow.statements import Statement


def fingerprint(script: Path, library: Library, unread: Collection[str] = ()) -> str:
    """`unread` names data files that the code mentions, but is known not to open."""
    statements = library.reachable(script)
    lines = list(_code(statements))
    for path in sorted(_data_files(statements, library)):
        if path.name not in unread:
            name = path.relative_to(library.package).as_posix()
            lines.append(f"{name} {_digest(path.read_bytes(), path.suffix)}")
    return sha256("\n".join(lines).encode()).hexdigest()[:16]


def _code(statements: set[Statement]) -> Iterator[str]:
    """In the order of the source, except among neighbouring imports, which a formatter sorts."""
    ordered = sorted(statements, key=lambda each: (each.module.name, each.position))
    runs = groupby(
        ordered, lambda each: (each.module.name, isinstance(each.node, ast.Import | ast.ImportFrom))
    )
    for (module, imports), run in runs:
        texts = [f"{module} {each.text}" for each in run]
        yield from sorted(texts) if imports else texts


def _data_files(statements: set[Statement], library: Library) -> set[Path]:
    """Those that the code or its templates name, and those whose names it may build or match."""
    data = [path for path in library.files if path.suffix != ".py"]
    strings = {text.rpartition("/")[2] for each in statements for text in each.strings}
    endings = {text.lstrip("*") for text in strings if re.fullmatch(r"\*?\.\w+", text)}
    beside = {each.module.path.parent for each in statements if "__file__" in each.names}
    waiting = [
        path
        for path in data
        if path.name in strings
        or (path.suffix in endings and (path.parent in beside or path.parent.name in strings))
    ]
    found = set()
    while waiting:
        found.add(path := waiting.pop())
        if path.suffix == ".jinja":
            template = path.read_text(encoding="utf-8")
            waiting += [each for each in data if each.name in template and each not in found]
    return found


@cache
def _digest(content: bytes, suffix: str) -> str:
    if suffix == ".yaml":
        content = ascii(yaml.safe_load(content)).encode()  # Without its comments.
    return sha256(content).hexdigest()
