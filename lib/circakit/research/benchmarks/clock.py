"""How well does each clock tell the time of samples that it was not trained on?

The data are the public studies of `timed_samples`. `predictions` has a row for each sample, split
and method, as `prediction_rows` makes them; ours also have `ok` and the margin of error,
`margin_h`. Errors are absolute, in hours.
"""

import numpy as np
import pandas as pd

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.splits import compare_methods, mean_errors_by_split
from circakit.research.datasets.timed_samples import (
    NEW_STUDY,
    PERTURBED,
    RANDOM_SPLIT,
    STUDY_LEFT_OUT,
    profiles_of,
)
from circakit.research.standard_errors import group_means_with_se, means_with_se
from circakit.research.training.clock.human import fit_human_clock, wall_clock_offset_h
from circakit.research.training.clock.knockouts import KNOCKOUTS, is_knockout
from circakit.stats.circular import circular_distance
from circakit.stats.seeds import random_stream
from circakit.timing.hours import ALL_DAY, SamplingHours
from circakit.timing.shipped.model import ClockModel

# The hours of a person's day, on the wall clock.
DAYTIME_H = (6, 20)
# What the studies' own labels mean.
CONDITION_NAMES = {
    "HFD": "high-fat diet",
    "A": "aged",
    "KO": "Nampt knock-out",
    "knockout": "Rev-erb knock-out",
    "restricted": "restricted feeding",
}


def random_split_table(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Compare BIO_CLOCK with the other learners on the paper's 70/30 split, in a single row."""
    test_set = predictions[predictions.split == RANDOM_SPLIT]
    errors = {
        method: rows.error_h.to_numpy() for method, rows in test_set.groupby("method", sort=False)
    }
    subset_errors = mean_errors_by_split(errors, random_stream(seed, "subsets"))
    row = {"split": RANDOM_SPLIT, "samples": len(errors["bio_clock"])}
    row |= compare_methods(subset_errors, ["bio_clock"], higher_is_better=False)
    return pd.DataFrame([row])


def errors_by_study(predictions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each method's mean error, with a row for each study that was left out.

    `chosen` names the candidate model that the other studies chose for our clock.
    """
    left_out = predictions[predictions.split == STUDY_LEFT_OUT]
    ours = left_out[left_out.method == OURS]
    studies = ours.groupby("study").agg(
        scn=("tissue", lambda tissues: set(tissues) == {"scn"}),
        samples=("sample", "size"),
        chosen=("chosen", "first"),
    )
    mean_errors = left_out.pivot_table("error_h", index="study", columns="method", sort=False)
    return studies.join(mean_errors).reset_index()


def left_out_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Average the errors over left-out studies, with a row for each set of studies.

    Studies count equally. The t-test sets our clock, given one sample at a time, against the best
    rival. The rivals are tested only on BIO_CLOCK's studies, so the last row, which includes the
    added studies, has only ours.
    """
    all_studies = errors_by_study(predictions)
    studies = all_studies.dropna(subset="bio_clock")
    errors = studies.drop(columns=["study", "scn", "samples", "chosen"])
    # With `--tissue` or `--cohort`, our clock knows more than the rivals, so it has no t-test.
    with_options = [method for method in errors if method.startswith(f"{OURS}_")]
    study_sets = {"peripheral": errors[~studies.scn], "SCN": errors[studies.scn], "all": errors}
    rows = []
    for name, set_errors in study_sets.items():
        if len(set_errors):
            like_for_like = set_errors.drop(columns=with_options)
            rows.append(
                {"studies": name, "count": len(set_errors)}
                | means_with_se(set_errors[with_options])
                | compare_methods(like_for_like, [OURS], higher_is_better=False)
            )
    ours = all_studies.loc[~all_studies.scn, [OURS, *with_options]]
    rows.append({"studies": "peripheral, with the added", "count": len(ours)} | means_with_se(ours))
    return pd.DataFrame(rows)


def interval_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate how often our 90% intervals cover the true time in left-out studies.

    There is a row for each set of studies and each mode of our clock. Studies count equally.
    """
    ours = predictions[predictions.split == STUDY_LEFT_OUT].dropna(subset="margin_h")
    peripheral = ours[ours.tissue != "scn"]
    ours = pd.concat(
        [peripheral.assign(studies="peripheral"), ours.assign(studies="all")], ignore_index=True
    )
    ok = ours.ok.astype(bool)
    covered = (ours.error_h <= ours.margin_h).astype(float)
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
    study_means = measures.groupby([ours.studies, ours.method, ours.study]).mean()
    return group_means_with_se(study_means.groupby(level=["studies", "method"])).reset_index()


def condition_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the errors on perturbed samples, with a row for each condition and one for all.

    BIO_CLOCK was trained on all the controls, as in the paper. Ours never saw the sample's study.
    """
    perturbed = predictions[predictions.split == PERTURBED]
    # Keep the conditions that BIO_CLOCK was tried on.
    cases = perturbed.study + perturbed.condition
    perturbed = perturbed[cases.isin(cases[perturbed.method == "bio_clock"])]
    named = perturbed.assign(condition=perturbed.condition.replace(CONDITION_NAMES))
    rows = pd.concat([named, perturbed.assign(condition="all")])

    ok = rows[rows.method == OURS].groupby("condition").ok
    table = pd.DataFrame({"samples": ok.size(), "share_ok": ok.mean().astype(float)})
    errors = rows.groupby(["condition", "method"]).error_h
    table = table.join([errors.mean().unstack(), errors.sem().unstack().add_suffix("_se")])
    return table.reset_index()


def new_study_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate our errors on the controls of the added studies, with a row for each study.

    The model was neither designed nor trained on any of them.
    """
    ours = predictions[(predictions.split == NEW_STUDY) & (predictions.method == OURS)]
    ours = ours.assign(ok=ours.ok.astype(float), covered=ours.error_h <= ours.margin_h)
    table = ours.groupby("study").agg(
        samples=("sample", "size"),
        error_h=("error_h", "mean"),
        error_h_se=("error_h", "sem"),
        share_ok=("ok", "mean"),
        coverage=("covered", "mean"),
    )
    return table.reset_index()


def knockout_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Count the knock-out samples that get an `ok` time, though their clock is broken.

    There is a row for each knock-out, read with its study left out, and one for all.
    """
    knockouts = predictions[(predictions.split == PERTURBED) & is_knockout(predictions)]
    ours = knockouts[knockouts.method == OURS].astype({"ok": int})
    names = ours.study.map({study: knockout.name for study, knockout in KNOCKOUTS.items()})
    table = ours.groupby(names.rename("knockout")).ok.agg(samples="size", ok="sum")
    total = table.sum().to_frame("all").T
    return pd.concat([table, total]).reset_index(names="knockout")


def human_table(mouse: ClockModel, samples: pd.DataFrame) -> pd.DataFrame:
    """Test the human clock on each human study, after calibrating it on the others.

    There is a row for each study and mode: one sample alone, `--cohort`, and `--cohort` on the
    daytime samples, without `--hours` and with it. The standard error is over people, since one
    person's samples are not independent.
    """
    rows = []
    for name, study in samples.groupby("study"):
        model = fit_human_clock(mouse, samples[samples.study != name])
        description = {
            "study": name,
            "genes": (~np.isnan(profiles_of(study))).all(axis=0).sum(),
            "own_offset_h": wall_clock_offset_h(mouse, study),
        }
        daytime = study[study.time_h.between(*DAYTIME_H)]
        sampled = SamplingHours(daytime.time_h.min(), np.ptp(daytime.time_h))
        modes = {
            "alone": (study, ALL_DAY),
            "cohort": (study, ALL_DAY),
            "daytime": (daytime, ALL_DAY),
            "daytime, hours given": (daytime, sampled),
        }
        for mode, (cohort, hours) in modes.items():
            predicted, ok, margin, _ = model.predict(
                profiles_of(cohort), cohort=mode != "alone", hours=hours
            )
            errors: pd.Series = circular_distance(predicted, cohort.time_h)
            covered = errors <= margin
            measures = {
                "samples": len(cohort),
                "error_h": errors.mean(),
                "error_h_se": errors.groupby(cohort.subject).mean().sem(),
                "share_ok": ok.mean(),
                "coverage": covered.mean(),
                "coverage_if_ok": covered[ok].mean(),
                "margin_if_ok_h": pd.Series(margin[ok]).mean(),
            }
            rows.append(description | {"mode": mode} | measures)
    return pd.DataFrame(rows)
