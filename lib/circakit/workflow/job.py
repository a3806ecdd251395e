"""What every script does first."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from circakit.errors import CircakitError, in_config

STARTED, REFUSED = "Started.", "Cannot go on: "


def log_to(path: str) -> None:
    """Send everything to the rule's log: tracebacks, and what C++ libraries print, too."""
    with Path(path).open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    logging.basicConfig(format="%(asctime)s %(message)s", force=True)
    logging.getLogger("circakit").setLevel(logging.INFO)
    logging.getLogger("circakit").info(STARTED)


@contextmanager
def users_study(log: str) -> Iterator[None]:
    """Messages name the config's keys, and bad input ends the log with one, not a traceback."""
    log_to(log)
    in_config.set(True)
    try:
        yield
    except CircakitError as error:
        sys.exit(f"{REFUSED}{error}")
