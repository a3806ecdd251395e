"""`period` on simulated plates and on real ones."""

from collections.abc import Mapping

import pandas as pd

from circakit.api.period import period
from circakit.research.signals.plates import PLATES, simulate_plate
from circakit.stats.seeds import random_stream
from circakit.study import Study


def simulated_plates(wells: int, seed: int) -> dict[str, Study]:
    """Each has so many rhythmic wells, and as many flat ones."""
    studies = {}
    for name, plate in PLATES.items():
        times, values, truth = simulate_plate(
            plate, wells, wells, random_stream(seed, "plate", name)
        )
        truth = truth.add_prefix("true_").rename(index="well {}".format)
        truth["condition"] = ["rhythmic"] * wells + ["flat"] * wells
        studies[name] = Study(values, pd.DataFrame({"time_h": times}), truth)
    return studies


def fit_plates(studies: Mapping[str, Study]) -> pd.DataFrame:
    return pd.concat(period(study).assign(plate=name) for name, study in studies.items())


def traces_for_rivals(studies: Mapping[str, Study]) -> pd.DataFrame:
    """As a long table: the usual plate's rhythmic wells, and the real replicates."""
    tables = []
    for name, study in studies.items():
        conditions = study.features["condition"]
        wanted = {"usual": conditions == "rhythmic", "baggs2009": conditions == "neg.si"}
        if (kept := wanted.get(name, slice(None) if name == "biodare2_prr" else None)) is not None:
            wide = pd.DataFrame(study.values[kept], study.ids[kept], study.times)
            long = wide.rename_axis(index="id", columns="time_h").stack().rename("value")
            tables.append(long.reset_index().assign(plate=name))
    return pd.concat(tables)
