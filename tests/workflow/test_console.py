import logging

from circakit.workflow.console import Console


def shown(console, message="", **fields):
    record = logging.makeLogRecord({"msg": message, **fields})
    return console.format(record) if console.filter(record) else None


def test_of_a_failed_group_only_the_job_at_fault_is_named(tmp_path):
    good, bad = tmp_path / "good.log", tmp_path / "bad.log"
    good.write_text("Started.\n")
    bad.write_text('Traceback (most recent call last):\n  File "a.py"\n    f()\nKeyError: 1\n')
    jobs = [{"rule_name": path.stem, "log": [str(path)]} for path in (good, bad)]
    console = Console(logging.Formatter(), tmp_path, whole_logs=False)
    text = shown(console, "FAILED", event="group_error", job_error_info=jobs, aux_logs=["7.log"])
    assert text.split("\n    ") == [
        "Failed: bad",
        "KeyError: 1",
        f"Log: {bad}",
        "FAILED",
        "Log: 7.log",
    ]


def test_progress_takes_ten_lines_and_unknown_messages_pass(tmp_path):
    console = Console(logging.Formatter(), tmp_path, whole_logs=False)
    lines = [shown(console, event="progress", done=done, total=136) for done in range(1, 137)]
    assert len(list(filter(None, lines))) == 10
    assert lines[-1].endswith("136 of 136 done")
    for message in (
        "Job 3 has been submitted with SLURM jobid 7",
        "RuleException:\nCalledProcessError: Command 'python' died with <Signals.SIGKILL: 9>.",
    ):
        assert shown(console, message) == message
