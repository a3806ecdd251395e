"""No order of a table's rows or columns, or of its sheet, changes a result beyond rounding."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import circakit
from made_up import clock_table


def any_order(test):
    """Run a test on a few seeded shuffles. A smaller seed is no simpler, so none is sought."""
    few = settings(max_examples=2, phases=[Phase.generate])
    return few(given(seed=st.integers(0, 2**32 - 1))(test))


def shuffled(table, sheet, seed):
    """Shuffle the table's rows and columns, and the sheet's."""
    rng = np.random.default_rng(seed)
    return tuple(
        frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])]
        for frame in (table, sheet)
    )


def assert_same(first, second, *keys):
    keys = [key for key in keys if key in first]
    first, second = (
        frame.astype(dict.fromkeys(keys, str)).set_index(keys).sort_index()
        for frame in (first, second)
    )
    # These come from an optimiser's stopping rule, or from the network's single precision.
    rough = list(first.filter(regex="^(probability|peak_(low|high)_h)$"))
    pd.testing.assert_frame_equal(first[rough], second[rough], rtol=0, atol=1e-3)
    first, second = first.drop(columns=rough), second.drop(columns=rough)
    pd.testing.assert_frame_equal(first, second, check_like=True, rtol=1e-5, atol=1e-7)


DESIGNS = ["plain", "subjects", "batches", "counts", "gaps", "technical replicates"]


def rhythm_study(n_rows, design):
    """Two conditions of 6 times by 3. Replicates share noise, and rows share two factors."""
    rng = np.random.default_rng(n_rows)
    condition, step, replicate = np.indices((2, 6, 3)).reshape(3, -1)
    times = 4.0 * step
    amplitudes = rng.uniform(0, 1, (n_rows, 2)) * (rng.random((n_rows, 1)) < 0.4)
    waves = np.cos(2 * np.pi * (times - rng.uniform(0, 24, (n_rows, 1))) / 24)
    values = rng.uniform(4, 11, (n_rows, 1)) + amplitudes[:, condition] * waves
    values += rng.normal(0, 0.15, (n_rows, 36))
    values += rng.normal(0, 0.1, (n_rows, 12))[:, 6 * condition + step]
    values += rng.normal(0, 0.1, (n_rows, 2)) @ rng.normal(size=(2, 36))

    names = [f"s{number}" for number in range(36)]
    sheet = pd.DataFrame(
        {"sample": names, "time_h": times, "condition": np.array(["wt", "ko"])[condition]}
    )
    if design in ("subjects", "batches"):
        groups = 3 * condition + replicate if design == "subjects" else replicate
        sheet["subject" if design == "subjects" else "batch"] = groups
        values += rng.normal(0, 0.3, (n_rows, 6))[:, groups]
    elif design == "counts":
        values = rng.poisson(2**values * rng.uniform(0.5, 2, 36))
    elif design == "gaps":
        values[rng.random(values.shape) < 0.08] = np.nan
    elif design == "technical replicates":
        sheet["mouse"] = 12 * condition + 2 * step + replicate // 2
    return pd.DataFrame(values, [f"g{row}" for row in range(n_rows)], names), sheet


@cache
def analysed(command, n_rows, design, seed=None):
    study = rhythm_study(n_rows, design)
    if seed is not None:
        study = shuffled(*study, seed)
    if command == "detect":
        return circakit.detection(*study)
    return circakit.comparison(*study, reference="wt")


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("n_rows", [12, 600])
@pytest.mark.parametrize("command", ["detect", "compare"])
@any_order
def test_detect_and_compare(command, n_rows, design, seed):
    first, second = analysed(command, n_rows, design), analysed(command, n_rows, design, seed)
    assert_same(first.results, second.results, "id", "condition")
    assert_same(first.checks, second.checks, "sample")
    if command == "compare":
        assert_same(first.overall, second.overall, "condition")


def clock_study(times):
    """Three conditions of noisy clock genes, with a few gaps: the second ahead, the third weak."""
    rng = np.random.default_rng(1)
    usual = clock_table(times).to_numpy()
    weak = (usual + clock_table(np.arange(24)).to_numpy().mean(axis=1, keepdims=True)) / 2
    values = np.hstack([usual, clock_table(times + 3), weak])
    values += rng.normal(0, 0.4, values.shape)
    values[rng.random(values.shape) < 0.02] = np.nan
    names = [f"s{number}" for number in range(values.shape[1])]
    conditions = np.repeat(["wt", "ahead", "weak"], len(times))
    sheet = pd.DataFrame({"sample": names, "time_h": np.tile(times, 3), "condition": conditions})
    return pd.DataFrame(values, clock_table().index, names), sheet


COURSE, ONE_TIME = np.arange(0, 24, 4.0).repeat(3), np.full(16, 6.0)


@pytest.mark.parametrize("cohort", [False, True])
@any_order
def test_clock(cohort, seed):
    table, sheet = clock_study(COURSE)
    other, _ = shuffled(table, sheet, seed)
    assert_same(*(circakit.clock(one, cohort=cohort) for one in (table, other)), "sample")


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("times", [COURSE, ONE_TIME], ids=["course", "one time"])
@any_order
def test_the_verdicts_on_groups(times, timed, seed):
    table, sheet = clock_study(times)
    study = table, sheet if timed else sheet.drop(columns="time_h")
    first, second = (
        circakit.time_stamps(table, samples=sheet, reference="wt", groups=True)
        for table, sheet in (study, shuffled(*study, seed))
    )
    assert_same(first.results, second.results, "sample")
    assert_same(first.groups, second.groups, "condition")


@pytest.mark.parametrize("design", ["plain", "subjects", "counts", "gaps"])
@any_order
def test_train(design, seed):
    study = rhythm_study(60, design)
    first, second = circakit.train(*study), circakit.train(*shuffled(*study, seed))
    assert_same(first.results, second.results, "method")
    assert_same(first.predictions, second.predictions, "sample")
    table, other = study[0], shuffled(*study, seed)[0]
    assert_same(circakit.clock(table, model=first), circakit.clock(other, model=second), "sample")


@any_order
def test_train_on_replicates_that_only_their_places_tell_apart(seed):
    table, sheet = rhythm_study(60, "plain")
    table.columns = [f"ZT{time:g}" for time in sheet.time_h]
    other, _ = shuffled(table, sheet, seed)
    assert_same(circakit.train(table).results, circakit.train(other).results, "method")


@any_order
def test_period(seed):
    rng = np.random.default_rng(2)
    times, periods = np.arange(0, 120.0), np.repeat([24, 26, 23], 3) + rng.normal(0, 0.2, 9)
    waves = np.exp(-times[:, None] / 80) * np.cos(2 * np.pi * times[:, None] / periods)
    waves[:, -1] = 0
    wells = [f"A{number}" for number in range(1, 10)]
    traces = pd.DataFrame(100 + 30 * waves + rng.normal(0, 2, waves.shape), columns=wells)
    sheet = pd.DataFrame({"well": wells, "condition": np.repeat(["dmso", "long", "short"], 3)})
    other, other_sheet = shuffled(traces, sheet, seed)
    traces.insert(0, "time_h", times)
    other.insert(0, "time_h", times[other.index])
    first = circakit.periodicity(traces, sheet, reference="dmso")
    second = circakit.periodicity(other.reset_index(drop=True), other_sheet, reference="dmso")
    assert_same(first.results, second.results, "id")
    assert_same(first.groups, second.groups, "condition")
