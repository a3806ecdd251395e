"""Circadian analysis: rhythmic genes, time stamps for samples, and networks of clock cells.

Each command is a function that gives a DataFrame: `detect`, `compare`, `pathways`, `period`,
`clock`, `geo`, `simulate` and `network`. `detection`, `comparison`, `pathway_analysis`,
`periodicity`, `time_stamps` and `inference` give the same tables as results with a `summary()`,
which `circakit.plots` draws.

>>> table, sheet = circakit.example()
>>> rhythms = circakit.detect(table, sheet)
>>> rhythms[["id", "condition", "q_value", "peak_h"]].shape
(2000, 4)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# For type checkers and editors. At run time, __getattr__ imports each name on its first use.
if TYPE_CHECKING:
    from circakit import plots as plots
    from circakit.api.clock import clock as clock
    from circakit.api.clock import time_stamps as time_stamps
    from circakit.api.compare import compare as compare
    from circakit.api.compare import comparison as comparison
    from circakit.api.detect import detect as detect
    from circakit.api.detect import detection as detection
    from circakit.api.example import example as example
    from circakit.api.fetch import fetch as fetch
    from circakit.api.geo import geo as geo
    from circakit.api.network import inference as inference
    from circakit.api.network import network as network
    from circakit.api.pathways import pathway_analysis as pathway_analysis
    from circakit.api.pathways import pathways as pathways
    from circakit.api.period import period as period
    from circakit.api.period import periodicity as periodicity
    from circakit.api.plan import plan as plan
    from circakit.api.plan import planning as planning
    from circakit.api.read import read_study as read_study
    from circakit.api.simulate import simulate as simulate
    from circakit.api.train import train as train
    from circakit.errors import InputError as InputError
    from circakit.study import Study as Study
    from circakit.tables.formats.text import read_table as read_table

__version__ = "0.2.0"

# The module that defines each public name.
_MODULES = {
    "InputError": "errors",
    "Study": "study",
    "clock": "api.clock",
    "compare": "api.compare",
    "comparison": "api.compare",
    "detect": "api.detect",
    "detection": "api.detect",
    "example": "api.example",
    "fetch": "api.fetch",
    "geo": "api.geo",
    "inference": "api.network",
    "network": "api.network",
    "pathway_analysis": "api.pathways",
    "pathways": "api.pathways",
    "period": "api.period",
    "periodicity": "api.period",
    "plan": "api.plan",
    "planning": "api.plan",
    "read_study": "api.read",
    "read_table": "tables.formats.text",
    "simulate": "api.simulate",
    "time_stamps": "api.clock",
    "train": "api.train",
}
__all__ = [*_MODULES, "plots"]


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `--help` and Snakemake do not wait for pandas."""
    if name == "plots":
        return import_module("circakit.plots")
    if name not in _MODULES:
        raise AttributeError(f"module 'circakit' has no attribute {name!r}")
    return getattr(import_module(f"circakit.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
