"""What a run shows: progress, what a user's studies said, what failed, and where the results are.

It goes by the events that Snakemake gives to logger plugins, and by the hooks `onstart`,
`onsuccess` and `onerror`. It is not itself a plugin, since a launcher with only Snakemake could not
find one. Nor would `--quiet` do: that hides failures too, and from Snakemake's log file as well.
"""

import logging
import sys
import threading
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from textwrap import indent
from time import monotonic
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake_interface_logger_plugins.common import LogEvent

from circakit.workflow.job_logs import failure_cause, logged_messages

# Progress gets a line for each tenth of the jobs, and for the first job to end after a silence.
PROGRESS_LINES = 10
LONGEST_SILENCE_S = 30
INDENT = "    "
ROUTINE_EVENTS = {
    LogEvent.WORKFLOW_STARTED,
    LogEvent.RESOURCES_INFO,
    LogEvent.GROUP_INFO,
    LogEvent.JOB_STARTED,
}

EventFields = Mapping[str, Any]


class Console(logging.Formatter):
    """A filter and a formatter that shorten what Snakemake prints. Its log file keeps it all."""

    def __init__(self, results: Path, whole_logs: bool = False) -> None:
        super().__init__()
        self._results = results
        self._whole_logs = whole_logs
        self._usual_format = logging.Formatter()
        self._attached = self._running = self._ended = False
        self._start_time = self._progress_time = monotonic()
        self._progress_step = 0
        self._latest_rule = ""
        self._jobs: dict[int, EventFields] = {}
        self._held_exceptions: dict[int | None, str] = {}  # By thread.
        self._shown_messages: set[tuple[str, str]] = set()  # With the study that said each.
        self._shown_failures: set[str] = set()

    def attach(self, handlers: Iterable[logging.Handler]) -> None:
        """Take over Snakemake's handler for the terminal, unless a logger plugin replaced it."""
        for handler in handlers:
            if handler.name == "DefaultStreamHandler" and handler.formatter:
                self._usual_format = handler.formatter
                self._attached = True
                handler.setFormatter(self)
                handler.addFilter(self)

    def start(self) -> None:
        """Note that the jobs are starting. From here on, Snakemake's remarks are routine."""
        self._running = True

    def end(self, log_files: Iterable[str], succeeded: bool) -> None:
        """Say where Snakemake's full account is, and the results if there are any."""
        self._ended = True
        if self._attached:
            sys.stderr.writelines(f"Complete log: {path}\n" for path in log_files)
            if succeeded:
                sys.stderr.write(f"{self._results_line()}\n")

    def filter(self, record: logging.LogRecord) -> bool:
        """Work out the text to show for a record, and drop the record if there is none."""
        # The log file gets this record too, so its message must stay as it is.
        vars(record)["console_text"] = text = self._text(record)
        return bool(text)

    def format(self, record: logging.LogRecord) -> str:
        return vars(record)["console_text"]

    def _text(self, record: logging.LogRecord) -> str:
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.RUN_INFO if "stats" in fields:
                return f"Jobs to run: {fields['stats']['total']}. Logs: {self._results}/logs/"
            case LogEvent.JOB_INFO:
                self._jobs[fields["jobid"]] = fields
            case LogEvent.JOB_FINISHED:
                job = self._jobs.get(fields["job_id"], {})
                self._latest_rule = job.get("rule_name", "")
                return "\n".join(self._study_messages(job))
            case LogEvent.PROGRESS:
                return self._progress(fields["done"], fields["total"])
            case LogEvent.JOB_ERROR | LogEvent.GROUP_ERROR:
                return self._failure(record)
            case LogEvent.ERROR:
                return self._exception(record)
            case event if event not in ROUTINE_EVENTS:
                return self._remark(record)
        return ""

    def _remark(self, record: logging.LogRecord) -> str:
        """Show any other message, unless it is part of the routine of running jobs."""
        text = self._usual_format.format(record)
        if record.msg == NOTHING_TO_BE_DONE_MSG:  # Snakemake then calls no hook.
            return f"{text}\n{self._results_line()}"
        if not self._running or "snakemake_executor_plugin" in record.pathname:
            return text
        # After a failure has been shown, Snakemake's closing error only repeats it.
        repeats_failure = record.levelno >= logging.ERROR and bool(self._shown_failures)
        return "" if record.levelno < logging.WARNING or repeats_failure else text

    def _exception(self, record: logging.LogRecord) -> str:
        """Show an exception in Snakemake's process, unless it only says that a job has failed."""
        text = self._usual_format.format(record)
        if self._ended and self._shown_failures:
            return ""
        in_job_thread = record.thread != threading.main_thread().ident
        if in_job_thread and vars(record).get("exception") == "RuleException":
            self._held_exceptions[record.thread] = text  # The job's error comes next.
            return ""
        return text

    def _failure(self, record: logging.LogRecord) -> str:
        """Describe a failed job or group, once: Snakemake reports it again as the run ends."""
        error = vars(record)
        exception = self._held_exceptions.pop(record.thread, "")
        description = "\n".join(_describe_failure(error))
        if description in self._shown_failures:
            return ""
        self._shown_failures.add(description)
        if self._whole_logs:
            return self._usual_format.format(record)
        lines = [*self._study_messages(self._jobs.get(error.get("jobid", -1), {})), description]
        if exception and not _logs_a_cause(error):  # As when the job was killed.
            lines.append(indent(exception.strip(), INDENT))
        return "\n".join(lines)

    def _study_messages(self, job: EventFields) -> list[str]:
        """List what was read, assumed and found in a user's study, less what was shown before."""
        study = job.get("wildcards", {}).get("study")
        if not study:
            return []
        messages = logged_messages(job["log"][0])
        new = [message for message in messages if (study, message) not in self._shown_messages]
        if not new:
            return []
        self._shown_messages.update((study, message) for message in new)
        command = job["rule_name"].removesuffix("_study")
        return [f"{study} ({command}):", *(indent(message, INDENT) for message in new)]

    def _progress(self, done: int, total: int) -> str:
        now = monotonic()
        step = PROGRESS_LINES * done // total
        if step == self._progress_step and now - self._progress_time < LONGEST_SILENCE_S:
            return ""
        self._progress_step = step
        self._progress_time = now
        elapsed = timedelta(seconds=round(now - self._start_time))
        count = str(done).rjust(len(str(total)))
        return f"{elapsed}  {count} of {total} done  {self._latest_rule}".rstrip()

    def _results_line(self) -> str:
        page = self._results / "index.html"
        return f"Results: {page}" if page.is_file() else f"Results: {self._results}/"


def _describe_failure(error: EventFields) -> list[str]:
    """Name each failed job, with its cause and its log."""
    is_group = "job_error_info" in error
    jobs = error["job_error_info"] if is_group else [error]
    # A group's error lists all of its jobs, and only their logs tell which one failed.
    failed = [job for job in jobs if _logs_a_cause(job)] or jobs
    lines = []
    for job in failed:
        lines.append(f"Failed: {job['rule_name']}")
        for log in job["log"]:
            lines += [INDENT + line for line in [*failure_cause(log), f"Log: {log}"]]
    if executor_message := error["msg"] if is_group else error.get("rule_msg"):
        lines.append(f"{INDENT}{executor_message}")
    return lines + [f"{INDENT}Log: {log}" for log in error.get("aux_logs", [])]


def _logs_a_cause(job: EventFields) -> bool:
    return any(failure_cause(log) for log in job.get("log", []))
