"""Failures that are reported as one message, without a traceback."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec

on_command_line = ContextVar("on_command_line", default=False)
in_config = ContextVar("in_config", default=False)


class CircakitError(Exception):
    """Something that the user can put right, given the message."""


class InputError(CircakitError, ValueError):
    """Bad input or usage. The message names the place and the cure."""

    blamed = False


@contextmanager
def prefix_errors(file: object) -> Iterator[None]:
    """Start the message of any InputError with the file's name, unless it has one already."""
    try:
        yield
    except InputError as error:
        if file and not error.blamed:
            error.args = (f"{file}: {error}",)
        error.blamed = True
        raise


def option(name: str, value: object = None) -> str:
    """An option as its caller would write it: `--scale log2`, `scale: log2` or `scale="log2"`."""
    if on_command_line.get():
        flag = f"--{name.replace('_', '-')}"
        return flag if value is None or value is True else f"{flag} {value}"
    if in_config.get():
        key = "sheet" if name == "samples" else name.rstrip("_")
        return f"`{key}: {'...' if value is None else value}`"
    shown = f'"{value}"' if isinstance(value, str) else value
    return f"{name}={'...' if value is None else shown}"


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {what} {value!r}. Choose from: {', '.join(choices)}.")


def wrong_type(name: str, given: object, wanted: str) -> InputError:
    small = isinstance(given, str | int | float | tuple | None) and len(repr(given)) < 40
    error = InputError(
        f"`{name}` must be {wanted}, not {repr(given) if small else type(given).__name__}."
    )
    error.blamed = True
    return error


def require_extra(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise CircakitError(
            f"{purpose} needs {module}, from the extra circakit[{extra}]. Add that to the address "
            f"that you installed from; in a checkout: pip install '.[{extra}]'"
        )


def format_names(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message that stays short however large the input."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
