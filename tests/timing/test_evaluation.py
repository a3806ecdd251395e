import numpy as np
import pandas as pd

from circakit.timing import cohort
from circakit.timing.benchmark import baseline_predictions, error_table, errors_by_study
from circakit.timing.training import train_and_test
from made_up import clock_table


def studies(shifts):
    """Each study's clock runs late by its shift."""
    rng, times, parts = np.random.default_rng(0), np.arange(0, 24, 0.5), []
    for study, shift in shifts.items():
        levels = clock_table(times - shift).T
        levels += rng.normal(0, 0.05, levels.shape)
        parts.append(levels.assign(study=study, tissue="liver", sample=levels.index, time_h=times))
    return pd.concat(parts, ignore_index=True)


def test_folds_keep_test_samples_out_of_training():
    samples = studies(dict.fromkeys("abc", 0))
    random, *by_study = cohort.folds(samples, seed=0)
    assert random.training.sum() == 101
    assert [set(samples.study[~fold.training]) for fold in by_study] == [{"a"}, {"b"}, {"c"}]
    assert all(fold.name not in set(samples.study[fold.training]) for fold in by_study)


def test_a_left_out_study_shows_its_whole_shift():
    samples = studies({"a": 0, "b": 0, "c": 0, "late": 4})
    model, ours = train_and_test(samples, hidden=[20], steps=1000, seed=0)
    predictions = pd.concat([ours, baseline_predictions(samples, seed=0)])
    assert np.allclose(errors_by_study(predictions).loc["late"], 4, atol=0.3)
    assert 3.8 < model.margin_h < 4.5
    assert list(error_table(predictions, seed=0).samples) == [57, 192]
