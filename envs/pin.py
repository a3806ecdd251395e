"""`make pins`: solve each environment on conda-forge, and write its exact builds."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

ANALYSIS = [
    *("python=3.12", "anndata", "filelock", "h5py", "jinja2"),
    *("matplotlib-base", "networkx", "numba", "openpyxl", "pandas>=3", "platformdirs", "pyyaml"),
    *("rdata", "requests", "scikit-learn", "scipy", "tenacity", "threadpoolctl"),
]
NUMERICAL = ["python=3.12", "pandas>=3", "pyyaml", "scipy"]
ENVIRONMENTS = {
    "analysis": ANALYSIS,
    # A study with `method: biocycle` trains a network, and also reads tables and writes a report.
    "training": [*ANALYSIS, "tensorflow-cpu"],
    "gillespy2": [
        *NUMERICAL,
        *("gxx", "matplotlib-base", "networkx", "numba", "pip", "plotly", "scons"),
    ],
    "pyboat": [*NUMERICAL, "matplotlib-base", "openpyxl", "pip"],
}
# conda-forge lacks these. All else that they need is above, but for the Qt of pyBOAT's window.
FROM_PYPI = {"gillespy2": ["gillespy2==1.8.3"], "pyboat": ["pyboat==1.1.1", "pyside6==6.8.3"]}
# Solve for the oldest machine that TensorFlow runs on, whatever this one is.
PLAIN_MACHINE = {"CONDA_OVERRIDE_ARCHSPEC": "x86_64_v3", "CONDA_OVERRIDE_GLIBC": "2.28"}


def solve(specs: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["micromamba", "create", "--dry-run", "--json", "--prefix", f"{folder}/env"]
        command += ["--platform", "linux-64", "--override-channels", "--channel", "conda-forge"]
        plan = subprocess.check_output([*command, *specs], env=os.environ | PLAIN_MACHINE)
    # That marker has a build for each processor.
    packages = [p for p in json.loads(plan)["actions"]["LINK"] if "microarch" not in p["name"]]
    return sorted("{name}={version}={build}".format_map(package) for package in packages)


if __name__ == "__main__":
    for name, specs in ENVIRONMENTS.items():
        lines = ["# Written by `make pins`, for linux-64.", "channels:", "  - conda-forge"]
        lines += ["dependencies:", *(f"  - {build}" for build in solve(specs))]
        if name in FROM_PYPI:
            lines += ["  - pip:", *(f"      - {pin}" for pin in FROM_PYPI[name])]
        Path(__file__).with_name(f"{name}.yaml").write_text("\n".join(lines) + "\n")
