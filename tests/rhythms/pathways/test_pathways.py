"""`pathways` finds sets that are in step, and is not fooled by their members' shared noise."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

import circakit
from circakit import InputError
from circakit.research.benchmarks.rhythms.pathways import kuiper_p_value
from circakit.stats.circular import circular_distance
from circakit.tables.gene_sets import load_gene_sets
from command_line import run
from made_up import time_course

TIMES = np.arange(0, 24, 4).repeat(3)
SIZE = 20


def blocks(count):
    return {f"set {k}": [f"g{k * SIZE + i}" for i in range(SIZE)] for k in range(count)}


def correlated_noise(n_sets, seed=0):
    """Noise of SD 0.28, half of whose variance is shared within each set."""
    shared = np.random.default_rng(seed + 100).normal(0, 0.2, (n_sets, len(TIMES)))
    return time_course(TIMES, 0, n_sets * SIZE, seed=seed) + shared.repeat(SIZE, axis=0)


def waves(peaks):
    return np.cos(2 * np.pi * (TIMES - np.asarray(peaks)[:, None]) / 24)


def pathways(table, sets, **options):
    return circakit.pathways(table, sets=sets, scale="as-is", normalise=False, **options)


def test_correlated_noise_makes_neither_rhythms_nor_enrichment():
    found = pathways(correlated_noise(600), blocks(600))
    assert 0.02 < (found.p_value < 0.05).mean() < 0.075
    assert 0.02 < (found.enrichment_p_value < 0.05).mean() < 0.075


def test_rhythms_that_all_genes_have_alike_are_rhythmic_and_not_enriched():
    table = correlated_noise(300)
    table += 0.6 * waves(np.random.default_rng(1).normal(8, 3, len(table)))
    found = pathways(table, blocks(300))
    assert (found.q_value < 0.05).mean() > 0.9
    assert (found.enrichment_p_value < 0.05).mean() < 0.075


def test_a_flat_set_among_genes_in_step_is_not_enriched():
    table = time_course(TIMES, 400, SIZE)
    assert pathways(table, {"flat": table.index[400:]}).enrichment_p_value.item() > 0.5


def test_planted_sets_are_found_with_their_peak_and_amplitude():
    table, peaks = correlated_noise(400), np.linspace(0, 24, 100, endpoint=False)
    table.iloc[: 100 * SIZE] += 0.5 * waves(peaks.repeat(SIZE))
    found = pathways(table, blocks(400))
    planted = found[:100]
    assert (planted.q_value < 0.05).mean() > 0.95
    assert (planted.enrichment_q_value < 0.05).mean() > 0.9
    assert (found.q_value[100:] < 0.05).sum() <= 12
    assert circular_distance(planted.peak_h, peaks).median() < 0.6
    assert planted.amplitude.median() == pytest.approx(0.5, rel=0.1)
    covered = (peaks - planted.peak_low_h) % 24 < (planted.peak_high_h - planted.peak_low_h) % 24
    assert 0.8 <= covered.mean() <= 0.98


def test_the_leading_members_are_those_with_the_sets_rhythm():
    table = time_course(TIMES, 4, 96)
    table.iloc[4:5] -= waves([7])
    found = pathways(table, {"a": table.index[:SIZE]})
    assert set(found.leading.item().split(",")[:4]) == {"g0", "g1", "g2", "g3"}
    assert "g4" not in found.leading.item().split(",")


def test_names_match_ids_or_symbols_in_any_case_and_probes_count_once():
    table = time_course(TIMES, 30, 30)
    table.index = [f"ENSMUSG{n:011}.3" for n in range(60)]
    table["symbol"] = [f"Gene{n // 2}" for n in range(60)]
    sets = {
        "by symbol": [*(f"GENE{n}" for n in range(12)), "gene0", "absent"],
        "by id": [f"ensmusg{n:011}" for n in range(24)],
        "too small": ["Gene1"],
    }
    found = pathways(table, sets)
    assert found["set"].tolist() == ["by symbol", "by id"]
    assert found.features.tolist() == [12, 12]
    assert found.p_value[0] == pytest.approx(found.p_value[1])
    assert pathways(table, sets, size=(1, 5))["set"].tolist() == ["too small"]


def test_no_order_changes_the_answer_and_no_loud_member_rules_it():
    table, sets = correlated_noise(12), blocks(12)
    table.iloc[:SIZE] += 0.3 * waves([5])
    table.iloc[3, 4] = np.nan
    first = pathways(table, sets).set_index("set")
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    second = pathways(shuffled, {name: sets[name][::-1] for name in reversed(sets)})
    pd.testing.assert_frame_equal(second.set_index("set").loc[first.index], first, rtol=1e-4)
    table.iloc[25] *= 1000
    assert pathways(table, sets).p_value.tolist() == pytest.approx(first.p_value.tolist(), rel=0.1)


def test_subjects_levels_are_modelled():
    table = time_course(TIMES, 0, 10 * SIZE)
    table.iloc[:SIZE] += 0.2 * waves([9])
    subjects = np.tile([0, 1, 2], 6)
    table += np.array([-2, 0, 2])[subjects]
    sheet = pd.DataFrame({"sample": table.columns, "time_h": TIMES, "subject": subjects})
    found, pooled = (pathways(table, blocks(10), samples=sheet, subject=s) for s in (None, "none"))
    assert found.q_value[0] < 1e-4
    widths = [(row.peak_high_h[0] - row.peak_low_h[0]) % 24 for row in (found, pooled)]
    assert widths[0] < 2 < 8 < widths[1]


def test_min_amplitude_is_on_the_scale_analysed():
    table = time_course(TIMES, SIZE, 100)
    for least, called in ((0.8, True), (1.2, False)):
        found = pathways(table, blocks(1), min_amplitude=least)
        assert (found[["q_value", "enrichment_q_value"]] < 0.05).iloc[0].tolist() == [called] * 2


def test_a_set_that_is_the_whole_table_has_no_enrichment():
    result = circakit.pathway_analysis(time_course(TIMES, SIZE), sets=blocks(1))
    assert result.results.q_value.item() < 1e-3
    assert result.results.enrichment_p_value.isna().all()
    assert "Enrichment" not in result.made.methods


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sets": {"a": ["PER2"]}}, "no member of any set.*'PER2'.*'g0'.*symbols"),
        ({"sets": {"a": ["g1", "g2"]}}, "no set has 10 to 500 members.*2 to 2"),
        ({"sets": ["g1", "g2"]}, "dict of lists"),
        ({"sets": {"a": "g1"}}, "dict of lists"),
        ({"sets": blocks(1), "size": (20, 10)}, "smaller first"),
        ({"sets": "absent.gmt"}, "absent.gmt: cannot be read"),
    ],
)
def test_bad_sets_are_refused_with_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        circakit.pathways(time_course(TIMES, 30), **options)


GMT = "Café, au lait\tabout\tA\tB\nsecond\t\tC\n"


@pytest.mark.parametrize(
    "content",
    [
        GMT.encode(),
        GMT.encode("utf-8-sig"),
        GMT.encode("utf-16"),
        GMT.replace("\n", "\r").encode("cp1252"),
        '# A note\r\n\r\n"Café, au lait"\tabout\tA \tB\t\r\nsecond\t\tC\t\t'.encode(),
    ],
)
def test_a_gmt_file_reads_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "a.gmt").write_bytes(content)
    (tmp_path / "a.gmt.gz").write_bytes(gzip.compress(content))
    for name in ("a.gmt", "a.gmt.gz"):
        assert load_gene_sets(tmp_path / name) == {"Café, au lait": ["A", "B"], "second": ["C"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,about,A,B\n", "line 1 is not a set"),
        ("a\t\tA\na\t\tB\n", "line 2: two different sets are called 'a'"),
        ('a\t"about\tA\tB\n', "line 1 opens a quote"),
        ("set\tgene\nb\tA\n", "no set here"),
    ],
)
def test_what_is_not_a_gmt_file_is_refused(text, cause, tmp_path):
    (tmp_path / "a.gmt").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_gene_sets(tmp_path / "a.gmt")


def test_the_command_gives_a_row_for_each_set_and_condition_and_spares_its_input(tmp_path):
    time_course(TIMES, SIZE, 80).to_csv(tmp_path / "WT.csv")
    time_course(TIMES, 0, 100, seed=1).to_csv(tmp_path / "KO.csv")
    gmt = "".join("\t".join([name, "", *genes]) + "\n" for name, genes in blocks(2).items())
    (tmp_path / "s.gmt").write_text(gmt)
    command = ("pathways", "WT.csv", "KO.csv", "--sets", "s.gmt")
    found = pd.read_csv(io.StringIO(run(*command, cwd=tmp_path).stdout), sep="\t")
    assert list(found) == [
        *("set", "condition", "features", "p_value", "q_value", "peak_h", "peak_low_h"),
        *("peak_high_h", "amplitude", "enrichment_p_value", "enrichment_q_value", "leading"),
    ]
    assert found.condition.tolist() == ["WT", "KO"] * 2
    assert (found.q_value < 0.001).tolist() == [True, False, False, False]
    assert "would overwrite" in run(*command, "-o", "s.gmt", cwd=tmp_path).stderr


def test_kuipers_test_is_exact_on_independent_phases():
    rng = np.random.default_rng(0)
    even = [kuiper_p_value(phases) for phases in rng.random((1000, 20))]
    background = np.sort(rng.beta(2, 5, 20_000))
    uneven = [kuiper_p_value(phases, background) for phases in rng.beta(2, 5, (1000, 20))]
    assert min(kstest(p_values, "uniform").pvalue for p_values in (even, uneven)) > 0.01
