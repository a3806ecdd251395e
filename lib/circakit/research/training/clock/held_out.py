"""The clock's predictions for studies that had no part in making it."""

import pandas as pd

from circakit.research.datasets.timed_samples import (
    PERTURBED,
    STUDY_LEFT_OUT,
    prediction_rows,
    profiles_of,
)
from circakit.research.training.clock.course_fits import FEWEST_TIMES_FOR_RHYTHM
from circakit.research.training.clock.selection import ClockTrainer
from circakit.timing.shipped.model import ClockModel


def predict_courses(model: ClockModel, samples: pd.DataFrame, split: str) -> pd.DataFrame:
    """Predict each sample's time alone, alone with its tissue named, and with its whole course."""
    parts = []
    for _, course in samples.groupby("course"):
        profiles = profiles_of(course)
        by_method = {
            "circakit": model.predict(profiles),
            "circakit_tissue": model.predict(profiles, tissue=course.tissue.iloc[0]),
        }
        if course.time_h.nunique() >= FEWEST_TIMES_FOR_RHYTHM:
            by_method["circakit_cohort"] = model.predict(profiles, cohort=True)
        for method, (time, reliable, margin, _) in by_method.items():
            rows = prediction_rows(course, split, method, time)
            parts.append(rows.assign(ok=reliable, margin_h=margin))
    return pd.concat(parts, ignore_index=True)


def nested_predictions(trainer: ClockTrainer, perturbed: pd.DataFrame) -> pd.DataFrame:
    """Predict each study's controls and perturbed samples, by the model made without that study."""
    parts = []
    for study in sorted({*trainer.samples.study, *perturbed.study}):
        chosen, model = trainer.model(study)
        for split, samples in ((STUDY_LEFT_OUT, trainer.samples), (PERTURBED, perturbed)):
            of_study = samples[samples.study == study]
            if len(of_study):
                parts.append(predict_courses(model, of_study, split).assign(chosen=chosen))
    return pd.concat(parts, ignore_index=True)
