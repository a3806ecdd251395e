import re
from graphlib import TopologicalSorter

import pytest
import yaml

from circakit.workflow.slurm import status_fault


@pytest.mark.parametrize(
    ("command", "accounts", "memory_s", "cure"),
    [
        ("sacct", "accounting_storage/slurmdbd", 2, None),
        ("squeue", "accounting_storage/none", 300, None),
        ("squeue", "(null)", 0, None),
        ("sacct", "accounting_storage/none", 300, "--slurm-status-command squeue"),
        ("sacct", "(null)", 300, "--slurm-status-command squeue"),
        ("squeue", "accounting_storage/slurmdbd", 150, "--slurm-status-command sacct"),
        ("squeue", "(null)", 30, "MinJobAge"),
        ("sacct", "(null)", 30, "MinJobAge"),
    ],
)
def test_a_run_that_would_wait_for_ever_is_told_what_to_change(command, accounts, memory_s, cure):
    cluster = f"AccountingStorageType   = {accounts}\nMinJobAge               = {memory_s} sec\n"
    fault = status_fault(command, cluster)
    assert cure in fault if cure else fault is None


def test_the_profiles_groups_are_of_real_rules_and_never_wait_for_each_other(
    checkout, public_series
):
    """Not even through a rule that is in no group, whichever parts share a submission."""
    profile = yaml.safe_load((checkout.folder / "profiles/slurm/config.yaml").read_text())
    graph = checkout.snakemake("--rulegraph").stdout
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    assert set(profile["groups"]) <= set(rules.values())
    assert set(profile["group-components"]) <= set(profile["groups"].values())
    submissions = TopologicalSorter()
    for edge in re.findall(r"(\d+) -> (\d+)", graph):
        first, then = (profile["groups"].get(rules[end], end) for end in edge)
        if first != then:
            submissions.add(then, first)
    assert set(submissions.static_order()) > set(profile["groups"].values())
