"""How a result was made: the call, its options, its inputs' checksums, and a paragraph on it."""

import hashlib
import inspect
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from circakit import __version__
from circakit.api.support.methods_text import methods_paragraph
from circakit.errors import on_command_line
from circakit.results import Provenance, Result
from circakit.study import Study
from circakit.tables.formats.anndata import is_anndata

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

# The keywords that hold data, and not settings.
DATA_KEYWORDS = ("table", "traces", "samples", "wells", "pilot", "counts", "model", "sets")


def records_provenance(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a command, so that its result's `made` says how it was called."""

    @wraps(function)
    def wrapper(*arguments: P.args, **keywords: P.kwargs) -> R:
        result = function(*arguments, **keywords)
        call = inspect.signature(function).bind(*arguments, **keywords)
        given = dict(call.arguments)
        call.apply_defaults()
        return attach_provenance(result, function.__name__, call.arguments, given)

    return wrapper


def attach_provenance(
    result: R, name: str, options: Mapping[str, Any], given: Mapping[str, Any]
) -> R:
    """Set the `made` of a result of the command `name`, and return the result.

    `options` are all the command's arguments, and `given` are those that its caller wrote.
    """
    if on_command_line.get():
        command = shlex.join(["circakit", *sys.argv[1:]])
    else:
        command = f"circakit.{name}({_format_keywords(given)})"
    settings = {key: value for key, value in options.items() if key not in DATA_KEYWORDS}
    checksums = [line for key in DATA_KEYWORDS for line in _checksum_lines(key, options.get(key))]
    facts = {
        "Command": command,
        "Options": _format_keywords(settings),
        "Inputs": "\n".join(checksums),
        "Version": f"circakit {__version__}",
    }
    facts = {term: text for term, text in facts.items() if text}
    # Results are frozen dataclasses, which refuse a plain assignment.
    object.__setattr__(result, "made", Provenance(facts, methods_paragraph(result, options)))
    return result


def _format_keywords(keywords: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_format_value(value)}" for key, value in keywords.items())


def _format_value(value: object) -> str:
    """Write a plain value as Python would, and anything larger as its type, such as <DataFrame>."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_value, value))}]"
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    is_plain = isinstance(value, str | int | float | None)
    return repr(value) if is_plain else f"<{type(value).__name__}>"


def _checksum_lines(label: str, data: object) -> Iterator[str]:
    """Yield a line with the checksum of each file or table that one argument holds."""
    if label == "sets" and isinstance(data, Mapping):
        members = {str(name): sorted(map(str, names)) for name, names in data.items()}
        yield f"sets (in memory): SHA-256 {hashlib.sha256(repr(members).encode()).hexdigest()}"
    elif isinstance(data, Mapping):
        for name, part in data.items():
            yield from _checksum_lines(f"{label} {name}", part)
    elif isinstance(data, list | tuple):
        for part in data:
            yield from _checksum_lines(label, part)
    elif isinstance(data, str | os.PathLike):
        # A pipe has been read already, and cannot be again.
        if Path(data).is_file() and os.fspath(data) != "-":
            with Path(data).open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
            yield f"{Path(data).name}: SHA-256 {checksum}"
        else:
            yield f"{data}: a stream, without a checksum"
    elif tables := _tables_in(data):
        digest = hashlib.sha256(b"".join(map(_table_bytes, tables)))
        yield f"{label} (in memory): SHA-256 of its cells {digest.hexdigest()}"


def _tables_in(data: Any) -> list[pd.DataFrame]:
    """List the tables of a Study, an AnnData or a DataFrame. Anything else has none."""
    if isinstance(data, Study):
        return [pd.DataFrame(data.values), data.samples, data.features]
    if is_anndata(data):
        return [data.to_df(), data.obs, data.var]
    return [data] if isinstance(data, pd.DataFrame) else []


def _table_bytes(table: pd.DataFrame) -> bytes:
    """Reduce a table to bytes that depend on its headers, its index and its cells."""
    headers = repr(list(table.columns)).encode()
    return headers + pd.util.hash_pandas_object(table).to_numpy().tobytes()
