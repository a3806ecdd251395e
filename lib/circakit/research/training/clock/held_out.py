"""The clock's predictions for studies that had no part in making it."""

from typing import Any

import pandas as pd

from circakit.research.datasets.timed_samples import (
    PERTURBED,
    STUDY_LEFT_OUT,
    prediction_rows,
    profiles_of,
)
from circakit.research.training.clock.course_fits import FEWEST_TIMES
from circakit.research.training.clock.selection import Trials
from circakit.timing.model import ClockModel

MODES = ("circakit", "circakit_tissue", "circakit_cohort")


def predictions(model: ClockModel, samples: pd.DataFrame, split: str) -> pd.DataFrame:
    """Each sample alone, alone with its tissue named, and with the rest of its course."""
    parts = []
    for _, own in samples.groupby("course"):
        options: tuple[dict[str, Any], ...] = ({}, {"tissue": own.tissue.iloc[0]}, {"cohort": True})
        for method, chosen in zip(MODES, options, strict=True):
            if "cohort" in chosen and own.time_h.nunique() < FEWEST_TIMES:
                continue
            time, sure, margin = model.tell(profiles_of(own), **chosen)
            parts.append(prediction_rows(own, split, method, time).assign(ok=sure, margin_h=margin))
    return pd.concat(parts, ignore_index=True)


def nested_predictions(trials: Trials, perturbed: pd.DataFrame) -> pd.DataFrame:
    """Each study's controls and perturbed samples, by the model that was made without it."""
    parts = []
    for study in sorted({*trials.samples.study, *perturbed.study}):
        chosen, model = trials.model(study)
        for split, samples in ((STUDY_LEFT_OUT, trials.samples), (PERTURBED, perturbed)):
            if (own := samples.study == study).any():
                parts.append(predictions(model, samples[own], split).assign(chosen=chosen))
    return pd.concat(parts, ignore_index=True)
