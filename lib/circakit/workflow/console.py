"""What a run shows: its progress, what failed, and where the results are. Its log has the rest."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import Any

ROUTINE_EVENTS = {"workflow_started", "job_info", "job_started", "group_info", "resources_info"}
ROUTINE_MESSAGES = re.compile(
    r"Building DAG|Using shell|Select jobs|Execute \d+ jobs|Conda environments: ignored"
    r"|Activating conda|Removing temporary|Updating job|Elapsed time|Shutting down"
    r"|Exiting because a job|Removing output files of failed|Touching output|Assuming unrestricted"
    r"|RuleException:\s+CalledProcessError.*returned non-zero exit status",
    re.DOTALL,
)
# A line for each tenth of the jobs, and for the first job to finish after a silence.
STEPS, SILENCE_S = 10, 30
CAUSE_LINES = 8


class Console(logging.Formatter):
    """A filter and a formatter for Snakemake's messages. Any that it does not know are shown."""

    def __init__(self, plain: logging.Formatter, results: Path, whole_logs: bool) -> None:
        super().__init__()
        self._plain, self._results, self._whole_logs = plain, results, whole_logs
        self._start = self._last_shown = monotonic()
        self._step, self._latest = 0, ""
        self._rules: dict[int, str] = {}
        self._failures: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        # The log file gets this record too, so its own fields must stay as they are.
        vars(record)["shown"] = text = self._text(record)
        return bool(text)

    def format(self, record: logging.LogRecord) -> str:
        return vars(record)["shown"]

    def _text(self, record: logging.LogRecord) -> str:
        fields = vars(record)
        event, message = str(fields.get("event")), str(record.msg)
        if event == "job_info":
            self._rules[fields["jobid"]] = fields["rule_name"]
        if event in ROUTINE_EVENTS or ROUTINE_MESSAGES.match(message):
            return ""
        if event == "job_finished":
            self._latest = self._rules.get(fields.get("job_id", -1), "")
            return ""
        if event == "run_info" and "stats" in fields:
            return f"Jobs to run: {fields['stats']['total']}. Logs: {self._results}/logs/"
        if event == "progress":
            return self._progress(fields["done"], fields["total"])
        if event in ("job_error", "group_error"):
            text = "\n".join(_failure(fields))
            repeated = text in self._failures
            self._failures.add(text)
            return "" if repeated else self._plain.format(record) if self._whole_logs else text
        if message.startswith(("Nothing to be done", "Complete log")) and not self._failures:
            page = self._results / "index.html"
            return f"{message}\nResults: {page if page.is_file() else f'{self._results}/'}"
        return self._plain.format(record)

    def _progress(self, done: int, total: int) -> str:
        now, step = monotonic(), STEPS * done // total
        if step == self._step and now - self._last_shown < SILENCE_S:
            return ""
        self._step, self._last_shown = step, now
        elapsed = timedelta(seconds=round(now - self._start))
        return f"{elapsed}  {done:>{len(str(total))}} of {total} done  {self._latest}".rstrip()


def shorten(handlers: Iterable[logging.Handler], results: Path, whole_logs: bool) -> None:
    """Of Snakemake's handlers, only that of the terminal changes. A logger plugin replaces it."""
    for handler in handlers:
        if handler.name == "DefaultStreamHandler" and handler.formatter:
            handler.setFormatter(console := Console(handler.formatter, results, whole_logs))
            handler.addFilter(console)


def _failure(error: Mapping[str, Any]) -> Iterator[str]:
    """A group's error lists all of its jobs, and only their logs tell which one failed."""
    jobs = error.get("job_error_info", [error])
    failed = [job for job in jobs if any(map(_cause, job["log"]))]
    for job in failed or jobs:
        yield f"Failed: {job['rule_name']}"
        for log in job["log"]:
            yield from (f"    {line}" for line in _cause(log))
            yield f"    Log: {log}"
    if remark := error.get("rule_msg") or ("job_error_info" in error and error["msg"]):
        yield f"    {remark}"
    yield from (f"    Log: {log}" for log in error.get("aux_logs", []))


def _cause(log: str) -> list[str]:
    """The exception that ends a log."""
    if not Path(log).is_file():
        return []
    text = Path(log).read_text(encoding="utf-8", errors="replace")
    _, found, trace = text.rpartition("Traceback (most recent call last):\n")
    return re.sub(r"\A( .*\n)*", "", trace).splitlines()[:CAUSE_LINES] if found else []
