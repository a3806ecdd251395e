"""The noise model finds what is there, invents nothing, and moves smoothly with the data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from circakit import compare, comparison, detect, detection
from circakit.research.benchmarks.rhythms.null_designs import NullDesign, false_positive_rates
from circakit.research.benchmarks.rhythms.numbered import numbered_study
from circakit.research.datasets.load import load
from circakit.rhythms.detect.detector import run_rhythm_test
from circakit.rhythms.model.latent_factors import latent_factors
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.rhythms.model.settings import FULL_MODEL
from circakit.rhythms.model.terms import NO_SAMPLE_TERMS, SampleTerms
from circakit.stats.cosine import cosine_design
from circakit.stats.linear import LinearModel
from circakit.stats.regression import regress
from made_up import time_course

ONE_DAY, TWO_DAYS = np.arange(0, 24, 4.0).repeat(3), np.arange(0, 48, 2.0)


def noise(rng, rows, shared=0.0, times=ONE_DAY):
    """Rows of unequal variance, of which the share `shared` is common to an hour's replicates."""
    distinct, hour = np.unique(times, return_inverse=True)
    common = rng.normal(0, np.sqrt(shared), (rows, len(distinct)))[:, hour]
    independent = rng.normal(0, np.sqrt(1 - shared), (rows, len(times)))
    return rng.lognormal(0, 0.3, (rows, 1)) * (common + independent)


def run(values, times=ONE_DAY, **switches):
    settings = replace(FULL_MODEL, **switches)
    return run_rhythm_test(values, times, CIRCADIAN, NO_SAMPLE_TERMS, settings)


def phases(rng, rows, times=ONE_DAY):
    return 2 * np.pi * (times / 24 - rng.random((rows, 1)))


@pytest.mark.parametrize("shared", [0, 0.5, 0.9])
def test_the_share_of_shared_noise_is_recovered(shared):
    summary = run(noise(np.random.default_rng(0), 2000, shared)).noise.summary
    assert summary.shared_noise == pytest.approx(shared, abs=0.12)


@pytest.mark.parametrize("shared", [0.5, 0.96, 0.9999])
@pytest.mark.parametrize("rows", [10, 40, 1000])
def test_noise_that_replicates_share_is_no_rhythm(rows, shared):
    rng = np.random.default_rng(0)
    p = [run(noise(rng, rows, shared)).significance.p_value for _ in range(1000 // rows)]
    assert np.mean(np.less(p, 0.05)) < 0.1


@pytest.mark.parametrize("rows", [10, 40, 1000])
def test_nor_is_it_a_change_of_rhythm(rows):
    design, rng = NullDesign((3, 3), shared_variance=0.5), np.random.default_rng(0)
    assert false_positive_rates(design, max(rows, 400), rows, rng)["p_value"] < 0.1


@pytest.mark.parametrize("rows", [10, 100])
def test_allowing_for_shared_noise_costs_little_where_there_is_none(rows):
    rng, losses = np.random.default_rng(0), []
    for _ in range(600 // rows):
        values = noise(rng, rows)
        values[::2] += 1.2 * np.cos(phases(rng, rows // 2))
        without, full = (run(values, shared_noise=on).significance.p_value for on in (False, True))
        losses.append(np.mean(without[::2] < 0.05) - np.mean(full[::2] < 0.05))
    assert np.mean(losses) < 0.03


@pytest.mark.parametrize(
    "shape",
    [lambda x: np.sign(np.cos(x)), lambda x: np.cos(x) + 0.5 * np.sin(2 * x)],
    ids=["square", "skewed"],
)
@pytest.mark.parametrize("rows", [12, 600])
def test_other_waveforms_keep_a_cosinors_power(shape, rows):
    rng, ours, cosinor = np.random.default_rng(0), [], []
    for _ in range(600 // rows):
        values = noise(rng, rows)
        values[::3] += shape(phases(rng, rows // 3))
        ours.append(run(values).significance.p_value[::3] < 0.05)
        cosinor.append(regress(values, cosine_design(ONE_DAY, 24)).p_value[::3] < 0.05)
    assert np.mean(ours) > np.mean(cosinor) - 0.03


def test_a_factor_is_found_whole_though_it_is_partly_a_wave():
    rng, wave = np.random.default_rng(0), cosine_design(TWO_DAYS, 24)
    values = rng.normal(size=(4000, 24))
    factor = rng.normal(size=24) + 0.5 * wave[0]
    factor -= factor.mean()
    values[:800] += rng.normal(0, 2, (800, 2)) @ wave
    values += rng.normal(size=(4000, 1)) * factor
    model = LinearModel.from_values(values, np.ones((1, 24)))
    factors = latent_factors(model, wave, np.zeros(4000))
    assert factors.effective_number == pytest.approx(1, abs=0.2)
    assert abs(np.corrcoef(factors.terms[0], factor)[0, 1]) > 0.995


def test_rhythms_that_follow_a_factors_loadings_are_not_printed_on_flat_rows():
    rng, times = np.random.default_rng(0), np.arange(0, 24, 2.0)
    loadings = rng.normal(0, 1, (4000, 1))
    loadings[:1800] = rng.normal(2, 0.3, (1800, 1))
    factor = rng.normal(size=12)
    values = rng.normal(size=(4000, 12)) + loadings * factor
    values[:1800] += 1.2 * loadings[:1800] * cosine_design(times, 24)[0]
    p_values = run(values, times).significance.p_value
    assert (p_values[1800:] < 0.05).mean() < 0.08
    assert (p_values[:1800] < 0.05).mean() > 0.8


@pytest.mark.parametrize("by_subject", [False, True])
def test_noise_with_a_memory_is_traced_to_the_hour_or_to_the_subject(by_subject):
    times, subjects = TWO_DAYS.repeat(2), np.arange(48) % 2
    series = subjects if by_subject else np.zeros(48, dtype=int)
    kernel = np.exp(-np.abs(times - times[:, None]) / 3) * (series == series[:, None])
    root = np.linalg.cholesky(0.6 * kernel + 0.4 * np.eye(48))
    values = np.random.default_rng(0).normal(size=(800, 48)) @ root.T
    test = run_rhythm_test(values, times, CIRCADIAN, SampleTerms(subjects=subjects))
    fitted = test.noise.average_model.correlation
    assert [fitted.share, fitted.memory] == pytest.approx([0.6, 3], rel=0.15)
    assert list(fitted.series) == list(series)


@pytest.mark.parametrize("rows", [30, 300, 3000])
def test_independent_noise_shows_next_to_no_factor(rows):
    values = noise(np.random.default_rng(0), rows, times=TWO_DAYS)
    assert run(values, TWO_DAYS).noise.summary.factors < 0.5


@pytest.mark.parametrize("replicates", [101, 400])
def test_hundreds_of_samples_at_six_times(replicates):
    table = time_course(np.arange(0, 24, 4).repeat(replicates), 5, 60, noise=3)
    rhythms = detect(table, scale="as-is")
    assert (rhythms.q_value[:5] < 0.05).all()
    assert (rhythms.q_value[5:] < 0.05).sum() <= 2
    sheet = pd.DataFrame(
        {"sample": table.columns, "time_h": np.arange(0, 24, 4).repeat(replicates)}
    )
    sheet["condition"] = np.resize(["a", "b"], len(sheet))
    assert (compare(table, sheet, scale="as-is").q_value < 0.05).sum() <= 1


@pytest.mark.parametrize(("dataset", "command"), [("yang2016", detect), ("cho2012", compare)])
@pytest.mark.parametrize("rows", [50, 200, 500, 1000])
def test_one_more_row_of_a_real_study_changes_few_calls(public_data, dataset, command, rows):
    (study,) = load(dataset)
    values = study.values[study.values.min(axis=1) > 0].sample(rows, random_state=0).to_numpy()
    samples = study.samples
    table, sheet = numbered_study(values, samples.time_h, condition=samples.condition.to_numpy())
    fewer, more = (command(table[:size], sheet).q_value[: rows - 1] for size in (rows - 1, rows))
    assert ((fewer < 0.05) != (more < 0.05)).sum() <= max(5, 0.02 * rows)


def test_a_result_records_the_model_that_ran():
    rng = np.random.default_rng(0)
    result = detection(*numbered_study(noise(rng, 500, 0.9), ONE_DAY), scale="as-is")
    (summary,) = result.noise.values()
    assert summary.shared_noise == pytest.approx(0.9, abs=0.06)
    assert f"Noise model: {summary}." in result.summary()

    values = np.hstack([noise(rng, 500), noise(rng, 500)])
    values += rng.normal(size=(500, 1)) * rng.normal(size=36)
    study = numbered_study(values, np.tile(ONE_DAY, 2), condition=np.repeat(["a", "b"], 18))
    (summary,) = comparison(*study, scale="as-is").noise.values()
    assert summary.factors == pytest.approx(1, abs=0.3)
    assert not detection(*study, method="cosinor").noise


@pytest.mark.parametrize(("step", "warned", "alias"), [(8, True, 12), (6, False, 8), (4, False, 0)])
def test_an_aliased_harmonic_is_named(step, warned, alias, caplog):
    summary = detection(time_course(np.arange(0, 48, step))).summary()
    assert ("12 h cannot be told from one of 24 h" in caplog.text) is warned
    named = [hours for hours in (12, 8) if f"rhythm of {hours} h cannot be told" in summary]
    assert named == ([alias] if alias else [])


def test_outliers_that_tie_are_shrunk_alike_in_any_order():
    rng, times = np.random.default_rng(0), ONE_DAY.repeat(4)
    values = noise(rng, 100, times=times) + rng.normal(size=(100, 1)) * rng.normal(size=len(times))
    values[:20, :2] = 12
    swapped = values[:, [1, 0, *range(2, len(times))]]
    first, second = (run(table, times).significance.p_value for table in (values, swapped))
    assert first == pytest.approx(second, rel=1e-6)
