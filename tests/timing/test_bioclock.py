"""BIO_CLOCK as users run it, from `clock` and from `geo`."""

import numpy as np
import pandas as pd
import pytest

from circakit import InputError, clock, geo, time_stamps
from circakit.api.geo import make_stamper
from circakit.clock_genes import PAPER_GENES, SYMBOLS
from circakit.remote.geo import addresses
from circakit.research.datasets.load import load
from circakit.stats.circular import circular_distance
from circakit.timing.geo.survey import stamp_with_cache
from circakit.weights.files import SHIPPED_FOLDER
from loopback import place
from made_up import PROBES, annotate, clock_table, series_matrix

TABLE = clock_table()


def test_the_time_is_the_angle_of_the_shipped_networks_outputs():
    with np.load(SHIPPED_FOLDER / "bioclock.npz") as weights:
        levels = TABLE.loc[SYMBOLS[:PAPER_GENES]]
        units = ((levels - levels.mean()) / levels.std(ddof=0)).T.to_numpy()
        depth = sum(name.startswith("bioclock_weights") for name in weights)
        for layer in range(depth):
            sums = (
                units @ weights[f"bioclock_weights_{layer}"] + weights[f"bioclock_biases_{layer}"]
            )
            units = np.maximum(sums, 0)
    result = clock(TABLE, method="bioclock")
    hours = np.arctan2(sums[:, 1], sums[:, 0]) / (2 * np.pi) * 24
    assert circular_distance(result.time_h, hours).max() < 1e-4
    assert list(result) == list(clock(TABLE))
    assert result[["low_h", "high_h"]].isna().all(axis=None)


def test_it_tells_the_time_in_a_study_that_it_never_saw(public_data):
    liver = load("aviram2021")[0].controls()
    result = clock(liver.values, method="bioclock")
    assert circular_distance(result.time_h, liver.samples.time_h.to_numpy()).mean() < 2.5


def test_only_the_papers_genes_count():
    others = pd.DataFrame(7.0, SYMBOLS[PAPER_GENES:], TABLE.columns)
    table = pd.concat([TABLE, others])
    table.iloc[9:PAPER_GENES, 0] = np.nan
    result = clock(2**table, method="bioclock")
    assert list(result.genes_found) == [9, 16, 16, 16]
    assert list(result.status) == ["too_few_genes", "ok", "ok", "ok"]
    assert list(result.time_h[1:]) == pytest.approx(
        list(clock(TABLE, method="bioclock").time_h[1:])
    )


@pytest.mark.parametrize(
    "given",
    [{"cohort": True}, {"tissue": "liver"}, {"species": "human"}, {"groups": True}, {"model": "m"}],
)
def test_an_option_that_it_cannot_obey_is_refused(given):
    with pytest.raises(InputError, match="bioclock"):
        clock(TABLE, method="bioclock", **given)


def test_the_summary_names_it_and_promises_no_interval():
    summary = time_stamps(TABLE, method="bioclock").summary()
    assert "by BIO_CLOCK" in summary
    assert "90%" not in summary


def test_geo_gives_its_times_and_caches_them_apart(mirror):
    place(mirror, addresses.single_matrix("GSE7"), series_matrix(PROBES))
    annotate(mirror)
    for method in ("circakit", "bioclock"):
        expected = pytest.approx(list(clock(TABLE, method=method).time_h))
        assert list(geo("GSE7", method=method).time_h) == expected
        stamper = make_stamper(None, None, None, keep=True, method=method)
        assert list(next(stamp_with_cache(["GSE7"], stamper)).time_h) == expected
