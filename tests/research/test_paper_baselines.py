"""The baselines as the BIO_CYCLE paper ran them, and the tables that compare them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from circakit.research.benchmarks.rhythms.curves import missing_replicate_table
from circakit.research.benchmarks.rhythms.synthetic import paper_tables
from circakit.research.papers.biocycle.baselines import paper_baselines
from circakit.research.papers.biocycle.loess import loess_peak
from circakit.research.signals.sets import signal_sampler
from circakit.rhythms.methods import BASELINES
from circakit.rhythms.model.periods import CIRCADIAN
from circakit.stats.replicates import replicate_means


def run(design, count=300):
    signals = signal_sampler("form", design, 0, "test")(count)
    return signals, paper_baselines(signals.values, signals.times, CIRCADIAN)


def test_the_loess_peak_is_rs():
    by_r = pd.read_csv(Path(__file__).parent / "loess/peaks.tsv", sep="\t")
    for times, rows in by_r.groupby("times"):
        values = np.loadtxt(rows["values"])
        peak, height = loess_peak(values, np.loadtxt([times]))
        assert peak == pytest.approx(rows.peak.to_numpy(), abs=1e-6)
        assert height == pytest.approx(rows.height.to_numpy(), abs=1e-6)


def test_on_means_at_even_times_the_p_values_are_metacycles():
    signals, fits = run("48_4")
    means, times = replicate_means(signals.values, signals.times)
    for method in ("arser", "ls", "meta2d"):
        expected = BASELINES[method](means, times, CIRCADIAN).p_value
        assert fits[method].p_value == pytest.approx(expected)
    assert fits["ls"].peak.max() > 40


def test_five_times_leave_the_papers_blanks():
    _, fits = run("24_6")
    assert np.isnan([fits[name].peak for name in ("ls", "meta2d")]).all()
    assert np.isnan([fits[name].amplitude for name in ("ls", "meta2d")]).all()
    assert fits["meta2d"].p_value == pytest.approx(fits["ls"].p_value)


@pytest.mark.parametrize(("design", "periods"), [("48_8", {16, 24}), ("24_U", {20, 25})])
def test_jtk_takes_every_interval_for_the_first(design, periods):
    fit = run(design)[1]["jtk"]
    assert set(fit.period) - {0} == periods
    assert fit.score.min() == 0


def test_the_fair_lead_is_over_the_best_baseline_at_any_setting():
    signals, fits = run("48_8", 2000)
    networks = {"dnn_f": fits["meta2d"], "dnn_g": fits["jtk"]}
    oracle = replace(fits["ls"], score=signals.periodic.astype(float))
    published = {"jtk": fits["jtk"]} | networks
    rng = np.random.default_rng(0)
    scores, leads = paper_tables(signals, published, {"oracle": oracle}, CIRCADIAN, rng)
    auc, lead = scores.set_index("measure").loc["auc"], leads.set_index("measure").loc["auc"]
    assert not scores.columns.str.contains("oracle").any()
    assert lead.lead == pytest.approx(auc.dnn_f - auc.jtk)
    assert lead.fair_lead == pytest.approx(auc.dnn_f - 1)
    assert lead.best_baseline == "oracle_at_best"


def test_jtk_loses_most_when_replicates_go_missing_as_in_figure_9():
    signals, _ = run("24_4", 2000)
    table = missing_replicate_table(
        signals,
        lambda values: paper_baselines(values, signals.times, CIRCADIAN),
        np.random.default_rng(0),
    ).set_index("method")
    assert table.loss.to_numpy() == pytest.approx((table.missing_0 - table.missing_2).to_numpy())
    assert table.loss.jtk > 1.5 * table.loss.drop("jtk").max()
