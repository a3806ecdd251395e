"""Does `compare` behave on real studies that have subjects, or a second factor?

The data are basse2023 (a knock-out in two tissues), lundell2020 (people who cross over between
two diets) and bjarnason (healthy people, split into two groups that should not differ).
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from circakit.api.compare import comparison
from circakit.research.benchmarks.rhythms.real_changes import class_counts, table_and_sheet
from circakit.research.datasets.load import load
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import DEFAULT_FDR


def genotype_within_tissue(row_step: int) -> Comparison:
    """Compare basse2023's knock-out with its controls in each tissue, on every `row_step`th row."""
    tables, sheets = [], []
    for study in load("basse2023"):
        table, sheet = table_and_sheet(study)
        tables.append(table[::row_step])
        sheets.append(sheet.assign(tissue=study.tissue))
    return comparison(pd.concat(tables, axis=1), pd.concat(sheets), within="tissue")


def feeding_crossover() -> Comparison:
    """Compare lundell2020's time-restricted feeding with unrestricted feeding, in the same men."""
    return comparison(*table_and_sheet(load("lundell2020")[0]), reference="U")


def design_rows(dataset: str, compared: Comparison) -> Iterator[dict[str, object]]:
    """Yield the classes and the overall change: a row for each level of the second factor.

    A study with no second factor has one row.
    """
    overall_rows = (row for _, row in compared.overall.iterrows())
    for (level, results), overall in zip(compared.levels, overall_rows, strict=True):
        yield {
            "study": f"{dataset} {level}".strip(),
            "conditions": " to ".join(compared.compared),
            **class_counts(results),
            "interacting": (results.interaction_q_value < DEFAULT_FDR).sum() if level else np.nan,
            **{str(column): value for column, value in overall["features":].items()},
        }


def human_split_table(step: int) -> pd.DataFrame:
    """Count false positives over every `step`th of the 126 ways to split ten people in two.

    One row averages the splits with the subjects named, and one with `--subject none`.
    """
    table, sheet = table_and_sheet(load("bjarnason")[0])
    first, *others = sheet.subject.unique()
    rows = []
    for number, companions in enumerate(list(combinations(others, 4))[::step]):
        in_group_a = sheet.subject.isin([first, *companions])
        split = sheet.assign(condition=np.where(in_group_a, "A", "B"))
        # Ignoring the subjects fails so plainly that a sixth of the splits are enough to show it.
        subject_options = ["subject", "none"] if number % 6 == 0 else ["subject"]
        for subject in subject_options:
            compared = comparison(table, split, subject=subject)
            rows.append({"subject": subject} | _false_positive_measures(compared))
    options = pd.DataFrame(rows).groupby("subject", sort=False)
    return options.size().to_frame("splits").join(group_means_with_se(options)).reset_index()


def _false_positive_measures(compared: Comparison) -> dict[str, object]:
    """Measure a comparison of two groups that do not differ."""
    results = compared.results
    overall = compared.overall.iloc[0]
    small = results.p_value < DEFAULT_FDR
    return {
        "below_0.05": small.mean(),
        "weighted_below_0.05": np.average(small, weights=compared.weights),
        "mesor_below_0.05": (results.mesor_p_value < DEFAULT_FDR).mean(),
        "any_call": (results.q_value < DEFAULT_FDR).any(),
        "shift_covered": overall.peak_shift_low_h < 0 < overall.peak_shift_high_h,
        "ratio_covered": overall.amplitude_ratio_low < 1 < overall.amplitude_ratio_high,
    }
