"""What a run was made with, and what it cost."""

import os
import platform
import re
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import pandas as pd

from circakit import __version__

RECORDED_PACKAGES = re.compile(
    "gillespy2|matplotlib|networkx|numba|numpy|pandas|scikit-learn|scipy|snakemake|tensorflow.*"
)


def run_record() -> dict[str, Any]:
    """Record this process's versions and hardware. Under conda, envs/ has the other rules'."""
    return {
        "versions": {
            "circakit": __version__,
            "python": platform.python_version(),
            **_package_versions(),
        },
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "processor": _processor_name(),
            "cores": os.cpu_count(),
            "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9),
        },
    }


def tabulate_costs(benchmarks: Path) -> pd.DataFrame:
    """Tabulate each rule's time and memory from Snakemake's benchmark files, the slowest first."""
    jobs = []
    for path in benchmarks.rglob("*.tsv"):
        # A rule has either one file or a folder of them, under its name.
        rule = Path(path.relative_to(benchmarks).parts[0]).stem
        jobs.append(pd.read_csv(path, sep="\t").assign(rule=rule))
    by_rule = pd.concat(jobs).groupby("rule")
    table = by_rule.agg(
        jobs=("s", "size"), total_s=("s", "sum"), longest_s=("s", "max"), peak_mb=("max_rss", "max")
    )
    return table.sort_values("total_s", ascending=False).round(1).reset_index()


def _package_versions() -> dict[str, str]:
    versions: dict[str, str] = {}
    for package in distributions():
        name = package.name.lower()
        if RECORDED_PACKAGES.fullmatch(name):
            versions.setdefault(name, package.version)  # The first on the path is the one in use.
    return dict(sorted(versions.items()))


def _processor_name() -> str:
    cpu_info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpu_info.read_text()) if cpu_info.exists() else None
    return model[1] if model else platform.processor()
