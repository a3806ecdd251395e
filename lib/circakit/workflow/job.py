"""What every script does first."""

import logging
import os
from pathlib import Path


def log_to(path: str) -> None:
    """Send everything to the rule's log: tracebacks, and what C++ libraries print, too."""
    with Path(path).open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    logging.basicConfig(format="%(asctime)s %(message)s", force=True)
    logging.getLogger("circakit").setLevel(logging.INFO)
    logging.getLogger("circakit").info("Started.")
