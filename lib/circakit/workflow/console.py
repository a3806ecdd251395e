"""What a run shows: progress, what a user's studies said, what failed, and where the results are.

Its log has the rest.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from textwrap import indent
from time import monotonic
from typing import Any

from circakit.workflow.job import REFUSED, STARTED

ROUTINE_EVENTS = {"workflow_started", "job_info", "job_started", "group_info", "resources_info"}
ROUTINE_MESSAGES = re.compile(
    r"Building DAG|Using shell|Select jobs|Execute \d+ jobs|Conda environments: ignored"
    r"|Activating conda|Removing temporary|Updating job|Elapsed time|Shutting down"
    r"|Exiting because a job|Removing output files of failed|Touching output|Assuming unrestricted"
    r"|DAG of jobs will be updated|Updating checkpoint"
    r"|RuleException:\s+CalledProcessError.*returned non-zero exit status",
    re.DOTALL,
)
# A line for each tenth of the jobs, and for the first job to finish after a silence.
STEPS, SILENCE_S = 10, 30
CAUSE_LINES = 8
TIME_STAMP = re.compile(r"(?m)^\d{4}-\d\d-\d\d [\d:,]+ ")


class Console(logging.Formatter):
    """A filter and a formatter for Snakemake's messages. Any that it does not know are shown."""

    def __init__(self, plain: logging.Formatter, results: Path, whole_logs: bool) -> None:
        super().__init__()
        self._plain, self._results, self._whole_logs = plain, results, whole_logs
        self._start = self._last_shown = monotonic()
        self._step, self._latest = 0, ""
        self._jobs: dict[int, Mapping[str, Any]] = {}
        self._told: set[tuple[str, str]] = set()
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
            self._jobs[fields["jobid"]] = fields
        if event in ROUTINE_EVENTS or ROUTINE_MESSAGES.match(message):
            return ""
        if event == "job_finished":
            job = self._jobs.get(fields.get("job_id", -1), {})
            self._latest = job.get("rule_name", "")
            return "\n".join(self._account(job))
        if event == "run_info" and "stats" in fields:
            return f"Jobs to run: {fields['stats']['total']}. Logs: {self._results}/logs/"
        if event == "progress":
            return self._progress(fields["done"], fields["total"])
        if event in ("job_error", "group_error"):
            text = "\n".join(_failure(fields))
            if text in self._failures:
                return ""
            self._failures.add(text)
            if self._whole_logs:
                return self._plain.format(record)
            return "\n".join([*self._account(self._jobs.get(fields.get("jobid", -1), {})), text])
        if self._failures and "At least one job did not complete" in message:
            return ""
        if message.startswith(("Nothing to be done", "Complete log")) and not self._failures:
            page = self._results / "index.html"
            return f"{message}\nResults: {page if page.is_file() else f'{self._results}/'}"
        return self._plain.format(record)

    def _account(self, job: Mapping[str, Any]) -> Iterator[str]:
        """What was read, assumed and found in a user's study, less what its last job said too.

        It comes from the log, since a job on a cluster has no terminal.
        """
        if study := job.get("wildcards", {}).get("study"):
            text = re.split(f"(?m)^{REFUSED}|^Traceback", _text_of(job["log"][0]))[0]
            said = [(study, each.rstrip()) for each in TIME_STAMP.split(text)[1:]]
            new = [each for each in said if each not in self._told and STARTED not in each[1]]
            self._told.update(new)
            if new:
                yield f"{study} ({job['rule_name'].removesuffix('_study')}):"
                yield from (indent(message, "    ") for _, message in new)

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
    """The message about bad input, or the exception, that ends a log."""
    text = _text_of(log)
    if refusal := text.partition(f"\n{REFUSED}")[2]:
        return refusal.splitlines()
    _, found, trace = text.rpartition("Traceback (most recent call last):\n")
    return re.sub(r"\A( .*\n)*", "", trace).splitlines()[:CAUSE_LINES] if found else []


def _text_of(log: str) -> str:
    return Path(log).read_text(encoding="utf-8", errors="replace") if Path(log).is_file() else ""
