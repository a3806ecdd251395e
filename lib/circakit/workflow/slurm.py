"""Whether Snakemake's Slurm executor will hear that a job has ended. If not, it waits for ever."""

import re
import shutil
import subprocess

from circakit.errors import CircakitError

# The executor asks at least every 180 s, and squeue forgets a job MinJobAge after its end.
SHORTEST_JOB_AGE_S = 240


def check_status_command(executor_settings: object) -> None:
    """Stop a Slurm run whose status command does not suit the cluster.

    Any other executor passes, as does a cluster that will not show its config.
    """
    if "slurm" not in type(executor_settings).__module__ or not shutil.which("scontrol"):
        return
    scontrol = subprocess.run(
        ["scontrol", "show", "config"], capture_output=True, text=True, check=False
    )
    command = getattr(executor_settings, "status_command", None)
    if fault := status_fault(command, scontrol.stdout):
        raise CircakitError(f"The run would never learn that its jobs have ended: {fault}")


def status_fault(command: str | None, cluster_config: str) -> str | None:
    """Say why `command` (sacct or squeue) would miss a job's end, and the cure. None if not.

    `cluster_config` is the output of `scontrol show config`.
    """
    cluster = dict(re.findall(r"(?m)^(\w+) *= (\S+)", cluster_config))
    job_age_s = int(cluster.get("MinJobAge", 0))  # 0 is for ever.
    sacct_works = not re.search(r"none|\(null\)", cluster.get("AccountingStorageType", ""))
    squeue_works = job_age_s == 0 or job_age_s >= SHORTEST_JOB_AGE_S
    command_works = sacct_works if command == "sacct" else squeue_works
    if command is None or command_works:
        return None
    if squeue_works:
        return "this cluster keeps no accounts for sacct. Add --slurm-status-command squeue"
    cause = f"squeue forgets them after {job_age_s} s"
    if sacct_works:
        return f"{cause}. Give --slurm-status-command sacct"
    return (
        f"{cause}, and this cluster keeps no accounts. Ask for MinJobAge={SHORTEST_JOB_AGE_S} "
        "or more, or run the whole workflow as one job, with --cores and no profile."
    )
