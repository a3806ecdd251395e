"""Run a command beside a one-node Slurm: `unshare --net --mount python slurm.py COMMAND...`.

As root. In its own network namespace the cluster has only loopback, like a node without internet.
"""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path


def slurm_config(folder):
    host = socket.gethostname().partition(".")[0]
    return {
        "ClusterName": "circakit",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU_Memory",
        "SlurmdParameters": "config_overrides",
        "MinJobAge": 3600,
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000",
        "PartitionName": "only Nodes=ALL Default=YES",
    }


def wait_until(ready, what):
    deadline = time.monotonic() + 60
    while not ready():
        if time.monotonic() > deadline:
            sys.exit(f"{what} did not start")
        time.sleep(0.3)


def node_is_idle():
    state = subprocess.run(["sinfo", "--noheader", "--format=%t"], capture_output=True, check=False)
    return state.stdout.strip() == b"idle"


def main(command):
    with tempfile.TemporaryDirectory() as name, ExitStack() as daemons:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(
            "".join(f"{key}={value}\n" for key, value in slurm_config(folder).items())
        )

        def start(*arguments):
            daemon = daemons.enter_context(subprocess.Popen(arguments, stderr=subprocess.DEVNULL))
            daemons.callback(daemon.terminate)

        # Slurm resolves no name while 127.0.0.1 is the only address, and jobs lose SLURM_CONF.
        for step in (
            "ip link set lo up",
            "ip address add 127.0.0.2/8 dev lo",
            f"mount --bind {folder} /etc/slurm",
            f"mungekey --create --keyfile {folder}/key",
        ):
            subprocess.run(step.split(), check=True)
        files = [f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", f"--socket={folder}/munge", *files)
        wait_until((folder / "munge").exists, "munged")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(node_is_idle, "Slurm")
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
