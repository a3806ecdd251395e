"""What does `compare` find in real studies, and what would two lists of rhythmic genes claim?

The data are public studies of two conditions, such as a knock-out and its controls.
"""

import pandas as pd

from circakit.clock_genes import SYMBOLS, panel_indices
from circakit.research.datasets.load import TissueStudy
from circakit.rhythms.compare.classes import CHANGE_CLASSES
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import RhythmResult

PLOTTED_GENES = ("Arntl", "Nr1d1", "Per2", "Cry1", "Dbp", "Npas2")


def table_and_sheet(study: TissueStudy) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Make the table and sheet that the commands take, from a public study.

    The clock genes are named by symbol. The controls come first, which makes them the reference.
    """
    ids = study.values.index
    row_names = [
        SYMBOLS[index] if index >= 0 else name
        for name, index in zip(ids, panel_indices(ids), strict=True)
    ]
    sample_names = study.unique_sample_names()
    table = pd.DataFrame(study.values.to_numpy(), index=row_names, columns=sample_names)
    sheet = study.samples.assign(sample=sample_names)
    sheet = sheet.sort_values("control", ascending=False, kind="stable")
    return table, sheet.drop(columns="control")


def class_counts(results: pd.DataFrame) -> dict[str, int]:
    """Count the genes of each class in `compare`'s results."""
    counts = results.change.value_counts()
    return {name: counts.get(name, 0) for name in CHANGE_CLASSES}


def real_study_row(compared: Comparison, detected: RhythmResult) -> dict[str, object]:
    """Make one study's row: its classes, its overall change, and the genes on one list only."""
    in_first, in_second = detected.rhythmic
    return {
        "conditions": " to ".join(condition.name for condition in compared.conditions),
        **class_counts(compared.results),
        **compared.overall.iloc[0].drop("condition").to_dict(),
        "on_first_list_only": (in_first & ~in_second).sum(),
        "on_second_list_only": (in_second & ~in_first).sum(),
    }
