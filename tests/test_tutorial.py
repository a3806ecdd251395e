import re

import pandas as pd
import pytest

import tutorial

NUMBER = re.compile(r"-?\d+(?:,\d{3})*(?:\.\d+)?")
STALE = "Run python tests/tutorial.py, and read the page again."


def words_and_numbers(page):
    numbers = [float(text.replace(",", "")) for text in NUMBER.findall(page)]
    return NUMBER.sub("#", page).split(), numbers


def test_the_tutorial_shows_what_its_steps_give(public_data, tmp_path):
    shown = words_and_numbers(tutorial.PAGE.read_text(encoding="utf-8"))
    given = words_and_numbers(tutorial.as_run(tmp_path))
    assert given[0] == shown[0], STALE
    # Another processor's rounding can move a gene or two across a threshold.
    assert given[1] == pytest.approx(shown[1], rel=0.002), STALE

    changes, lost = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t", index_col="id")
        for name in ("changes", "lost")
    )
    assert set(lost.index) == set(changes.index[changes.change == "lost"])
    drawn = changes.loc[["Arntl", "Nr1d1", "Dbp"]]
    assert (drawn["KO.amplitude"] < drawn["WT.amplitude"] / 4).all()
    assert (tmp_path / "genes.png").exists()


def test_its_pictures_are_small():
    sizes = [picture.stat().st_size for picture in tutorial.PAGE.parent.glob("tutorial-*.png")]
    assert len(sizes) == 2
    assert max(sizes) < 150_000
