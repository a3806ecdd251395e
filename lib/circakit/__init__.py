"""Circadian analysis: rhythmic genes, time stamps for samples, and networks of clock cells."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from circakit.api.clock import clock
    from circakit.api.compare import compare, comparison
    from circakit.api.detect import detect, detection
    from circakit.api.example import example
    from circakit.api.fetch import fetch
    from circakit.api.geo import geo
    from circakit.api.network import network
    from circakit.api.simulate import simulate
    from circakit.errors import InputError
    from circakit.tables.read import read_table

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "clock",
    "compare",
    "comparison",
    "detect",
    "detection",
    "example",
    "fetch",
    "geo",
    "network",
    "read_table",
    "simulate",
]

# Loaded on first use, so that `circakit --help` and Snakemake do not wait for pandas.
_MODULES = {
    "InputError": "errors",
    "clock": "api.clock",
    "compare": "api.compare",
    "comparison": "api.compare",
    "detect": "api.detect",
    "detection": "api.detect",
    "example": "api.example",
    "fetch": "api.fetch",
    "geo": "api.geo",
    "network": "api.network",
    "read_table": "tables.read",
    "simulate": "api.simulate",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'circakit' has no attribute {name!r}")
    return getattr(import_module(f"circakit.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
