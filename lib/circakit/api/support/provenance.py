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
from circakit.api.support.methods_text import paragraph
from circakit.errors import on_command_line
from circakit.results import Provenance, Result
from circakit.study import Study
from circakit.tables.formats.anndata import is_anndata

P = ParamSpec("P")
R = TypeVar("R", bound=Result)

# The keywords that hold data, and not settings.
INPUTS = ("table", "traces", "samples", "wells", "pilot", "counts", "model")


def records_provenance(function: Callable[P, R]) -> Callable[P, R]:
    """Give the function's result its `made`."""

    @wraps(function)
    def tracing(*arguments: P.args, **keywords: P.kwargs) -> R:
        result = function(*arguments, **keywords)
        call = inspect.signature(function).bind(*arguments, **keywords)
        given = dict(call.arguments)
        call.apply_defaults()
        return with_provenance(result, function.__name__, call.arguments, given)

    return tracing


def with_provenance(
    result: R, name: str, options: Mapping[str, Any], given: Mapping[str, Any]
) -> R:
    """`options` are all of the function's, and `given` those that its caller wrote."""
    inputs = [line for key in INPUTS for line in _checksums(key, options.get(key))]
    settings = {key: own for key, own in options.items() if key not in INPUTS}
    facts = {
        "Command": shlex.join(["circakit", *sys.argv[1:]])
        if on_command_line.get()
        else f"circakit.{name}({_listed(given)})",
        "Options": _listed(settings),
        "Inputs": "\n".join(inputs),
        "Version": f"circakit {__version__}",
    }
    made = Provenance(
        {term: text for term, text in facts.items() if text}, paragraph(result, options)
    )
    object.__setattr__(result, "made", made)
    return result


def _listed(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_shown(own)}" for key, own in options.items())


def _shown(given: object) -> str:
    if isinstance(given, list | tuple):
        return f"[{', '.join(map(_shown, given))}]"
    given = os.fspath(given) if isinstance(given, os.PathLike) else given
    plain = isinstance(given, str | int | float | None)
    return repr(given) if plain else f"<{type(given).__name__}>"


def _checksums(key: str, given: object) -> Iterator[str]:
    if isinstance(given, Mapping):
        for name, own in given.items():
            yield from _checksums(f"{key} {name}", own)
    elif isinstance(given, list | tuple):
        for own in given:
            yield from _checksums(key, own)
    elif isinstance(given, str | os.PathLike):
        # A pipe has been read already, and cannot be again.
        if Path(given).is_file() and os.fspath(given) != "-":
            with Path(given).open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
            yield f"{Path(given).name}: SHA-256 {checksum}"
        else:
            yield f"{given}: a stream, without a checksum"
    elif tables := _tables_in(given):
        digest = hashlib.sha256(b"".join(map(_hashed, tables)))
        yield f"{key} (in memory): SHA-256 of its cells {digest.hexdigest()}"


def _tables_in(given: Any) -> list[pd.DataFrame]:
    if isinstance(given, Study):
        return [pd.DataFrame(given.values), given.samples, given.features]
    if is_anndata(given):
        return [given.to_df(), given.obs, given.var]
    return [given] if isinstance(given, pd.DataFrame) else []


def _hashed(table: pd.DataFrame) -> bytes:
    return (
        repr(list(table.columns)).encode() + pd.util.hash_pandas_object(table).to_numpy().tobytes()
    )
