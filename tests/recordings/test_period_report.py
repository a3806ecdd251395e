"""The figures of a recording, how its report opens, and its paragraph of methods."""

from itertools import combinations

import pytest

import circakit
from circakit.reports.periods import periods_page
from made_up_traces import table, trace, treated


def test_the_plate_is_drawn_as_it_lies():
    result = circakit.periodicity(
        table(trace(), trace(amplitude=0), trace(30), names=["B2", "A1", "B1"])
    )
    (panel,) = circakit.plots.plate(result).axes
    positions = {text.get_text(): tuple(map(int, text.get_position())) for text in panel.texts}
    assert [positions[text] for text in ("arrhythmic", "30.0 h", "24.0 h")] == [
        (0, 0),
        (0, -1),
        (1, -1),
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        "2024-03-01_PER2LUC_fibroblasts_dish{0}_second_run_Raw",
        "{1}_WWWWWWWWWWWWWWWWWWWW_{0}_MMMMMMMMMMMMMMMMMMMM_{1}",
        "{1}aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa{0}bbbbbbbbbbbbbbbbbbbbbbbb",
    ],
)
def test_long_names_stay_apart_and_distinct(pattern):
    names = [pattern.format(number, number % 2) for number in range(40)]
    result = circakit.periodicity(table(*(trace(seed=seed) for seed in range(40)), names=names))
    figure = circakit.plots.plate(result)
    figure.draw_without_rendering()
    texts = figure.axes[0].texts
    boxes = [text.get_window_extent() for text in texts]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert len({text.get_text() for text in texts if not text.get_text().endswith(" h")}) == 40


def test_the_report_opens_with_the_comparison_and_its_numbers():
    traces = [treated(shift, seed=seed) for seed, shift in enumerate([0, 0, 0, 4, 4, 4])]
    names = ["DMSO"] * 3 + ["drug"] * 3
    result = circakit.periodicity(table(*traces, names=names), treatment=60)
    page = periods_page(result)
    assert next(iter(page.figures)).startswith("Periods and phase shifts by condition")
    assert [number.value for number in page.numbers] == ["6", "24.0 h", "0", "1"]
    assert "phase shift" in page.numbers[-1].label
    for words in ("treatment, at 60 h", "compared with DMSO", "Welch's", "Fisher's"):
        assert words in result.made.methods


def test_with_no_conditions_the_report_opens_with_the_traces():
    page = periods_page(circakit.periodicity(table(trace(), trace(amplitude=0))))
    assert next(iter(page.figures)).startswith("Traces and their fits")
    assert [number.value for number in page.numbers] == ["1", "24.0 h"]


def test_the_methods_name_only_what_ran():
    def methods(*traces, names=None):
        return circakit.periodicity(table(*traces, names=names)).made.methods

    plain = methods(trace())
    assert "were fitted" in plain
    assert not any(word in plain for word in ("treatment", "step", "compared"))
    assert "A step of phase was found and fitted in 1 of them" in methods(treated(6))
    flat = methods(*(trace(amplitude=0, seed=seed) for seed in range(4)), names=list("aabb"))
    assert "Fisher's" in flat
    assert not any(word in flat for word in ("were fitted", "Welch's"))
