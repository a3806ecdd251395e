"""The plates of the period benchmarks, and `period`'s fits to them."""

from collections.abc import Mapping

import pandas as pd

from circakit.api.period import period
from circakit.research.signals.plates import PLATES, simulate_plate
from circakit.stats.seeds import random_stream
from circakit.study import Study

# The rivals are slow, so they fit only these plates, and only this condition where one is named:
# the usual simulated plate's rhythmic wells, and the real wells that have replicates.
RIVAL_CONDITIONS = {"usual": "rhythmic", "baggs2009": "neg.si", "biodare2_prr": None}
# The hour of the treatment, on the plates where `period` is told it.
TREATMENTS = {name: plate.step_at_h for name, plate in PLATES.items() if plate.stated}


def simulated_plates(wells: int, seed: int) -> dict[str, Study]:
    """Simulate each kind of plate, with `wells` rhythmic wells and as many flat ones.

    The wells' true parameters are kept as features, such as `true_period_h`.
    """
    studies = {}
    for name, plate in PLATES.items():
        rng = random_stream(seed, "plate", name)
        times, values, truth = simulate_plate(plate, wells, wells, rng)
        truth = truth.add_prefix("true_").rename(index="well {}".format)
        truth["condition"] = ["rhythmic"] * wells + ["flat"] * wells
        studies[name] = Study(values, pd.DataFrame({"time_h": times}), truth)
    return studies


def fit_plates(studies: Mapping[str, Study]) -> pd.DataFrame:
    """Run `period` on every plate, and give a row for each well."""
    return pd.concat(
        period(study, treatment=TREATMENTS.get(name)).assign(plate=name)
        for name, study in studies.items()
    )


def traces_for_rivals(studies: Mapping[str, Study]) -> pd.DataFrame:
    """Tabulate the traces that the rivals fit, with a row for each frame of each well."""
    tables = []
    for name, study in studies.items():
        if name not in RIVAL_CONDITIONS:
            continue
        wide = pd.DataFrame(study.values, index=study.ids, columns=study.times)
        if condition := RIVAL_CONDITIONS[name]:
            wide = wide[(study.features["condition"] == condition).to_numpy()]
        long = wide.rename_axis(index="id", columns="time_h").stack().rename("value")
        tables.append(long.reset_index().assign(plate=name))
    return pd.concat(tables)
