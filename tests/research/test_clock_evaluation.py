"""That the clocks are trained as described, and learn nothing from a study that is left out."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_t

from circakit.clock_genes import SYMBOLS
from circakit.research.benchmarks.clock import errors_by_study
from circakit.research.benchmarks.orderings import best_aligned, pca_phases
from circakit.research.benchmarks.untimed import plant_rhythms
from circakit.research.datasets.timed_samples import folds, profiles_of
from circakit.research.papers.bioclock.baselines import baseline_predictions
from circakit.research.papers.bioclock.experiments import BioClockExperiments
from circakit.research.papers.bioclock.model import train_autoencoder
from circakit.research.training.clock.course_fits import CourseFits
from circakit.research.training.clock.fitting import MixtureSettings, fit_mixture
from circakit.research.training.clock.held_out import nested_predictions
from circakit.research.training.clock.selection import ClockTrainer
from circakit.stats.circular import circular_distance
from circakit.timing.shipped import mixture
from made_up import clock_table


def made_up_samples(delays_h):
    """Make a day of liver samples for each study, whose clock runs late by its delay."""
    rng = np.random.default_rng(0)
    times = np.arange(0, 24, 0.5)
    parts = []
    for study, delay in delays_h.items():
        levels = clock_table(times - delay).T.reindex(columns=SYMBOLS)
        levels += rng.normal(0, 0.05, levels.shape)
        description = {
            "study": study,
            "course": study,
            "tissue": "liver",
            "condition": "",
            "array": False,
        }
        parts.append(levels.assign(**description, sample=levels.index, time_h=times))
    return pd.concat(parts, ignore_index=True)


SAMPLES = made_up_samples({"a": 0, "b": 0, "c": 0, "d": 0, "late": 4})


def test_folds_keep_test_samples_out_of_training():
    random_fold, *by_study = folds(SAMPLES, seed=0)
    assert random_fold.training.sum() == 168
    assert [set(SAMPLES.study[~fold.training]) for fold in by_study] == [
        {study} for study in SAMPLES.study.unique()
    ]
    assert all(fold.name not in set(SAMPLES.study[fold.training]) for fold in by_study)


def test_every_method_shows_a_left_out_studys_whole_shift():
    parts = [
        nested_predictions(ClockTrainer(SAMPLES), SAMPLES[:0]),
        BioClockExperiments([20], steps=1000, seed=0).held_out(SAMPLES),
        baseline_predictions(SAMPLES, SAMPLES[:0], seed=0),
    ]
    late = errors_by_study(pd.concat(parts, ignore_index=True)).set_index("study").loc["late"]
    errors = late.drop(["scn", "samples", "chosen"]).astype(float)
    assert len(errors) == 11
    assert np.allclose(errors, 4, atol=0.4)


def test_nothing_of_a_left_out_study_enters_its_model():
    spoilt = SAMPLES.copy()
    spoilt.loc[spoilt.study == "a", ["time_h", "Dbp"]] += 7
    candidate, model = ClockTrainer(SAMPLES).model("a")
    spoilt_candidate, spoilt_model = ClockTrainer(spoilt).model("a")
    assert (candidate, model.digest()) == (spoilt_candidate, spoilt_model.digest())
    assert ClockTrainer(spoilt).model()[1].digest() != ClockTrainer(SAMPLES).model()[1].digest()


def test_a_left_out_studys_knock_outs_teach_nothing():
    trials = ClockTrainer(SAMPLES, {"a": np.ones(40), "b": -np.ones(40)})
    assert (trials.model("a")[1].stopped.known < 0).all()
    assert trials.model("a", "b")[1].stopped is None


def test_a_study_of_one_time_teaches_its_tissues_baseline_and_no_rhythm():
    one_time = SAMPLES.query("study == 'a' and time_h == 10")
    skin_samples = one_time.assign(study="e", course="e", tissue="skin", Cry2=one_time.Cry2 + 4)
    samples = pd.concat([SAMPLES.query("study != 'late'"), skin_samples])
    model = fit_mixture(CourseFits.fit(samples), MixtureSettings(platforms=False))
    skin, liver = model.of_tissue("skin"), model.of_tissue("liver")
    differences = pd.Series((skin.baseline - liver.baseline)[0], SYMBOLS)[:16]
    assert differences.pop("Cry2") > 1.5
    assert differences.abs().max() < 0.4  # Dbp is 2.3 above its mean at that hour.
    assert skin.rhythm == pytest.approx(liver.rhythm, abs=0.05)


def test_the_likelihood_is_scipys_with_missing_genes_left_out():
    model = fit_mixture(CourseFits.fit(SAMPLES), MixtureSettings(tissues=False, platforms=False))
    profiles = profiles_of(SAMPLES[:2]).copy()
    profiles[:, 3] = np.nan
    measured = ~np.isnan(profiles[0])
    shape = (
        model.covariances[model.scatter[0]][np.ix_(measured, measured)]
        + mixture.FREE_LEVEL_VARIANCE
    )
    means = (model.baseline[0] + mixture.HOURLY_DESIGN @ model.rhythm[0])[:, measured]
    expected = np.array(
        [
            multivariate_t(mean, shape, mixture.NOISE_DF).logpdf(profiles[:, measured])
            for mean in means
        ]
    ).T
    assert model.log_likelihoods(profiles).by_hour == pytest.approx(expected, abs=1e-5)


def test_the_autoencoder_finds_the_circle():
    samples = SAMPLES[SAMPLES.study != "late"]
    predict = train_autoencoder(samples, 1000, np.random.default_rng(0))
    assert circular_distance(predict(samples), samples.time_h).mean() < 1.5


def test_pca_orders_a_clean_clock_once_it_is_aligned():
    times = np.arange(0, 24, 0.5)
    assert circular_distance(best_aligned((5 - times) % 24, times), times).max() < 1e-6
    phases = pca_phases(clock_table(times).to_numpy().T)
    assert circular_distance(best_aligned(phases, times), times).mean() < 0.1


def test_planting_keeps_the_rhythms_and_the_noise_that_genes_share():
    rng = np.random.default_rng(0)
    times = np.arange(0, 24, 0.25)
    logs = rng.normal(0, 0.1, (200, len(times))) + rng.normal(0, 0.3, len(times))
    logs[:40] += np.cos(2 * np.pi * times / 24)
    cohort = plant_rhythms(pd.DataFrame(logs, [f"g{row}" for row in range(200)]), times, rng)
    assert cohort.rhythmic[:40].all()
    planted = cohort.table.to_numpy()
    assert np.corrcoef(planted[0], np.cos(2 * np.pi * times / 24))[0, 1] > 0.8
    assert np.corrcoef(planted[100], planted[101])[0, 1] > 0.8
    assert abs(np.corrcoef(planted[100], logs[100])[0, 1]) < 0.4
