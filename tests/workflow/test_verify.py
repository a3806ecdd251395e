import pandas as pd
import pytest
import yaml

from circakit.errors import CircakitError
from circakit.workflow.claims import listed_claims, stated_claims
from circakit.workflow.verify import summarise_verdicts, tolerances, verify


@pytest.fixture
def verdicts_after(root, tmp_path):
    """A function that gives the verdicts on an edited copy of one of the reference's tables."""
    (tmp_path / "tables").mkdir()

    def verify_edited(name, edit, scale=""):
        reference, file = root / "results/reference" / scale, f"tables/{name}.tsv"
        table = edit(pd.read_csv(reference / file, sep="\t"))
        table.to_csv(tmp_path / file, sep="\t", index=False)
        return verify(tmp_path, reference, [file]).query("verdict != 'not made'")

    return verify_edited


def move_first_row(column, by):
    """Make an edit that adds `by`, or `by(row)`, to a column's first value."""

    def edit(table):
        table.loc[0, column] += by(table.iloc[0]) if callable(by) else by
        return table

    return edit


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("biocycle_auc", move_first_row("dnn_f", lambda row: 2 * row.dnn_f_se)),
        ("biocycle_auc", lambda table: table[::-1]),
        ("geo_times", move_first_row("time_h", 23.99)),
    ],
)
def test_what_another_machine_would_change_passes(verdicts_after, name, edit):
    verdicts = verdicts_after(name, edit)
    assert set(verdicts.verdict) == {"agrees"}
    assert summarise_verdicts(verdicts).startswith(f"{len(verdicts)} tables agree")


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("biocycle_auc", move_first_row("dnn_f", -0.02)),
        ("biocycle_auc", lambda table: table.assign(dnn_f=0.5, dnn_f_se=1)),
        ("biocycle_auc", move_first_row("jtk", float("nan"))),
        ("biocycle_auc", lambda table: table[1:]),
        ("biocycle_auc", lambda table: table.drop(columns="ls")),
        ("afgc_auc", move_first_row("auc", -0.1)),
        ("clock_by_study", move_first_row("circakit", 0.3)),
        ("liver_clock_genes", move_first_row("peak_h", 3)),
        ("liver_rhythmic_genes", lambda table: table[:-500]),
        ("geo_times", lambda table: table.assign(status="ok")),
        ("scn_controls", lambda table: table.assign(edges_likely=table.edges_likely // 5)),
        ("scn_slices", lambda table: table.assign(edges_likely=0)),
        ("detector_thinned", move_first_row("cosinor", 40)),
        ("detector_thinned", move_first_row("circakit", -80)),
        ("clock_intervals", move_first_row("error_h", 0.3)),
    ],
)
def test_a_result_that_is_really_different_fails(verdicts_after, name, edit):
    verdicts = verdicts_after(name, edit)
    assert set(verdicts.table[verdicts.verdict == "differs"]) == {name}
    with pytest.raises(CircakitError, match=f"Differs: {name}"):
        summarise_verdicts(verdicts)


def reverse_claim(claim):
    """Make an edit that swaps two rows' labels, or puts one column just beyond the other side."""
    first, second = claim["of"], claim["against"]

    def edit(table):
        if "across" in claim:
            return table.replace({claim["across"]: {first: second, second: first}})
        other = table.get(second, second)
        return table.assign(**{first: other - (table[first] - other) / 1000})

    return edit


@pytest.mark.parametrize("name", listed_claims())
def test_reversing_any_claim_fails(verdicts_after, name):
    for claim in stated_claims(name, demo=False):
        verdicts = verdicts_after(name, reverse_claim(claim))
        named = verdicts.column[verdicts.verdict == "reversed"].astype(str)
        assert named.str.endswith(f"{claim['of']} less {claim['against']}").any(), claim
        with pytest.raises(CircakitError, match=f"Reversed: {name}"):
            summarise_verdicts(verdicts)


@pytest.mark.parametrize(
    ("name", "scale", "first", "second"),
    [
        ("bioclock_error", "", "bio_clock", "knn"),
        ("bioclock_error", "demo", "bio_clock", "knn"),
        ("biocycle_learners", "", "dnn_f", "knn"),  # Not listed: its t-test makes it a claim.
    ],
)
def test_a_lead_narrower_than_the_tolerance_cannot_be_lost(
    verdicts_after, name, scale, first, second
):
    def edit(table):
        clear = (table.t_test_p < 0.01) | (len(table) == 1)
        row = (table[first] - table[second]).abs()[clear].idxmin()
        table.loc[row, first] = table.loc[row, second]
        return table

    assert set(verdicts_after(name, edit, scale).verdict) == {"reversed"}


def test_a_tie_may_go_either_way_and_the_demo_is_not_held_to_the_full_run_s_claims(verdicts_after):
    def swap_closest_pair(table):
        row = (table.dnn_f - table.jtk).abs().idxmin()
        table.loc[row, ["dnn_f", "jtk"]] = table.loc[row, ["jtk", "dnn_f"]].to_numpy()
        return table

    assert "reversed" not in set(verdicts_after("biocycle_auc", swap_closest_pair).verdict)
    (bound,) = stated_claims("biocycle_significance", demo=False)
    assert "reversed" not in set(
        verdicts_after("biocycle_significance", reverse_claim(bound), "demo").verdict
    )


@pytest.mark.parametrize("scale", ["", "demo"])
def test_each_reference_agrees_with_itself(root, scale):
    reference = root / "results/reference" / scale
    made = [f"tables/{path.name}" for path in reference.glob("tables/*")]
    assert set(verify(reference, reference, made).verdict) == {"agrees"}


def test_tolerances_and_claims_name_only_tables_and_columns_that_a_run_makes(root):
    contents = yaml.safe_load((root / "rules/contents.yaml").read_bytes())
    files = {item["file"] for item in contents}
    assert {f"tables/{name}.tsv" for name in [*tolerances()["tables"], *listed_claims()]} <= files
    for name, rules in tolerances()["tables"].items():
        table = pd.read_csv(root / f"results/reference/tables/{name}.tsv", sep="\t")
        parts = ("keys", "between", "share", "within", "free")
        assert {column for part in parts for column in rules.get(part, [])} <= set(table), name


def test_tables_that_were_not_made_are_named_and_an_empty_reference_is_refused(root, tmp_path):
    reference = root / "results/reference"
    summary = summarise_verdicts(verify(reference, reference, ["tables/afgc_auc.tsv"]))
    assert summary.startswith("1 tables agree with the reference. Not made: afgc_p_values")
    with pytest.raises(CircakitError, match="holds no tables"):
        verify(reference, tmp_path, [])
