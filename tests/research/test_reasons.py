"""The reasons given for missing a published number, and the variants that they rest on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from circakit.networks import direct
from circakit.networks.simulation import Tissue, frame_times, hours_for_rises
from circakit.networks.topologies import named_tissue
from circakit.research.papers.afgc import variants as afgc
from circakit.research.papers.biocycle import variants as biocycle
from circakit.research.papers.reasons import CHANGE_COLUMNS
from circakit.research.papers.versus import (
    published_cells,
    published_items,
    tally,
    variant_tally,
    versus_papers,
)


def as_published(table, case, **ours):
    """Make a table of one case that has the published numbers, except for those in `ours`."""
    published = {
        method: number
        for (published_case, method), number in published_cells(table).items()
        if published_case == case
    }
    return pd.DataFrame([{"case": case} | published | ours])


def run_with_a_miss(*changes, **ours):
    """Make a run of Table 3's first row alone, in which ls, published as 0.22, is missed.

    Each of `changes` is a variant's (method, name, change, standard error).
    """
    rows = [("biocycle_period", "form_24_4", *change) for change in changes]
    return {
        "biocycle_period": as_published("biocycle_period", "form_24_4", ls=0.12, **ours),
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
        "Of all published numbers, that gains 1 and loses 0."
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
    # The networks beat the paper's baselines here, but the p-value is of their loss to cosinor.
    lost = misses(run_with_a_miss(cosinor=0.5, best_baseline="cosinor"))
    assert "against cosinor" in lost["t_test_p"]
    assert lost["ls"] == "unexplained"
    assert (
        misses(run_with_a_miss(t_test_p=0.5, best_baseline="meta2d"))["t_test_p"] == "unexplained"
    )


def test_verdicts_and_matched_numbers_are_counted_apart():
    versus = versus_papers({"biocycle_auc": as_published("biocycle_auc", "form_24_4", jtk=0.5)})
    counts = tally(versus).query("item == 'Table 1'").set_index("kind").iloc[:, 2:]
    assert counts.T.to_dict("list") == {
        "result": [4, 0, 0, 62],
        "matched": [1, 1, 1, 22],
        "verdict": [1, 0, 0, 14],
    }
    assert set(versus.item[versus.kind == "matched"]) == {"Table 1"}


def test_biocycle_s_variants_move_what_they_should_and_nothing_else():
    changes = biocycle.variant_changes("form_48_8", {}, 1000, seed=0)
    by_variant = changes.set_index(["variant", "table", "method"]).sort_index()
    noisier = by_variant.loc["SNR as a ratio of squares", "biocycle_auc"]
    assert (noisier.change < -3 * noisier.change_se).all()
    assert (by_variant.loc["trends twice as steep", "biocycle_amplitude"].change < -0.1).all()
    capped = changes[changes.variant.str.contains("capped")]
    assert capped[["table", "method"]].to_numpy().tolist() == [["biocycle_auc", "jtk"]]


def test_the_auc_by_ranks_is_scikit_learns():
    truth = np.arange(50) % 3 == 0
    scores = np.arange(50) % 7
    assert biocycle._auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


def test_afgc_s_variants_rewire_and_penalise_as_named():
    chain = Tissue(3, np.array([[0, 1], [1, 2]]))
    backwards, both, alone = (rewire(chain) for rewire in afgc.REWIRINGS.values())
    assert (backwards.adjacency == chain.adjacency.T).all()
    assert both.edges.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert alone.coupling == 2 * chain.coupling
    rng = np.random.default_rng(0)
    recording = direct.run(
        named_tissue("dual-chain", 0), frame_times(hours_for_rises(5), 1), 3, rng
    )
    changes = afgc.variant_changes("dual-chain", recording, [5], rng).set_index("variant")
    assert set(changes.case) == {"dual-chain, 5 h"}
    assert changes.change["16 times the LASSO's penalty"] < -20


@pytest.mark.parametrize("side", [-1, 1])
def test_a_difference_of_exactly_the_tolerance_reproduces(side):
    (item,) = (item for item in published_items() if item.get("table") == "biocycle_period")
    for beyond, missed in ((0, []), (1e-4, ["ls"])):
        ours = round(0.22 + side * (item["tolerance"] + beyond), 4)
        table = as_published("biocycle_period", "form_24_4", ls=ours)
        assert list(misses({"biocycle_period": table}).index) == missed
