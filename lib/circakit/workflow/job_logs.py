"""Reading a job's log back, as job.py wrote it. A job on a cluster has no other way to speak."""

import re
from itertools import dropwhile
from pathlib import Path

from circakit.workflow.job import FIRST_MESSAGE, REFUSAL_PREFIX

MOST_CAUSE_LINES = 8
TRACEBACK_HEADER = "Traceback (most recent call last):\n"
LOG_TIME = re.compile(r"(?m)^\d{4}-\d\d-\d\d [\d:,]+ ")


def logged_messages(log: str) -> list[str]:
    """List what the library said in a job, up to any failure."""
    text = _read(log).partition(f"\n{REFUSAL_PREFIX}")[0].partition(TRACEBACK_HEADER)[0]
    messages = [message.rstrip() for message in LOG_TIME.split(text)[1:]]
    return [message for message in messages if not message.startswith(FIRST_MESSAGE)]


def failure_cause(log: str) -> list[str]:
    """Give the lines of the message about bad input, or of the exception, that ends a log."""
    text = _read(log)
    if refusal := text.partition(f"\n{REFUSAL_PREFIX}")[2]:
        return refusal.splitlines()
    if TRACEBACK_HEADER not in text:
        return []
    traceback = text.rpartition(TRACEBACK_HEADER)[2].splitlines()
    # The frames are indented, and the exception follows them.
    exception = list(dropwhile(lambda line: line.startswith(" "), traceback))
    return exception[:MOST_CAUSE_LINES]


def _read(log: str) -> str:
    path = Path(log)
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
