"""What does each part of the model behind `detect` and `compare` buy?

Each part is turned off in turn. The real data are the studies that the model was designed on, so
the table may guide its design, and the held-out studies stay held out. Every row of the table sees
the same data.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from circakit.api.read import read_study
from circakit.research.benchmarks.rhythms import planted_changes, replication
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.benchmarks.rhythms.replication import ReplicationCase, StudyKey
from circakit.research.datasets.genes import GeneTable
from circakit.research.signals import impostors
from circakit.research.signals.sets import signal_sampler
from circakit.rhythms.compare.analysis import compare_study
from circakit.rhythms.detect.analysis import detect_study
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.model.settings import FULL_MODEL, ModelSettings
from circakit.rhythms.options import PrepareOptions
from circakit.stats.arrays import Array
from circakit.stats.circular import DAY_H
from circakit.stats.cosine import cosine_wave
from circakit.study import Study

ONE_DAY, TWO_DAYS = np.arange(0, 24, 4.0).repeat(3), np.arange(0, 48, 2.0)
COMPARE_ONLY = ("common_harmonic", "genomic_control", "hypothesis_weights")
IN_BOTH = (
    "count_weights",
    "moderate_variances",
    "robust_variances",
    "shared_noise",
    "latent_factors",
)


class SimulatedTable(NamedTuple):
    """A simulated study, and the rows whose share of p-values under 0.05 is measured."""

    study: Study
    counted: Array


class DesignData(NamedTuple):
    """All the data that the parts are judged on."""

    studies: dict[StudyKey, Study]
    cases: list[ReplicationCase]
    simulated: dict[str, SimulatedTable]  # By the name of their column.
    waveforms: tuple[Study, Array]  # BIO_CYCLE's formula signals, and which are periodic.
    planted: list[tuple[Study, Array]]  # With the genes that changed.


def design_data(
    tables: Mapping[StudyKey, GeneTable],
    tissues: Sequence[str],
    livers: Sequence[str],
    counts: planted_changes.CountStudy,
    splits: int,
    n_rows: int,
    rng: np.random.Generator,
) -> DesignData:
    """Gather the design cases of `replication`, and simulate and plant the rest."""
    judges = {key: replication.judge(table) for key, table in tables.items()}
    cases = replication.replication_cases(judges, tissues, livers)
    cases = [case for case in cases if case.used_in_design]
    keys = dict.fromkeys(case.study for case in cases)
    studies = {key: read_study(tables[key].table, tables[key].sheet) for key in keys}

    signals = signal_sampler("form", "48_4", int(rng.integers(2**32)), "test")(n_rows)
    waveforms = _study(signals.values, signals.times), signals.periodic
    planted = []
    for _ in range(splits):
        in_second = planted_changes.half_of_replicates(counts.times, rng)
        values, changed = planted_changes.plant_changes(counts, in_second, rng)
        conditions = np.where(in_second, "B", "A")
        planted.append((_study(values, counts.times, "counts", condition=conditions), changed))
    return DesignData(studies, cases, _simulated_tables(n_rows, rng), waveforms, planted)


def model_parts_table(data: DesignData, detector: RhythmDetector) -> pd.DataFrame:
    """Give a row for the whole model, and one for the model without each part.

    A command's columns are empty for a part that it does not have.
    """
    whole = _detect_measures(data, detector, FULL_MODEL) | _compare_measures(data, FULL_MODEL)
    rows: list[Mapping[str, object]] = [{"without": "nothing"} | whole]
    for part in fields(ModelSettings):
        settings = replace(FULL_MODEL, **{part.name: False})
        row: dict[str, object] = {"without": part.name}
        if part.name not in COMPARE_ONLY:
            row |= _detect_measures(data, detector, settings)
        if part.name in COMPARE_ONLY + IN_BOTH:
            row |= _compare_measures(data, settings)
        rows.append(row)
    return pd.DataFrame(rows)


def _detect_measures(
    data: DesignData, detector: RhythmDetector, settings: ModelSettings
) -> dict[str, float]:
    """Measure replication and calls on the real studies, and p < 0.05 on the simulated ones."""

    def detect(study: Study) -> pd.DataFrame:
        options = PrepareOptions()
        return detect_study(study, CIRCADIAN, options, model=detector, settings=settings).results

    results = {key: detect(study).set_index("id") for key, study in data.studies.items()}
    precisions = []
    for case in data.cases:
        score = results[case.study].score
        precisions.append(
            average_precision_score(case.truth, score.fillna(score.min())[case.truth.index])
        )
    waveforms, periodic = data.waveforms
    measures = {
        "replication": np.mean(precisions),
        "calls": np.mean([(table.q_value < 0.05).sum() for table in results.values()]),
        "waveform_auc": roc_auc_score(periodic, detect(waveforms).score.fillna(-np.inf).rank()),
    }
    for name, (study, counted) in data.simulated.items():
        measures[name] = (detect(study).p_value[counted].dropna() < 0.05).mean()
    return measures


def _compare_measures(data: DesignData, settings: ModelSettings) -> dict[str, float]:
    """Count the planted changes that are found, and the false discoveries, over the splits."""
    trials = pd.DataFrame(
        planted_changes.power_measures(
            compare_study(study, DAY_H, PrepareOptions(), reference="A", settings=settings).results,
            changed,
        )
        for study, changed in data.planted
    )
    return {
        "changes_found": trials.true_calls.mean(),
        "changes_at_realised_rate": trials.true_calls_at_realised_rate.mean(),
        "changes_false": trials.false_discovery_rate.mean(),
    }


def _simulated_tables(n_rows: int, rng: np.random.Generator) -> dict[str, SimulatedTable]:
    """Simulate each kind of null, and rhythms in the noise that some part is there for."""
    every_row, tenth = np.ones(n_rows, dtype=bool), np.arange(n_rows) % 10 == 0

    def white(times: Array) -> Array:
        return impostors.white_noise(times, n_rows, rng)

    def waves(times: Array, period: float) -> Array:
        peaks = rng.uniform(0, period, n_rows)
        return tenth[:, None] * cosine_wave(times, np.full(n_rows, period), peaks)

    sparse, hundredth = np.arange(0, 48, 4.0), np.arange(n_rows) % 100 == 0
    outliers = 8.0 * (rng.integers(len(TWO_DAYS), size=(n_rows, 1)) == np.arange(len(TWO_DAYS)))
    loud = np.where(hundredth, 5, 1)[:, None]
    tables = {
        "null_white": (white(sparse) * rng.lognormal(0, 1, (n_rows, 1)), sparse, every_row),
        "null_loud_rows": (white(sparse) * loud, sparse, hundredth),
        "null_shared": (impostors.shared_noise(ONE_DAY, n_rows, rng), ONE_DAY, every_row),
        "null_trend": (
            np.where(
                tenth[:, None], impostors.curved_trend(TWO_DAYS, n_rows, rng), white(TWO_DAYS)
            ),
            TWO_DAYS,
            tenth,
        ),
        "null_17h": (white(TWO_DAYS) + 5 * waves(TWO_DAYS, 17), TWO_DAYS, tenth),
        "power": (white(ONE_DAY) + waves(ONE_DAY, DAY_H), ONE_DAY, tenth),
        "power_outlier": (white(TWO_DAYS) + waves(TWO_DAYS, DAY_H) + outliers, TWO_DAYS, tenth),
        "power_21h": (white(TWO_DAYS) + waves(TWO_DAYS, 21), TWO_DAYS, tenth),
    }
    simulated = {
        name: SimulatedTable(_study(values, times), counted)
        for name, (values, times, counted) in tables.items()
    }
    low_counts = _study(impostors.low_counts(ONE_DAY, n_rows, rng), ONE_DAY, "counts")
    return {"null_low_counts": SimulatedTable(low_counts, every_row)} | simulated


def _study(values: Array, times: Array, scale: str = "as-is", **columns: Array) -> Study:
    return replace(read_study(*numbered_study(values, times, **columns)), scale=scale)
