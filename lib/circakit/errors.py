"""Failures that are reported as one message without a traceback, and tools to word them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec

# Where the user gave their options, so that `option` can name one as they would write it.
on_command_line = ContextVar("on_command_line", default=False)
in_config = ContextVar("in_config", default=False)


class CircakitError(Exception):
    """A failure that the user can put right, given the message."""


class InputError(CircakitError, ValueError):
    """The input or the usage is bad. The message says where, and how to put it right."""

    needs_prefix = True  # Whether `prefix_errors` may still add a file's name.


@contextmanager
def prefix_errors(file: object) -> Iterator[None]:
    """Start the message of any InputError with the file's name. The innermost use decides."""
    try:
        yield
    except InputError as error:
        if file and error.needs_prefix:
            error.args = (f"{file}: {error}",)
        error.needs_prefix = False
        raise


def option(name: str, value: object = None) -> str:
    """Write an option as its user would: `--scale log2`, `scale: log2` or `scale="log2"`."""
    if on_command_line.get():
        flag = f"--{'no-' if value is False else ''}{name.replace('_', '-')}"
        return flag if value is None or isinstance(value, bool) else f"{flag} {value}"
    if in_config.get():
        key = "sheet" if name == "samples" else name.rstrip("_")
        return f"`{key}: {'...' if value is None else value}`"
    shown = f'"{value}"' if isinstance(value, str) else value
    return f"{name}={'...' if value is None else shown}"


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not among the choices, and list them."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {what} {value!r}. Choose from: {', '.join(choices)}.")


def wrong_type(name: str, given: object, wanted: str) -> InputError:
    """Make the error for an argument of the wrong type. A long value is shown by its type alone."""
    is_short = isinstance(given, str | int | float | tuple | None) and len(repr(given)) < 40
    shown = repr(given) if is_short else type(given).__name__
    error = InputError(f"`{name}` must be {wanted}, not {shown}.")
    error.needs_prefix = False  # The fault is in the call, and not in any file.
    return error


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Check that an optional module is installed, or else say which extra brings it."""
    if find_spec(module) is None:
        raise CircakitError(
            f"{purpose} needs {module}, from the extra circakit[{extra}]. Add that to the address "
            f"that you installed from; in a checkout: pip install '.[{extra}]'"
        )


def format_names(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names, for a message that stays short however large the input."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
