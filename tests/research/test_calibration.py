import numpy as np

from circakit.research.benchmarks import OURS
from circakit.research.benchmarks.rhythms.calibration import lone_rhythm_table
from circakit.rhythms.detect.detector import RhythmDetector
from circakit.rhythms.methods import BASELINES


def test_a_clear_cosine_is_found_among_flat_genes_unless_p_values_have_a_floor():
    times = np.arange(0, 24, 4.0).repeat(3)
    detectors = {OURS: RhythmDetector.load(), "ls": BASELINES["ls"]}
    table = lone_rhythm_table(times, detectors, np.random.default_rng(0)).set_index("method")
    assert table.share_found.to_dict() == {OURS: 1, "ls": 0}
