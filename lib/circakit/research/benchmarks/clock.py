"""Tables of held-out errors, from every method's predictions."""

import numpy as np
import pandas as pd

from circakit.research.benchmarks.splits import contrast, score_splits
from circakit.research.datasets.timed_samples import PERTURBED, RANDOM_SPLIT, STUDY_LEFT_OUT
from circakit.stats.seeds import stream

OURS = "circakit"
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
    subsets = score_splits(lambda _, e: float(e.mean()), no_error, errors, stream(seed, "subsets"))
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
    """Studies count equally. The t-test is of ours, one sample at a time, and the best rival."""
    studies = by_study(predictions)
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
            extra = {
                key: v
                for m in helped
                for key, v in ((m, errors[m][own].mean()), (f"{m}_se", errors[m][own].sem()))
            }
            rows.append({"studies": name, "count": own.sum()} | extra | row)
    return pd.DataFrame(rows)


def interval_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Over left-out studies, the SCN included, each counting equally."""
    ours = predictions[predictions.split == STUDY_LEFT_OUT].dropna(subset="margin_h")
    ok, covered = ours.ok.astype(bool), (ours.error_h <= ours.margin_h).astype(float)
    measures = pd.DataFrame(
        {
            "coverage": covered,
            "share_ok": ok.astype(float),
            "coverage_if_ok": covered.where(ok),
            "margin_if_ok_h": ours.margin_h.where(ok),
            "error_if_ok_h": ours.error_h.where(ok),
        }
    )
    studies = measures.groupby([ours.method, ours.study]).mean().groupby("method")
    return studies.mean().join(studies.sem().add_suffix("_se")).reset_index()


def condition_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """BIO_CLOCK saw all the controls, as in the paper; ours never saw the sample's study."""
    rows = predictions[predictions.split == PERTURBED]
    rows = pd.concat(
        [rows.assign(condition=rows.condition.replace(CONDITIONS)), rows.assign(condition="all")]
    )
    errors = rows.groupby(["condition", "method"]).error_h
    ours = rows[rows.method == OURS].groupby("condition").ok
    about = pd.DataFrame({"samples": ours.size(), "share_ok": ours.mean().astype(float)})
    return about.join(
        [errors.mean().unstack(), errors.sem().unstack().add_suffix("_se")]
    ).reset_index()
