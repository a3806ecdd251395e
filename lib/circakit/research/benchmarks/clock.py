"""Tables of held-out errors, from every method's predictions."""

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.splits import contrast, score_splits
from circakit.research.datasets.timed_samples import (
    NEW_STUDY,
    PERTURBED,
    RANDOM_SPLIT,
    STUDY_LEFT_OUT,
    profiles_of,
)
from circakit.research.standard_errors import group_means_with_se, means_with_se
from circakit.research.training.clock.human import human_clock, offset_h
from circakit.research.training.clock.knockouts import KNOCKOUTS, is_knockout
from circakit.stats.circular import circular_distance
from circakit.stats.seeds import random_stream
from circakit.timing.model import ClockModel

CONDITIONS = {
    "HFD": "high-fat diet",
    "A": "aged",
    "KO": "Nampt knock-out",
    "knockout": "Rev-erb knock-out",
    "restricted": "restricted feeding",
}


def random_split_table(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """BIO_CLOCK against the other learners, with the t-test over 10 subsets of the test samples."""
    random = predictions[predictions.split == RANDOM_SPLIT]
    errors = {name: own.error_h.to_numpy() for name, own in random.groupby("method", sort=False)}
    no_error = np.zeros_like(errors["bio_clock"])
    subsets = score_splits(
        lambda _, e: float(e.mean()), no_error, errors, random_stream(seed, "subsets")
    )
    row = contrast(subsets, ["bio_clock"], higher_is_better=False)
    return pd.DataFrame([{"split": RANDOM_SPLIT, "samples": len(no_error)} | row])


def by_study(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mean absolute errors with each study left out, and our intervals' record."""
    unseen = predictions[predictions.split == STUDY_LEFT_OUT]
    ours = unseen[unseen.method == OURS].groupby("study")
    about = ours.agg(
        scn=("tissue", lambda names: set(names) == {"scn"}),
        samples=("sample", "size"),
        chosen=("chosen", "first"),
    )
    return about.join(unseen.pivot_table("error_h", "study", "method", sort=False)).reset_index()


def left_out_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Studies count equally. The t-test is of ours, one sample at a time, and the best rival.

    The rivals are tested only on BIO_CLOCK's studies, so the last row lacks them.
    """
    every = by_study(predictions)
    studies = every.dropna(subset="bio_clock")
    errors = studies.drop(columns=["study", "scn", "samples", "chosen"])
    helped = [name for name in errors if name.startswith(f"{OURS}_")]
    rows = []
    for name, own in {
        "peripheral": ~studies.scn,
        "SCN": studies.scn,
        "all": studies.scn | True,
    }.items():
        if own.any():
            row = contrast(errors[own].drop(columns=helped), [OURS], higher_is_better=False)
            extra = means_with_se(errors.loc[own, helped])
            rows.append({"studies": name, "count": own.sum()} | extra | row)
    ours = every.loc[~every.scn, [OURS, *helped]]
    about = {"studies": "peripheral, with the added", "count": len(ours)}
    rows.append(about | ours.mean().to_dict() | ours.sem().add_suffix("_se").to_dict())
    return pd.DataFrame(rows)


def interval_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Over left-out studies, each counting equally."""
    ours = predictions[predictions.split == STUDY_LEFT_OUT].dropna(subset="margin_h")
    ours = pd.concat(
        [ours[ours.tissue != "scn"].assign(studies="peripheral"), ours.assign(studies="all")],
        ignore_index=True,
    )
    ok, covered = ours.ok.astype(bool), (ours.error_h <= ours.margin_h).astype(float)
    measures = pd.DataFrame(
        {
            "error_h": ours.error_h,
            "coverage": covered,
            "share_ok": ok.astype(float),
            "coverage_if_ok": covered.where(ok),
            "margin_if_ok_h": ours.margin_h.where(ok),
            "error_if_ok_h": ours.error_h.where(ok),
        }
    )
    studies = measures.groupby([ours.studies, ours.method, ours.study]).mean().groupby(level=[0, 1])
    return group_means_with_se(studies).reset_index()


def condition_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """BIO_CLOCK saw all the controls, as in the paper; ours never saw the sample's study."""
    rows = predictions[predictions.split == PERTURBED]
    theirs = rows[rows.method == "bio_clock"]
    rows = rows[(rows.study + rows.condition).isin(theirs.study + theirs.condition)]
    rows = pd.concat(
        [rows.assign(condition=rows.condition.replace(CONDITIONS)), rows.assign(condition="all")]
    )
    errors = rows.groupby(["condition", "method"]).error_h
    ours = rows[rows.method == OURS].groupby("condition").ok
    about = pd.DataFrame({"samples": ours.size(), "share_ok": ours.mean().astype(float)})
    return about.join(
        [errors.mean().unstack(), errors.sem().unstack().add_suffix("_se")]
    ).reset_index()


def new_study_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """The added studies' controls, by the model of the others, which was designed without them."""
    own = predictions[(predictions.split == NEW_STUDY) & (predictions.method == OURS)]
    own = own.assign(ok=own.ok.astype(float), covered=own.error_h <= own.margin_h)
    table = own.groupby("study").agg(
        samples=("sample", "size"),
        error_h=("error_h", "mean"),
        error_h_se=("error_h", "sem"),
        share_ok=("ok", "mean"),
        coverage=("covered", "mean"),
    )
    return table.reset_index()


def knockout_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Single knock-out samples that get an `ok` time, with their study left out."""
    own = predictions[(predictions.split == PERTURBED) & is_knockout(predictions)]
    own = own[own.method == OURS].astype({"ok": int})
    names = own.study.map({study: each.name for study, each in KNOCKOUTS.items()})
    table = own.groupby(names.rename("knockout")).ok.agg(samples="size", ok="sum")
    return pd.concat([table, table.sum().to_frame("all").T]).reset_index(names="knockout")


def human_table(mouse: ClockModel, samples: pd.DataFrame) -> pd.DataFrame:
    """Each study by the model that the others set. The errors' spread is over people."""
    rows = []
    for study, own in samples.groupby("study"):
        model, profiles = human_clock(mouse, samples[samples.study != study]), profiles_of(own)
        about = {
            "study": study,
            "samples": len(own),
            "genes": (~np.isnan(profiles)).all(axis=0).sum(),
            "own_offset_h": offset_h(mouse, own),
        }
        for mode, cohort in (("alone", False), ("cohort", True)):
            time, ok, margin = model.tell(profiles, cohort=cohort)
            errors: pd.Series = circular_distance(time, own.time_h)
            measures = {
                "error_h": errors.mean(),
                "error_h_se": errors.groupby(own.subject).mean().sem(),
                "share_ok": ok.mean(),
                "coverage": (errors <= margin).mean(),
                "coverage_if_ok": (errors <= margin)[ok].mean(),
                "margin_if_ok_h": pd.Series(margin[ok]).mean(),
            }
            rows.append(about | {"mode": mode} | measures)
    return pd.DataFrame(rows)
