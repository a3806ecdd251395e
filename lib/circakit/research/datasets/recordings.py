"""The real reporter recordings."""

import json
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
import rdata

from circakit.remote.catalog import files_of
from circakit.remote.download import fetch
from circakit.study import Study
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_recording


def real_plates() -> dict[str, Study]:
    """Each trace has a `condition`. The reference's have BioDare2's FFT-NLLS period too."""
    (plants,), (cells,), (signals, results) = (
        [fetch(file.url, file.sha256) for file in files_of(name)]
        for name in ("biodare2_prr", "baggs2009", "biodare2_reference")
    )
    reference = load_recording(signals, None, ReadOptions())
    periods = [own["per"] for own in json.loads(results.read_bytes())["results"]]
    reference.features["biodare2_h"] = periods
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That the file names no encoding.
        series = dict.fromkeys(("ts", "mts"), lambda values, about: (values, about["tsp"]))
        (experiments,) = rdata.read_rda(cells, constructor_dict=series).values()
    return {
        "biodare2_prr": load_recording(plants, None, ReadOptions()),
        "baggs2009": _dishes(pd.concat(_named_dishes(experiments), axis=1)),
        "biodare2_reference": reference,
    }


def _named_dishes(experiments: dict[str, tuple[object, np.ndarray]]) -> Iterator[pd.DataFrame]:
    for name, (values, (start, end, _)) in experiments.items():
        if hasattr(values, "to_pandas"):  # One lone dish has no label.
            table = values.to_pandas().add_prefix(f"{name}: ")
            yield table.set_axis(np.linspace(start, end, len(table)))


def _dishes(table: pd.DataFrame) -> Study:
    """Some dishes are in two of the paper's figures. Each experiment has one control."""
    table = table.T.drop_duplicates()
    conditions = table.index.str.split(": ").str[1].str.replace("negsi", "neg.si")
    features = pd.DataFrame({"id": table.index, "condition": conditions})
    return Study(table.to_numpy(), pd.DataFrame({"time_h": table.columns}), features)
