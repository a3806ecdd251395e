"""The benchmark of replication between real studies, at a small size."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from circakit.research.benchmarks.rhythms import replication
from circakit.research.benchmarks.rhythms.moderated_cosinor import moderated_cosinor
from circakit.research.datasets.genes import gene_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES


def test_the_moderated_cosinor_equals_limma():
    stored = pd.read_csv(Path(__file__).parent / "limma/moderated_cosinor.tsv", sep="\t")
    expected = stored.pop("p")
    times = np.arange(0, 24, 4.0).repeat(2)
    assert moderated_cosinor(stored.to_numpy(), times) == pytest.approx(expected, rel=1e-6)


def test_detect_leads_on_real_liver_and_holds_when_its_times_are_shuffled(public_data, monkeypatch):
    # The other baselines are slow, and nothing below concerns them.
    monkeypatch.setattr(replication, "BASELINES", {"cosinor": BASELINES["cosinor"]})
    detector = RhythmDetector.load()
    tables = {key: gene_table(*key, 13_000) for key in replication.studies_needed(["liver"], [])}
    scores = {key: replication.score_genes(table, detector) for key, table in tables.items()}
    mean = replication.replication_table(scores, ["liver"], []).iloc[-1]
    assert min(mean.circakit_over_cosinor, mean.circakit_p_over_cosinor) > 0.03
    assert min(mean.circakit_over_moderated_cosinor, mean.circakit_p_over_moderated_cosinor) > 0.01

    studies = {name: table for (name, _), table in tables.items()}
    shuffled = replication.shuffled_table(studies, detector, 4, np.random.default_rng(0))
    assert 0.02 < shuffled.circakit.iloc[-1] < 0.07
