"""Scales, zeros and loading, as properties of seeded tables."""

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, compare, detect, detection, read_study
from circakit.preprocess.scaling import scale_study
from circakit.research.datasets.load import load
from circakit.stats.circular import circular_distance
from made_up import time_course

TIMES = np.arange(0, 48, 4).repeat(2)
WAVE = np.cos(2 * np.pi * (TIMES - 7) / 24)
SEEDS = pytest.mark.parametrize("seed", range(2))


def framed(values):
    return pd.DataFrame(values, [f"g{n}" for n in range(len(values))], time_course(TIMES).columns)


def amounts(rng, rows, level=5.0, spread=1.5, rhythmic=0.3, noise=0.2):
    """Log-normal levels and noise. The first rows have a log2 amplitude of 0.7, at any phase."""
    waves = 0.7 * np.cos(2 * np.pi * (TIMES - rng.uniform(0, 24, (rows, 1))) / 24)
    waves[round(rhythmic * rows) :] = 0
    return rng.lognormal(level, spread, (rows, 1)) * 2 ** (
        waves + rng.normal(0, noise, waves.shape)
    )


def scaled(values, **options):
    return scale_study(read_study(framed(values)), 24, **options)


def centred(values):
    return values - np.nanmean(values, axis=1, keepdims=True)


UNLOGGED = {
    "qPCR ratios": lambda rng: amounts(rng, 6, 0, 0.3, rhythmic=1),
    "a panel": lambda rng: amounts(rng, 30, 0, 1),
    "intensities": lambda rng: amounts(rng, 400) * rng.lognormal(0, 0.3, len(TIMES)),
    "counts": lambda rng: rng.poisson(amounts(rng, 400, 3) * rng.lognormal(0, 0.3, len(TIMES))),
    "shallow counts": lambda rng: rng.poisson(amounts(rng, 400, 1.5, 0.6)),
    "CPM": lambda rng: rng.poisson(amounts(rng, 400, 2)) / rng.uniform(20, 30, len(TIMES)),
    "proteins": lambda rng: amounts(rng, 400, 16) * (rng.random((400, len(TIMES))) > 0.15),
}


@SEEDS
@pytest.mark.parametrize("kind", UNLOGGED)
def test_the_unit_of_unlogged_values_changes_nothing(kind, seed):
    values = UNLOGGED[kind](np.random.default_rng(seed)).astype(float)
    expected = scaled(values)
    assert expected.scale != "as-is"
    for unit in (1e-7, 0.013, 0.37, 8, 1e5):
        found = scaled(values * unit)
        np.testing.assert_allclose(centred(found.values), centred(expected.values), atol=1e-6)
        np.testing.assert_equal(found.expressed, expected.expressed)


@SEEDS
def test_a_fold_change_alone_is_no_change_of_rhythm_in_any_unit(seed):
    rng = np.random.default_rng(seed)
    one, other = (framed(2 ** (WAVE + rng.normal(0, 0.15, (6, len(TIMES))))) for _ in "ab")
    table = one.add_prefix("WT_").join(3 * other.add_prefix("KO_"))
    plain, percent = compare(table), compare(100 * table)
    assert list(plain.p_value) == pytest.approx(list(percent.p_value))
    assert list(plain.change) == list(percent.change)
    assert list(plain.mesor_change) == pytest.approx([np.log2(3)] * 6, abs=0.15)


@SEEDS
@pytest.mark.parametrize("scale", ["auto", "log2"])
@pytest.mark.parametrize("rows", [6, 300])
def test_a_zero_changes_no_other_rows_transform(rows, scale, seed):
    values = amounts(np.random.default_rng(seed), rows, 0, 1, rhythmic=0.5)
    spoiled = np.vstack([values, np.zeros(len(TIMES))])
    spoiled[0, 3] = 0
    np.testing.assert_allclose(scaled(spoiled, scale=scale).values[1:-1], np.log2(values[1:]))


STRAYS = [1e6 * (2 + WAVE), -50 + WAVE, 0 * WAVE, 1e-6 * (2 + WAVE), np.nan * WAVE]


@SEEDS
@pytest.mark.parametrize("rows", [9, 19, 49, 99, 199])
@pytest.mark.parametrize("kind", ["logs", "small amounts", "counts", "wells"])
def test_one_more_row_does_not_flip_the_scale(kind, rows, seed):
    rng = np.random.default_rng(seed)
    values = {
        "logs": lambda n: np.log2(amounts(rng, n, 6, 1)),
        "small amounts": lambda n: amounts(rng, n, 0, 1),
        "counts": lambda n: rng.poisson(amounts(rng, n, 7, noise=0.1)).astype(float),
        "wells": lambda n: np.round(amounts(rng, n, 8, 0.4, 0, 0.1) * 2**WAVE),
    }[kind](rows + 1)
    before = centred(scaled(values[:-1]).values)
    for row in [values[-1], *STRAYS]:
        after = centred(scaled(np.vstack([values[:-1], row])).values[:-1])
        assert np.median(np.abs(after - before)) < 0.03


@SEEDS
@pytest.mark.parametrize("logged", [False, True])
def test_zeros_that_mean_not_quantified_are_gaps(logged, seed):
    rng = np.random.default_rng(seed)
    values = amounts(rng, 300, 16, noise=0.4)
    # The dimmer a protein, the more often it is missed.
    missed = rng.random(values.shape) < 0.6 / (1 + values / 3e6)
    values = np.log2(values) if logged else values
    zeroed, blank = np.where(missed, 0, values), np.where(missed, np.nan, values)
    np.testing.assert_allclose(scaled(zeroed).values, scaled(blank).values)
    assert not np.isnan(scaled(zeroed, zeros="measured").values).any()


@SEEDS
@pytest.mark.parametrize("form", ["whole", "fractional", "logged", "a few rows"])
def test_zeros_among_low_counts_are_measurements(form, seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(amounts(rng, 8 if form == "a few rows" else 400, 1.2, 0.8)).astype(float)
    values = {
        "fractional": counts * rng.uniform(0.9, 1.1, counts.shape),
        "logged": np.log2(counts + 1),
    }
    assert not np.isnan(scaled(values.get(form, counts)).values).any()
    assert np.isnan(scaled(counts, zeros="missing").values).sum() == (counts == 0).sum() > 0


@SEEDS
@pytest.mark.parametrize("form", ["counts", "shallow", "fractional", "intensities", "logs"])
@pytest.mark.parametrize("follows_time", [False, True])
def test_a_genome_wide_table_is_normalised(form, follows_time, seed):
    rng = np.random.default_rng(seed)
    loading = 0.5 * WAVE if follows_time else rng.normal(0, 0.5, len(TIMES))
    values = amounts(rng, 500, *((1.5, 0.6) if form == "shallow" else (6, 1.2))) * 2**loading
    values = {
        "intensities": values,
        "logs": np.log2(values),
        "fractional": rng.poisson(values) * rng.uniform(0.95, 1.05, values.shape),
    }.get(form, rng.poisson(values))
    found = np.log2(scaled(values).size_factors)
    assert list(found) == pytest.approx(list(loading - loading.mean()), abs=0.15)
    assert abs((found - loading) @ WAVE / (WAVE @ WAVE)) < 0.05


@SEEDS
def test_many_rhythms_of_one_phase_are_not_taken_for_loading(seed):
    rng = np.random.default_rng(seed)
    values = amounts(rng, 1000, rhythmic=0) * rng.lognormal(0, 0.3, len(TIMES))
    values[:350] *= 2**WAVE
    result = detect(framed(values), method="cosinor", scale="log2", normalise=True)
    assert (result.p_value[350:] < 0.05).mean() < 0.08
    assert result.amplitude[:350].mean() == pytest.approx(1, abs=0.03)


@SEEDS
@pytest.mark.parametrize(("rows", "level"), [(32, 1.5), (96, 8), (100, 8), (384, 8)])
def test_wells_and_flies_keep_their_common_rhythm(rows, level, seed):
    rng = np.random.default_rng(seed)
    found = scaled(rng.poisson(amounts(rng, rows, level, 0.5, 0) * 2**WAVE))
    assert (found.size_factors == 1).all()
    assert found.expressed.all()


def test_rows_that_could_be_genes_or_animals_are_asked_about():
    rng = np.random.default_rng(0)
    table = framed(rng.poisson(amounts(rng, 150, 2, 0.4, 0) * 2**WAVE))
    with pytest.raises(InputError, match=r'scale="counts".*scale="log2"'):
        detect(table)
    for kept in (detect(table, scale="log2"), detect(table.rename(lambda id: f"fly{id[1:]}"))):
        assert (kept.q_value < 0.05).mean() > 0.9
    assert (detect(table, scale="counts").q_value < 0.05).sum() == 0


@SEEDS
def test_logs_stay_as_they_are_whatever_their_levels(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 0.2, (40, len(TIMES)))
    for values in (
        8 + WAVE + noise,
        8 + 4 * np.maximum(WAVE, 0) ** 8 + noise,
        rng.uniform(2, 12, (40, 1)) + WAVE + noise,
        np.log2(1 + amounts(rng, 400, 2)),
    ):
        assert scaled(values).scale == "as-is"


def test_where_the_scale_is_open_and_would_change_a_verdict_it_is_asked_for():
    wave = time_course(np.arange(0, 24, 4), 1, noise=0.02) - 8
    table = (6 + wave).add_prefix("WT_").join((1.4 * (6 + wave) + 0.01).add_prefix("KO_"))
    with pytest.raises(InputError, match=r"as-is.*log2.*g0. would differ"):
        compare(table)
    assert (
        compare(table, scale="as-is").p_value[0]
        < 0.01
        < 0.1
        < compare(table, scale="log2").p_value[0]
    )


def test_cycle_thresholds_are_never_read_upside_down():
    cycles = 33 - time_course(TIMES, 6)
    with pytest.raises(InputError, match='scale="ct"'):
        detect(cycles)
    long = (
        cycles.rename_axis("Target")
        .reset_index()
        .melt("Target", var_name="Sample", value_name="Cq")
    )
    cycles.iloc[0, 0] = 0
    for result in (detect(cycles, scale="ct"), detect(long)):
        assert circular_distance(result.peak_h, 7).max() < 1
        assert list(result.amplitude) == pytest.approx([1] * 6, abs=0.2)


@pytest.mark.parametrize(
    ("dataset", "scale"),
    [("cho2012", "as-is"), ("menet2012", "counts"), ("hughes2009_panel", "log2")],
)
def test_real_tables_are_known_in_any_unit(public_data, dataset, scale):
    (study,) = load(dataset)
    sheet = study.samples.assign(sample=[f"s{n}" for n in range(len(study.samples))])
    table = study.values.set_axis(sheet["sample"], axis=1)[::4]
    for unit in [1] if scale == "as-is" else [1, 1e-4]:
        found = scale_study(read_study(table * unit, sheet), 24)
        assert (found.scale, np.isnan(found.values).any()) == (scale, False)


def test_the_summary_says_what_was_done():
    values = UNLOGGED["proteins"](np.random.default_rng(0))[:50]
    assert (
        f"{(values == 0).sum()} zeros taken as not quantified"
        in detection(framed(values)).summary()
    )
