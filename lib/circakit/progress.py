"""Progress bars. Library code reports its steps, which show only inside `show_progress`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

# The rich display that is being drawn, if there is one.
_display: ContextVar[Any] = ContextVar("display", default=None)


@contextmanager
def show_progress(description: str) -> Iterator[None]:
    """If standard error is a terminal, draw a running clock there, and a bar for each task."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import console, progress

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
    token = _display.set(display)
    try:
        with display, progress_bar(description, None):
            yield
    finally:
        _display.reset(token)


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Add a bar of `total` steps, and yield a function to call with each number of steps done."""
    display = _display.get()
    if display is None:
        yield lambda _: None
        return
    bar = display.add_task(description, total=total)
    try:
        yield lambda amount: display.advance(bar, amount)
    finally:
        display.remove_task(bar)


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Yield the items, and advance a bar after each one."""
    listed = list(items)
    with progress_bar(description, len(listed)) as advance:
        for item in listed:
            yield item
            advance(1)
