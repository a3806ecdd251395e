"""How a rule's script writes its log. job_logs.py reads it back."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from circakit.errors import CircakitError, in_config

FIRST_MESSAGE = "Started."
REFUSAL_PREFIX = "Cannot go on: "


def log_to(path: str) -> None:
    """Send everything to the rule's log: tracebacks, and what C++ libraries print, too."""
    with Path(path).open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    logging.basicConfig(format="%(asctime)s %(message)s", force=True)
    logging.getLogger("circakit").setLevel(logging.INFO)
    logging.getLogger("circakit").info(FIRST_MESSAGE)


@contextmanager
def log_study(log: str) -> Iterator[None]:
    """Log the analysis of a user's study, so that bad input gives a message and no traceback.

    Messages then name options as the config's keys.
    """
    log_to(log)
    in_config.set(True)
    try:
        yield
    except CircakitError as error:
        sys.exit(f"{REFUSAL_PREFIX}{error}")
