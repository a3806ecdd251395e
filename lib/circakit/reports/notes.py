"""What a command said as it ran, kept for its report."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler


@contextmanager
def record_messages() -> Iterator[list[str]]:
    """Yield a list that holds circakit's messages once the block has ended."""
    notes: list[str] = []
    handler = BufferingHandler(capacity=10_000)
    logger = logging.getLogger("circakit")
    logger.addHandler(handler)
    try:
        yield notes
    finally:
        logger.removeHandler(handler)
        notes += [record.getMessage() for record in handler.buffer]
