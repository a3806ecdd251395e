"""Does the clock know its limits: are `ok` times right in studies and tissues that it never saw?

`mice`, `people` and `baboons` are tables of control samples, as in `timed_samples`.
"""

from collections.abc import Iterator, Mapping

import pandas as pd

from circakit.research.datasets.timed_samples import profiles_of
from circakit.research.training.clock.held_out import predict_courses
from circakit.research.training.clock.human import fit_human_clock
from circakit.research.training.clock.knockouts import is_knockout
from circakit.research.training.clock.selection import ClockTrainer
from circakit.stats.arrays import Array
from circakit.timing.clock import FEWEST_IN_COHORT
from circakit.timing.shipped.model import ClockModel

MODES = {"circakit": "alone", "circakit_cohort": "cohort"}
# The mouse tissue that is left out of training when a primate's is tested, if it has another name.
MOUSE_COUNTERPARTS = {"omental-fat": "white-fat", "putamen": "brain", "substantia-nigra": "brain"}
# Training chooses among candidates by leaving each study out, and needs some others to fit to.
FEWEST_TRAINING_STUDIES = 3


def coverage_table(
    mice: pd.DataFrame,
    people: pd.DataFrame,
    baboons: pd.DataFrame,
    without_study: Mapping[str, ClockModel],
    stops: Mapping[str, Array],
) -> pd.DataFrame:
    """Count the `ok` times, and those whose interval holds the truth.

    A mouse study is read by a model without it, and each of its tissues by a model without that
    tissue. A primate's tissue is read by a model that saw neither its study nor such a tissue.
    A tissue is passed over if too few studies have any other to train on.
    """
    primates = pd.concat([people, baboons], ignore_index=True)
    primates = primates.assign(course=primates.study + " " + primates.tissue)
    counterparts = primates.tissue.replace(MOUSE_COUNTERPARTS)

    parts = []
    for study, samples in mice.groupby("study"):
        rows = predict_courses(without_study[str(study)], samples, "study")
        parts.append(rows.assign(species="mouse", tissue="all"))
    for tissue in sorted({*mice.tissue, *counterparts}):
        others = mice[mice.tissue != tissue].reset_index(drop=True)
        if others.study.nunique() < FEWEST_TRAINING_STUDIES:
            continue
        _, without_tissue = ClockTrainer(others, stops).model()
        if len(samples := mice[mice.tissue == tissue]):
            parts.append(predict_courses(without_tissue, samples, "tissue").assign(species="mouse"))
        for study, samples in primates[counterparts == tissue].groupby("study"):
            model = fit_human_clock(without_tissue, people[people.study != study])
            species = "human" if study in set(people.study) else "baboon"
            parts.append(predict_courses(model, samples, "both").assign(species=species))
    return _count_covered(pd.concat(parts, ignore_index=True))


def refusal_table(
    mice: pd.DataFrame,
    perturbed: pd.DataFrame,
    people: pd.DataFrame,
    without_study: Mapping[str, ClockModel],
    mouse: ClockModel,
) -> pd.DataFrame:
    """Count the cohorts of each kind that are refused: those whose times are mostly uncertain."""
    rows = []
    for species, samples in (("mouse", mice), ("human", people)):
        for study, of_study in samples.groupby("study"):
            if species == "mouse":
                model = without_study[str(study)]
            else:
                model = fit_human_clock(mouse, people[people.study != study])
                of_study = of_study.assign(course=study)
            knockouts = perturbed[is_knockout(perturbed) & (perturbed.study == study)]
            for kind, cohort in _cohorts(of_study, knockouts):
                reliable = model.predict(profiles_of(cohort), cohort=True).reliable
                rows.append({"species": species, "kind": kind, "refused": reliable.mean() < 0.5})
    refused = pd.DataFrame(rows).groupby(["species", "kind"]).refused
    return refused.agg(cohorts="size", refused="sum").reset_index()


def _cohorts(controls: pd.DataFrame, knockouts: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the cohorts that can be drawn from one study, each with its kind."""
    for _, course in controls.groupby("course"):
        if course.time_h.nunique() >= FEWEST_IN_COHORT:
            is_brain = course.tissue.iloc[0] in ("brain", "scn")
            yield ("brain, all day" if is_brain else "peripheral, all day"), course
        for _, one_time in course.groupby("time_h"):
            if len(one_time) >= FEWEST_IN_COHORT:
                yield "one time of day", one_time
    if len(knockouts):
        yield "knock-out, all day", knockouts


def _count_covered(predictions: pd.DataFrame) -> pd.DataFrame:
    rows = predictions.assign(
        mode=predictions.method.map(MODES),
        covered=predictions.ok & (predictions.error_h <= predictions.margin_h),
    )
    groups = rows.rename(columns={"split": "left_out"}).groupby(
        ["species", "left_out", "study", "tissue", "mode"], sort=False
    )
    return groups.agg(
        samples=("ok", "size"), ok=("ok", "sum"), covered=("covered", "sum")
    ).reset_index()
