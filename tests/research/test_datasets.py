"""The catalog of public data sets, and that their samples' times are read rightly."""

import re

import numpy as np
import pytest

from circakit.remote.catalog import catalog
from circakit.research.datasets.clock_profiles import gather_profiles
from circakit.research.datasets.load import load
from circakit.stats.circular import circular_distance, from_circle, to_circle

KNOWN_PEAKS_H = {"Arntl": 22, "Nr1d1": 7, "Dbp": 10, "Per2": 14}
# How much later than those times the genes peak in these data sets.
PEAK_DELAYS_H = {
    "scn_array": -3,
    "wen2020": -3,
    "deota2023": 2.7,
    "quagliarini2019": 2,
    "lundell2020": -4,
    "bjarnason": -3,
    "wu2018": -3,
    "mure2018": -1,
}
PLATES = {"biodare2_prr", "baggs2009", "biodare2_reference"}
# These have no rhythm of those genes to show, or too few times.
WITHOUT_PEAKS = {
    "edwards2006",
    "wu2012_labels",
    "gene_symbols",
    "reactome",
    "abel2016",
    "aviram2021_ko",
    "ingiosi2019",
    "pendergrast2023",
}


def test_every_file_is_pinned_to_a_commit_and_a_checksum():
    for files in catalog().values():
        for file in files:
            assert re.search("^https://.*/[0-9a-f]{40}/", file.url)
            assert re.fullmatch("[0-9a-f]{64}", file.sha256)


@pytest.mark.parametrize("dataset", sorted(set(catalog()) - WITHOUT_PEAKS - PLATES))
def test_clock_genes_peak_when_they_should(public_data, dataset):
    samples = gather_profiles(dataset)
    if samples.control.any():
        samples = samples[samples.control]
    known = {gene: peak for gene, peak in KNOWN_PEAKS_H.items() if samples[gene].notna().all()}
    assert len(known) >= 2
    levels = samples[list(known)]
    levels = levels - levels.groupby(samples.tissue).transform("mean")
    peaks = from_circle(levels.to_numpy().T @ to_circle(samples.time_h.to_numpy()))
    expected = np.array(list(known.values())) + PEAK_DELAYS_H.get(dataset, 0)
    assert circular_distance(peaks, expected).max() < 3.5


def test_interleaved_files_are_joined_in_order_of_time(public_data):
    (liver,) = load("hughes2009")
    assert np.array_equal(liver.samples.time_h, np.arange(18, 66))
    assert list(liver.values.columns) == list(liver.samples["sample"])
    assert not liver.values.isna().any(axis=None)
