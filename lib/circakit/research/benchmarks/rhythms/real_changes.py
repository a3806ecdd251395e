"""`compare` and the sample checks on real studies."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from circakit.api.read import read_study
from circakit.research.datasets.load import TissueStudy
from circakit.rhythms.analysis import CLASSES, Analysis
from circakit.rhythms.checks import NO_TIME, OTHER_TIME, check_samples
from circakit.rhythms.conditions import conditions_of
from circakit.rhythms.fits import CIRCADIAN
from circakit.rhythms.scaling import on_scale
from circakit.stats.arrays import Array
from circakit.stats.circular import distance
from circakit.tables.genes import SYMBOLS, places_of

SHOWN_GENES = ("Arntl", "Nr1d1", "Per2", "Cry1", "Dbp", "Npas2")
SWAP_GAPS_H = (4, 8, 12)


def as_study(course: TissueStudy) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table with the clock genes by name, and a sheet with the controls first."""
    names = [f"{name} #{number}" for number, name in enumerate(course.samples["sample"], 1)]
    ids = course.values.index
    ids = [SYMBOLS[at] if at >= 0 else name for name, at in zip(ids, places_of(ids), strict=True)]
    sheet = course.samples.assign(sample=names).sort_values(
        "control", ascending=False, kind="stable"
    )
    return pd.DataFrame(course.values.to_numpy(), ids, names), sheet.drop(columns="control")


def tally(compared: Analysis, detected: Analysis) -> dict[str, object]:
    """The direct test's classes, beside what comparing two lists of rhythmic genes would claim."""
    first, second = detected.rhythmic
    counts = compared.results.change.value_counts()
    return {
        "conditions": " to ".join(condition.name for condition in compared.conditions),
        **{name: counts.get(name, 0) for name in CLASSES},
        "on_first_list_only": (first & ~second).sum(),
        "on_second_list_only": (second & ~first).sum(),
    }


def swap_trials(course: TissueStudy, rng: np.random.Generator) -> Iterator[dict[str, object]]:
    """For each condition: the samples named as published, and after swapping two at random."""
    study = read_study(*as_study(course))
    for own in conditions_of(study, on_scale(study, CIRCADIAN.middle), CIRCADIAN):
        values, times = own.values[own.status == "ok"], own.times
        row: dict[str, object] = {"tissue": course.tissue, "condition": own.name}
        row |= {"samples": len(times), "named": _named(values, times).sum()}
        for gap in SWAP_GAPS_H:
            pair = rng.choice(np.argwhere(distance(times[:, None], times) == gap))
            order = np.arange(len(times))
            order[pair] = pair[::-1]
            row[f"found_{gap}h_apart"] = _named(values[:, order], times)[pair].mean()
        yield row


def swap_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Shares over the time courses, which count equally."""
    shares = trials.filter(like="found_").assign(with_a_sample_named=trials.named > 0)
    rows = shares.agg(["mean", "sem"]).T.set_axis(["share", "share_se"], axis=1)
    return rows.assign(courses=len(trials)).rename_axis("measure").reset_index()


def _named(values: Array, times: Array) -> Array:
    return np.isin(check_samples(values, times, CIRCADIAN).status, [OTHER_TIME, NO_TIME])
