"""`compare` on real studies with subjects or a second factor."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from circakit.api.compare import comparison
from circakit.research.benchmarks.rhythms.real_changes import as_study
from circakit.research.datasets.load import load
from circakit.research.standard_errors import group_means_with_se
from circakit.rhythms.compare.classes import CLASSES
from circakit.rhythms.compare.result import Comparison
from circakit.rhythms.result import DEFAULT_FDR


def genotype_within_tissue(row_step: int) -> Comparison:
    tables, sheets = [], []
    for study in load("basse2023"):
        table, sheet = as_study(study)
        tables.append(table[::row_step])
        sheets.append(sheet.assign(tissue=study.tissue))
    return comparison(pd.concat(tables, axis=1), pd.concat(sheets), within="tissue")


def crossover() -> Comparison:
    """From unrestricted to time-restricted feeding."""
    return comparison(*as_study(load("lundell2020")[0]), reference="U")


def tallies(name: str, found: Comparison) -> Iterator[dict[str, object]]:
    for (level, own), (_, whole) in zip(found.levels, found.overall.iterrows(), strict=True):
        counts = own.change.value_counts()
        yield {
            "study": f"{name} {level}".strip(),
            "conditions": " to ".join(found.compared),
            **{kind: counts.get(kind, 0) for kind in CLASSES},
            "interacting": (own.interaction_q_value < DEFAULT_FDR).sum() if level else np.nan,
            **{str(label): value for label, value in whole["features":].items()},
        }


def human_splits(step: int) -> pd.DataFrame:
    """Every `step`th of the 126 ways to split bjarnason's ten people into two groups of five."""
    table, sheet = as_study(load("bjarnason")[0])
    first, *others = sheet.subject.unique()
    rows = []
    for number, chosen in enumerate(list(combinations(others, 4))[::step]):
        split = sheet.assign(condition=np.where(sheet.subject.isin([first, *chosen]), "A", "B"))
        # Without subjects the fault is plain, so a few splits show it.
        for subject in ("subject", "none")[: 1 + (number % 6 == 0)]:
            found = comparison(table, split, subject=subject)
            results, whole = found.results, found.overall.iloc[0]
            small = results.p_value < DEFAULT_FDR
            rows.append(
                {
                    "subject": subject,
                    "below_0.05": small.mean(),
                    "weighted_below_0.05": np.average(small, weights=found.weights),
                    "mesor_below_0.05": (results.mesor_p_value < DEFAULT_FDR).mean(),
                    "any_call": (results.q_value < DEFAULT_FDR).any(),
                    "shift_covered": whole.peak_shift_low_h < 0 < whole.peak_shift_high_h,
                    "ratio_covered": whole.amplitude_ratio_low < 1 < whole.amplitude_ratio_high,
                }
            )
    each = pd.DataFrame(rows).groupby("subject", sort=False)
    return each.size().to_frame("splits").join(group_means_with_se(each)).reset_index()
