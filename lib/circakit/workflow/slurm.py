"""Whether Snakemake's Slurm executor will hear that a job has ended. If not, it waits for ever."""

import re
import shutil
import subprocess

from circakit.errors import CircakitError

# The executor asks at least every 180 s, and squeue forgets a job MinJobAge after its end.
SHORTEST_MEMORY_S = 240


def check_status_command(executor: object) -> None:
    """Given the executor's settings. Any other executor passes, as does a cluster that is mute."""
    if "slurm" not in type(executor).__module__ or not shutil.which("scontrol"):
        return
    asked = subprocess.run(
        ["scontrol", "show", "config"], capture_output=True, text=True, check=False
    )
    if fault := status_fault(getattr(executor, "status_command", None), asked.stdout):
        raise CircakitError(f"The run would never learn that its jobs have ended: {fault}")


def status_fault(command: str | None, cluster_config: str) -> str | None:
    cluster = dict(re.findall(r"(?m)^(\w+) *= (\S+)", cluster_config))
    accounting = not re.search(r"none|\(null\)", cluster.get("AccountingStorageType", ""))
    memory_s = int(cluster.get("MinJobAge", 0))  # 0 is for ever.
    remembers = not 0 < memory_s < SHORTEST_MEMORY_S
    if command is None or (accounting if command == "sacct" else remembers):
        return None
    if remembers:
        return "this cluster keeps no accounts for sacct. Add --slurm-status-command squeue"
    forgets = f"squeue forgets them after {memory_s} s"
    if accounting:
        return f"{forgets}. Give --slurm-status-command sacct"
    return (
        f"{forgets}, and this cluster keeps no accounts. Ask for MinJobAge={SHORTEST_MEMORY_S} "
        "or more, or run the whole workflow as one job, with --cores and no profile."
    )
