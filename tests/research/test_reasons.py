"""The reasons given for missing a published number, and the variants that they rest on."""

import numpy as np
import pandas as pd
import pytest

from circakit.networks.simulation import Tissue
from circakit.research.papers.afgc.recordings import leave_cell_out_of_mean, paper_recording
from circakit.research.papers.afgc.scores import auc_table, pair_scores
from circakit.research.papers.biocycle import variants as biocycle
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.research.papers.versus import (
    published_items,
    tally,
    variant_tally,
    versus_papers,
)


def as_published(table, case, **ours):
    """Make a table of one case that has the published numbers, except for those in `ours`."""
    item = next(item for item in published_items() if item.get("table") == table)
    published = dict(zip(item["methods"], item["published"][case], strict=True))
    return pd.DataFrame([{"case": case} | published | ours])


def run_with_a_miss(*changes, **ours):
    """Make a run of one row of Table 3, in which ls, published as 0.20, is missed.

    Each of `changes` is a variant's (method, name, change, standard error).
    """
    rows = [("biocycle_period", "form_24_U", *change) for change in changes]
    return {
        "biocycle_period": as_published("biocycle_period", "form_24_U", ls=0.1, **ours),
        "biocycle_variants": pd.DataFrame(rows, columns=CHANGE_COLUMNS),
    }


def misses(run):
    """Give the reason for each miss of a run, by method."""
    versus = versus_papers(run)
    notes = versus[versus.note.str.startswith("Not reproduced")].set_index("method").note
    return notes.str.split("). ", n=1, regex=False).str[1]


def test_a_variant_that_closes_a_gap_is_its_reason_and_is_counted():
    run = run_with_a_miss(("ls", "less noise", 0.09, 0.01), ("jtk", "less noise", 0.01, 0.01))
    assert misses(run)["ls"] == (
        "Within reach: with less noise, ours moves by +0.09 (SE 0.01). "
        "Of the numbers that nothing was fitted to, that gains 1 and loses 0."
    )
    assert variant_tally(run).to_numpy().tolist() == [["less noise", "Table 3", 6, 5, 1, 0]]


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [("ls", "the wrong way", -0.1, 0.01)],
        [("ls", "not far enough", 0.04, 0.01)],
        [("ls", "too far", 0.2, 0.01)],
        [("ls", "perhaps no change", 0.1, 0.05)],
        [("jtk", "another number", 0.1, 0.01)],
        [("ls", "at another's cost", 0.1, 0.01), ("jtk", "at another's cost", 0.1, 0.01)],
    ],
)
def test_a_miss_without_evidence_is_unexplained(changes):
    assert misses(run_with_a_miss(*changes)).to_dict() == {"ls": "unexplained"}


def test_chance_and_known_differences_are_reasons_only_where_they_apply():
    assert misses(run_with_a_miss(ls_se=0.05))["ls"].startswith(
        "Within chance: the gap is 1.4 standard"
    )
    assert misses(run_with_a_miss(ls_se=0.03))["ls"] == "unexplained"
    mice = {"bioclock_panels": as_published("bioclock_panels", "6 genes", bio_clock=2.0)}
    assert misses(mice)["bio_clock"].startswith("A known difference, not a tested cause: the paper")
    assert (
        misses(run_with_a_miss(t_test_p=0.5, best_baseline="meta2d"))["t_test_p"] == "unexplained"
    )


def test_a_variant_is_no_reason_if_it_gains_only_what_it_was_fitted_to():
    change = ("biocycle_period", "form_24_4", "ls", "refitted", 0.1, 0.01)
    run = {
        "biocycle_period": as_published("biocycle_period", "form_24_4", ls=0.12),
        "biocycle_variants": pd.DataFrame([change], columns=CHANGE_COLUMNS),
    }
    assert misses(run).to_dict() == {"ls": "unexplained"}
    assert variant_tally(run).empty


def test_verdicts_fitted_numbers_and_other_data_are_counted_apart():
    versus = versus_papers({"biocycle_auc": as_published("biocycle_auc", "form_24_4", jtk=0.5)})
    counts = tally(versus).query("item == 'Table 1'").set_index("kind").iloc[:, 2:]
    assert counts.T.to_dict("list") == {
        "result": [2, 0, 0, 56],
        "matched": [3, 1, 1, 28],
        "verdict": [1, 0, 0, 14],
    }
    assert set(versus.kind[versus.item.isin(["Table 2", "Table 6"])]) == {"other_data"}
    assert list(tally(versus)) == [
        *("paper", "item", "kind"),
        *("reproduced", "missed", "unexplained", "not_compared"),
    ]


def test_scaling_the_amplitudes_moves_table_5_and_nothing_else():
    changes = biocycle.variant_changes("48_8", {}, 4000, seed=0)
    scaled = changes[changes.variant == "amplitudes times the SNR"]
    assert set(scaled.table) == {"biocycle_amplitude"}
    assert (scaled.change > 3 * scaled.change_se).all()


def test_a_cell_left_out_of_its_mean_is_pulled_as_by_its_drivers_alone():
    tissue = Tissue(3, np.array([[0, 2], [1, 2]]))
    levels = np.array([5.0, 9.0, 1.0])
    pull = leave_cell_out_of_mean(tissue).coupling * (levels.mean() - levels[2])
    assert pull == pytest.approx(tissue.coupling * (levels[:2].mean() - levels[2]))


def test_the_small_world_gives_the_published_auc():
    recording = paper_recording("small-world", 60, runs=1, seed=5, rng=np.random.default_rng(5))
    assert (recording.interval_min, recording.times[-1]) == pytest.approx((3, 200))
    aucs = auc_table(pair_scores("small-world", recording, [60])).set_index("method").auc
    assert aucs["afgc"] == pytest.approx(0.8123, abs=0.05)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_difference_of_exactly_the_tolerance_reproduces(side):
    (item,) = (item for item in published_items() if item.get("table") == "biocycle_period")
    for beyond, missed in ((0, []), (1e-4, ["ls"])):
        ours = round(0.22 + side * (item["tolerance"] + beyond), 4)
        table = as_published("biocycle_period", "form_24_4", ls=ours)
        assert list(misses({"biocycle_period": table}).index) == missed
