"""The choice of scale, zeros and size factors, tested on seeded tables."""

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
every_seed = pytest.mark.parametrize("seed", range(2))


def as_table(values):
    return pd.DataFrame(values, [f"g{n}" for n in range(len(values))], time_course(TIMES).columns)


def draw_amounts(rng, rows, level=5.0, spread=1.5, rhythmic=0.3, noise=0.2):
    """Draw log-normal levels and noise. The first rows have rhythms of log2 amplitude 0.7."""
    waves = 0.7 * np.cos(2 * np.pi * (TIMES - rng.uniform(0, 24, (rows, 1))) / 24)
    waves[round(rhythmic * rows) :] = 0
    levels = rng.lognormal(level, spread, (rows, 1))
    return levels * 2 ** (waves + rng.normal(0, noise, waves.shape))


def scale_array(values, **options):
    """Run `scale_study` on a bare array, sampled at TIMES."""
    return scale_study(read_study(as_table(values)), 24, **options)


def centre_rows(values):
    return values - np.nanmean(values, axis=1, keepdims=True)


UNLOGGED_TABLES = {
    "qPCR ratios": lambda rng: draw_amounts(rng, 6, 0, 0.3, rhythmic=1),
    "a panel": lambda rng: draw_amounts(rng, 30, 0, 1),
    "intensities": lambda rng: draw_amounts(rng, 400) * rng.lognormal(0, 0.3, len(TIMES)),
    "counts": lambda rng: rng.poisson(
        draw_amounts(rng, 400, 3) * rng.lognormal(0, 0.3, len(TIMES))
    ),
    "shallow counts": lambda rng: rng.poisson(draw_amounts(rng, 400, 1.5, 0.6)),
    "CPM": lambda rng: rng.poisson(draw_amounts(rng, 400, 2)) / rng.uniform(20, 30, len(TIMES)),
    "proteins": lambda rng: draw_amounts(rng, 400, 16) * (rng.random((400, len(TIMES))) > 0.15),
}


@every_seed
@pytest.mark.parametrize("kind", UNLOGGED_TABLES)
def test_the_unit_of_unlogged_values_changes_nothing(kind, seed):
    values = UNLOGGED_TABLES[kind](np.random.default_rng(seed)).astype(float)
    expected = scale_array(values)
    assert expected.scale != "as-is"
    for unit in (1e-7, 0.013, 0.37, 8, 1e5):
        rescaled = scale_array(values * unit)
        np.testing.assert_allclose(
            centre_rows(rescaled.values), centre_rows(expected.values), atol=1e-6
        )
        np.testing.assert_equal(rescaled.expressed, expected.expressed)


@every_seed
def test_a_fold_change_alone_is_no_change_of_rhythm_in_any_unit(seed):
    rng = np.random.default_rng(seed)
    wild_type = as_table(2 ** (WAVE + rng.normal(0, 0.15, (6, len(TIMES)))))
    knockout = 3 * as_table(2 ** (WAVE + rng.normal(0, 0.15, (6, len(TIMES)))))
    table = wild_type.add_prefix("WT_").join(knockout.add_prefix("KO_"))
    plain, percent = compare(table), compare(100 * table)
    assert list(plain.p_value) == pytest.approx(list(percent.p_value))
    assert list(plain.change) == list(percent.change)
    assert list(plain.mesor_change) == pytest.approx([np.log2(3)] * 6, abs=0.15)


@every_seed
@pytest.mark.parametrize("scale", ["auto", "log2"])
@pytest.mark.parametrize("rows", [6, 300])
def test_a_zero_changes_no_other_rows_transform(rows, scale, seed):
    values = draw_amounts(np.random.default_rng(seed), rows, 0, 1, rhythmic=0.5)
    spoiled = np.vstack([values, np.zeros(len(TIMES))])
    spoiled[0, 3] = 0
    np.testing.assert_allclose(scale_array(spoiled, scale=scale).values[1:-1], np.log2(values[1:]))


ODD_ROWS = [1e6 * (2 + WAVE), -50 + WAVE, 0 * WAVE, 1e-6 * (2 + WAVE), np.nan * WAVE]


@every_seed
@pytest.mark.parametrize("rows", [9, 19, 49, 99, 199])
@pytest.mark.parametrize("kind", ["logs", "small amounts", "counts", "wells"])
def test_one_more_row_does_not_flip_the_scale(kind, rows, seed):
    rng = np.random.default_rng(seed)
    values = {
        "logs": lambda n: np.log2(draw_amounts(rng, n, 6, 1)),
        "small amounts": lambda n: draw_amounts(rng, n, 0, 1),
        "counts": lambda n: rng.poisson(draw_amounts(rng, n, 7, noise=0.1)).astype(float),
        "wells": lambda n: np.round(draw_amounts(rng, n, 8, 0.4, 0, 0.1) * 2**WAVE),
    }[kind](rows + 1)
    before = centre_rows(scale_array(values[:-1]).values)
    for row in [values[-1], *ODD_ROWS]:
        after = centre_rows(scale_array(np.vstack([values[:-1], row])).values[:-1])
        assert np.median(np.abs(after - before)) < 0.03


@every_seed
@pytest.mark.parametrize("logged", [False, True])
def test_zeros_that_mean_not_quantified_are_gaps(logged, seed):
    rng = np.random.default_rng(seed)
    values = draw_amounts(rng, 300, 16, noise=0.4)
    # The dimmer a protein, the more often it is missed.
    missed = rng.random(values.shape) < 0.6 / (1 + values / 3e6)
    values = np.log2(values) if logged else values
    zeroed, blank = np.where(missed, 0, values), np.where(missed, np.nan, values)
    np.testing.assert_allclose(scale_array(zeroed).values, scale_array(blank).values)
    assert not np.isnan(scale_array(zeroed, zeros="measured").values).any()


@every_seed
@pytest.mark.parametrize("form", ["whole", "fractional", "logged", "a few rows"])
def test_zeros_among_low_counts_are_measurements(form, seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(draw_amounts(rng, 8 if form == "a few rows" else 400, 1.2, 0.8)).astype(
        float
    )
    values = counts
    if form == "fractional":
        values = counts * rng.uniform(0.9, 1.1, counts.shape)
    elif form == "logged":
        values = np.log2(counts + 1)
    assert not np.isnan(scale_array(values).values).any()
    assert np.isnan(scale_array(counts, zeros="missing").values).sum() == (counts == 0).sum() > 0


@every_seed
@pytest.mark.parametrize("form", ["counts", "shallow", "fractional", "intensities", "logs"])
@pytest.mark.parametrize("follows_time", [False, True])
def test_a_genome_wide_table_is_normalised(form, follows_time, seed):
    rng = np.random.default_rng(seed)
    log2_factors = 0.5 * WAVE if follows_time else rng.normal(0, 0.5, len(TIMES))
    level, spread = (1.5, 0.6) if form == "shallow" else (6, 1.2)
    values = draw_amounts(rng, 500, level, spread) * 2**log2_factors
    values = {
        "intensities": values,
        "logs": np.log2(values),
        "fractional": rng.poisson(values) * rng.uniform(0.95, 1.05, values.shape),
    }.get(form, rng.poisson(values))
    estimated = np.log2(scale_array(values).size_factors)
    assert list(estimated) == pytest.approx(list(log2_factors - log2_factors.mean()), abs=0.15)
    assert abs((estimated - log2_factors) @ WAVE / (WAVE @ WAVE)) < 0.05


@every_seed
def test_many_rhythms_of_one_phase_are_not_taken_for_size_factors(seed):
    rng = np.random.default_rng(seed)
    values = draw_amounts(rng, 1000, rhythmic=0) * rng.lognormal(0, 0.3, len(TIMES))
    values[:350] *= 2**WAVE
    result = detect(as_table(values), method="cosinor", scale="log2", normalise=True)
    assert (result.p_value[350:] < 0.05).mean() < 0.08
    assert result.amplitude[:350].mean() == pytest.approx(1, abs=0.03)


@every_seed
@pytest.mark.parametrize(("rows", "level"), [(32, 1.5), (96, 8), (100, 8), (384, 8)])
def test_wells_and_flies_keep_their_common_rhythm(rows, level, seed):
    rng = np.random.default_rng(seed)
    scaled = scale_array(rng.poisson(draw_amounts(rng, rows, level, 0.5, 0) * 2**WAVE))
    assert (scaled.size_factors == 1).all()
    assert scaled.expressed.all()


def test_rows_that_could_be_genes_or_animals_are_asked_about():
    rng = np.random.default_rng(0)
    table = as_table(rng.poisson(draw_amounts(rng, 150, 2, 0.4, 0) * 2**WAVE))
    with pytest.raises(InputError, match=r'scale="counts".*scale="log2"'):
        detect(table)
    for kept in (detect(table, scale="log2"), detect(table.rename(lambda id: f"fly{id[1:]}"))):
        assert (kept.q_value < 0.05).mean() > 0.9
    assert (detect(table, scale="counts").q_value < 0.05).sum() == 0


@every_seed
def test_logs_stay_as_they_are_whatever_their_levels(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 0.2, (40, len(TIMES)))
    for values in (
        8 + WAVE + noise,
        8 + 4 * np.maximum(WAVE, 0) ** 8 + noise,
        rng.uniform(2, 12, (40, 1)) + WAVE + noise,
        np.log2(1 + draw_amounts(rng, 400, 2)),
    ):
        assert scale_array(values).scale == "as-is"


def test_where_the_scale_is_open_and_would_change_a_verdict_it_is_asked_for():
    wave = time_course(np.arange(0, 24, 4), 1, noise=0.02) - 8
    table = (6 + wave).add_prefix("WT_").join((1.4 * (6 + wave) + 0.01).add_prefix("KO_"))
    with pytest.raises(InputError, match=r"as-is.*log2.*g0. would differ"):
        compare(table)
    assert compare(table, scale="as-is").p_value[0] < 0.01
    assert compare(table, scale="log2").p_value[0] > 0.1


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
        scaled = scale_study(read_study(table * unit, sheet), 24)
        assert (scaled.scale, np.isnan(scaled.values).any()) == (scale, False)


def test_the_summary_counts_the_zeros_taken_as_missing():
    values = UNLOGGED_TABLES["proteins"](np.random.default_rng(0))[:50]
    summary = detection(as_table(values)).summary()
    assert f"{(values == 0).sum()} zeros taken as not quantified" in summary


@pytest.mark.parametrize(
    ("unit", "kind"),
    [(1, "counts"), (0.087, "rescaled counts (such as CPM or TPM) where one read is about 0.087")],
)
def test_the_description_of_counts_gives_their_unit_and_size_factors(unit, kind):
    scaled = scale_array(unit * UNLOGGED_TABLES["counts"](np.random.default_rng(0)))
    lowest, highest = scaled.size_factors.min(), scaled.size_factors.max()
    assert scaled.description == (
        f"taken as {kind}, normalised by size factors of {lowest:.2f} to {highest:.2f}, "
        f"and analysed as log2(x + {unit})"
    )
