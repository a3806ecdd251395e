"""What the reference run's tables must show of the clock."""

from pathlib import Path

import pandas as pd

TABLES = Path(__file__).parents[2] / "results/reference/tables"


def table(name):
    """Read one of the reference run's tables on the clock."""
    return pd.read_csv(TABLES / f"clock_{name}.tsv", sep="\t")


def test_left_out_peripheral_studies():
    row = table("intervals").query("studies == 'peripheral' and method == 'circakit'").squeeze()
    assert row.error_h <= 1.55
    assert row.share_ok >= 0.85
    assert min(row.coverage, row.coverage_if_ok) >= 0.9


def test_the_added_studies_are_a_true_test():
    new = table("new_studies")
    assert len(new) == 4
    assert new.error_h.mean() < 1.55


def test_half_as_many_knock_out_samples_are_ok_as_the_23_of_the_first_release():
    row = table("knockouts").set_index("knockout").loc["all"]
    assert row.samples == 94
    assert row.ok <= 23 / 2


def test_verdicts():
    counts = table("verdicts").set_index(["kind", "design"])
    broken = counts.damped + counts.stopped
    assert broken["knock-out", "time course"] == 4
    assert counts.running["knock-out", "one time"] == 0
    assert broken["control"].sum() == 0
    assert counts.groups["control"].sum() > 100
    assert counts.shifted["restricted feeding"].sum() >= 12


def test_a_planted_shift_is_measured_to_an_hour():
    planted = table("planted_shifts")
    assert len(planted) == 2
    assert (planted.error_h < 1).all()
    assert (planted.coverage > 0.85).all()


def test_people():
    human = table("human")
    errors = human.pivot_table("error_h", index="study", columns="mode")
    assert len(errors) == 3
    assert errors.cohort.mean() <= 1.7
    assert errors.cohort.max() <= 1.85
    assert errors["daytime, hours given"].mean() <= 1.9
    assert (human.coverage >= 0.88).all()


def test_ok_times_are_covered_in_every_study_that_is_left_out():
    sets = table("coverage").query("ok >= 10 and left_out != 'tissue'")
    assert set(sets.species) == {"mouse", "human", "baboon"}
    assert (sets.covered >= 0.8 * sets.ok).all()


def test_cohorts_of_one_time_are_refused():
    one_time = table("refusals").query("kind == 'one time of day'")
    assert list(one_time.refused) == list(one_time.cohorts)
    assert one_time.cohorts.sum() >= 50


def test_untimed_calls_are_seldom_false_and_keep_half_the_power():
    calls = pd.read_csv(TABLES / "untimed_calls.tsv", sep="\t").set_index(["method", "role"])
    ours, timed = (calls.xs(method) for method in ("untimed", "true times"))
    assert ours.false_share.max() <= 0.1
    assert (ours.power / timed.power).groupby("role").mean().min() >= 0.5


def test_a_trained_clock_is_level_with_a_ridge():
    trained = table("trained")
    assert len(trained) == 3
    assert (trained.circakit <= trained.ridge).all()


def test_geo_series_that_the_clock_never_saw():
    stated = pd.read_csv(TABLES / "geo_stated_times.tsv", sep="\t").set_index("series")
    assert len(stated) == 4
    assert stated.error_h["all"] <= 1.55
    assert stated.coverage["all"] >= 0.9
