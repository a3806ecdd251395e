"""`circakit fetch`, which fills the cache for machines without internet."""

import gzip

import pandas as pd
import pytest

import circakit
from circakit.remote.geo import addresses
from circakit.remote.sources import DownloadError
from circakit.workflow.availability import DataAvailability
from loopback import CLOSED_PORT, place
from made_up import PROBES, SOFT, annotate, series_matrix


def test_a_fetched_series_needs_no_internet(mirror, monkeypatch):
    for platform in ("GPL5", "GPL6"):
        place(mirror, addresses.platform_matrix("GSE1", platform), series_matrix(PROBES, platform))
    annotate(mirror, "GPL5")
    place(mirror, addresses.submitted_annotation("GPL6"), SOFT)
    circakit.fetch("GSE1")
    online = circakit.geo("GSE1")
    monkeypatch.setenv("CIRCAKIT_MIRROR", CLOSED_PORT)
    assert online.time_h.count() == 8
    pd.testing.assert_frame_equal(circakit.geo("GSE1"), online)
    assert DataAvailability().series({"GSE1": ["GPL5", "GPL6"]}) is None
    assert "no answer" in DataAvailability().series({"GSE2": ["GPL5"]})


def test_what_cannot_be_fetched_is_named(mirror):
    place(mirror, addresses.single_matrix("GSE1"), gzip.compress(b"cut short"))
    with pytest.raises(DownloadError, match="'GSE1', 'GSE2' could not be fetched"):
        circakit.fetch(["GSE1", "GSE2"])
    with pytest.raises(circakit.InputError, match="unknown data set 'zhang'"):
        circakit.fetch("zhang")
