"""`compare` on real studies."""

import pandas as pd

from circakit.clock_genes import SYMBOLS, panel_indices
from circakit.research.datasets.load import TissueStudy
from circakit.rhythms.compare.classes import CLASSES
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult

SHOWN_GENES = ("Arntl", "Nr1d1", "Per2", "Cry1", "Dbp", "Npas2")


def as_study(course: TissueStudy) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table with the clock genes by name, and a sheet with the controls first."""
    names = [f"{name} #{number}" for number, name in enumerate(course.samples["sample"], 1)]
    ids = course.values.index
    ids = [
        SYMBOLS[at] if at >= 0 else name for name, at in zip(ids, panel_indices(ids), strict=True)
    ]
    sheet = course.samples.assign(sample=names).sort_values(
        "control", ascending=False, kind="stable"
    )
    return pd.DataFrame(course.values.to_numpy(), ids, names), sheet.drop(columns="control")


def tally(compared: Comparison, detected: RhythmResult) -> dict[str, object]:
    """The direct test's classes, beside what comparing two lists of rhythmic genes would claim."""
    first, second = detected.rhythmic
    counts = compared.results.change.value_counts()
    return {
        "conditions": " to ".join(condition.name for condition in compared.conditions),
        **{name: counts.get(name, 0) for name in CLASSES},
        **compared.overall.iloc[0].drop("condition").to_dict(),
        "on_first_list_only": (first & ~second).sum(),
        "on_second_list_only": (second & ~first).sum(),
    }
