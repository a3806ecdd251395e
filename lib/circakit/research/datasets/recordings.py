"""The public luminescence recordings on which `period` is measured."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

from circakit.remote.catalog import files_of
from circakit.remote.download import fetch
from circakit.study import Study
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording


def real_plates() -> dict[str, Study]:
    """Load each public recording, by name. Every trace has a `condition`."""
    return {
        "biodare2_prr": _biodare2_plants(),
        "baggs2009": _baggs_dishes(),
        "biodare2_reference": _biodare2_reference(),
    }


def _fetch_files(dataset: str) -> list[Path]:
    return [fetch(file.url, file.sha256) for file in files_of(dataset)]


def _biodare2_plants() -> Study:
    """Load BioDare2's Arabidopsis reporters, in the wild type and in the prr7 prr9 mutant."""
    (path,) = _fetch_files("biodare2_prr")
    return load_recording(path, None, ReadOptions())


def _biodare2_reference() -> Study:
    """Load BioDare2's synthetic signals, with the periods that its FFT-NLLS gives them."""
    signals_path, results_path = _fetch_files("biodare2_reference")
    study = load_recording(signals_path, None, ReadOptions())
    results = json.loads(results_path.read_bytes())["results"]
    study.features["biodare2_h"] = [result["per"] for result in results]
    return study


def _baggs_dishes() -> Study:
    """Load Baggs 2009's dishes of U2OS cells, whose conditions are their siRNAs."""
    (path,) = _fetch_files("baggs2009")
    # Some dishes are in two of the paper's figures.
    traces = pd.concat(_read_experiments(path), axis=1).T.drop_duplicates()
    # Each experiment has one control dish, whose label is spelt in two ways.
    conditions = traces.index.str.split(": ").str[1].str.replace("negsi", "neg.si")
    features = pd.DataFrame({"id": traces.index, "condition": conditions})
    return Study(traces.to_numpy(), pd.DataFrame({"time_h": traces.columns}), features)


def _read_experiments(path: Path) -> list[pd.DataFrame]:
    """Read an R list of time series, as tables (frames, dishes) headed "experiment: dish"."""
    # An R time series keeps its start, end and frequency in the attribute `tsp`.
    constructors = dict.fromkeys(
        ("ts", "mts"), lambda values, attributes: (values, attributes["tsp"])
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # rdata warns that the file names no encoding.
        (experiments,) = rdata.read_rda(path, constructor_dict=constructors).values()
    tables = []
    for name, (values, (start, end, _)) in experiments.items():
        if hasattr(values, "to_pandas"):  # One experiment is a lone dish with no label.
            table = values.to_pandas().add_prefix(f"{name}: ")
            tables.append(table.set_axis(np.linspace(start, end, len(table))))
    return tables
