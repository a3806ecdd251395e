import logging

import pytest

from circakit.workflow.console import Console

KILLED = "RuleException:\nCalledProcessError: Command 'python' died with <Signals.SIGKILL: 9>."
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py"\n    f()\nKeyError: 1\n'


@pytest.fixture
def console(tmp_path):
    running = Console(tmp_path)
    running.start()
    return running


def show(console, message="", level=logging.INFO, **fields):
    """Return what the console prints for one of Snakemake's records, or None."""
    record = logging.makeLogRecord({"msg": message, "levelno": level, **fields})
    return console.format(record) if console.filter(record) else None


def test_of_a_failed_group_only_the_job_at_fault_is_named(console, tmp_path):
    good, bad = tmp_path / "good.log", tmp_path / "bad.log"
    good.write_text("Started.\n")
    bad.write_text(TRACEBACK)
    jobs = [{"rule_name": path.stem, "log": [str(path)]} for path in (good, bad)]
    text = show(console, "FAILED", event="group_error", job_error_info=jobs, aux_logs=["7.log"])
    assert text.split("\n    ") == [
        "Failed: bad",
        "KeyError: 1",
        f"Log: {bad}",
        "FAILED",
        "Log: 7.log",
    ]


def test_progress_takes_ten_lines(console):
    lines = [show(console, event="progress", done=done, total=136) for done in range(1, 137)]
    assert len(list(filter(None, lines))) == 10
    assert lines[-1].endswith("136 of 136 done")


def test_only_routine_remarks_are_hidden_and_only_while_jobs_run(console, tmp_path):
    assert show(Console(tmp_path), "Creating conda environment") == "Creating conda environment"
    assert show(console, "Select jobs to execute...") is None
    assert show(console, "A warning", logging.WARNING) == "A warning"
    assert show(console, "No output", event="error", exception="MissingOutputException")
    submitted = "Job 3 has been submitted with SLURM jobid 7"
    plugin = "site-packages/snakemake_executor_plugin_slurm/__init__.py"
    assert show(console, submitted, pathname=plugin) == submitted


@pytest.mark.parametrize(("log_text", "is_shown"), [("Started.\n", True), (TRACEBACK, False)])
def test_snakemakes_exception_is_shown_if_the_log_has_none(console, tmp_path, log_text, is_shown):
    log = tmp_path / "job.log"
    log.write_text(log_text)
    assert show(console, KILLED, event="error", exception="RuleException", thread=1) is None
    text = show(console, event="job_error", rule_name="train", log=[str(log)], thread=1)
    assert ("SIGKILL" in text) == is_shown
