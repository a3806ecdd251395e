"""The figures of circakit.plots show the right things, whatever the names in a study."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import circakit
from circakit import plots
from circakit.errors import InputError
from circakit.plots import style
from circakit.reports.pages import report_page
from circakit.rhythms.bands import confidence_band
from circakit.timing.result import TimeStamps
from command_line import run
from made_up import clock_table, time_course

MARKUP = '</script><img src=x onerror="document.title=1">$\\frac$'
TIMES = np.arange(0, 24, 4).repeat(3)


def row_names(panel):
    """List the names down the left of a panel, from the top."""
    names = [text for text in panel.texts if text.get_horizontalalignment() == "right"]
    return [text.get_text() for text in sorted(names, key=lambda text: text.get_position()[1])]


@pytest.mark.parametrize("analyse", [circakit.detection, circakit.comparison])
def test_plots_save_as_pdf_and_png_with_any_names(analyse, tmp_path):
    table, sheet = circakit.example()
    table.iloc[0, 0] = MARKUP
    sheet["condition"] = sheet.condition.replace("control", "_$\\x$")
    analysis = analyse(table, sheet)
    draws = (plots.p_value_histogram, plots.heat_map, plots.peak_dial, plots.sample_fit)
    for figure in [*(draw(analysis) for draw in draws), plots.fitted_curve(analysis, MARKUP)]:
        for kind, start in (("pdf", b"%PDF"), ("png", b"\x89PNG")):
            figure.savefig(tmp_path / f"figure.{kind}")
            assert (tmp_path / f"figure.{kind}").read_bytes().startswith(start)
    assert [text.get_text() for text in figure.legends[0].texts] == ["_$\\x$", "treated"]


def test_the_heat_map_is_ordered_by_peak():
    times = np.arange(0, 24, 2)
    peaks = [20, 4, 12]
    table = pd.concat([time_course(times, 1, peak=peak, noise=0.01) for peak in peaks])
    image = plots.heat_map(circakit.detection(table)).axes[0].images[0].get_array()
    assert list(times[image.argmax(axis=1)]) == sorted(peaks)


@pytest.mark.parametrize("command", ["detect", "compare"])
def test_a_study_with_nothing_to_show_still_gets_a_report(command, tmp_path):
    table = time_course(range(0, 24, 4), 0, 3, noise=0)
    table.add_prefix("WT_").join(table.add_prefix("KO_")).to_csv(tmp_path / "t.csv")
    run(command, tmp_path / "t.csv", "--report", tmp_path / "r.html")
    assert "too few samples or rhythms to check" in (tmp_path / "r.html").read_text()


def test_the_dial_draws_each_interval_clockwise(tmp_path):
    stamps = circakit.clock(clock_table([23, 8]).assign(**{MARKUP: np.nan}))
    arcs = plots.dial(stamps).axes[0].collections[0].get_segments()
    ends = np.array([arc[[0, -1], 0] for arc in arcs]) * 12 / np.pi
    assert ends % 24 == pytest.approx(stamps[["low_h", "high_h"]][:2].to_numpy())
    assert (np.diff(ends) > 0).all()
    for shown in (stamps, stamps[2:]):
        report_page(TimeStamps(shown)).save(tmp_path / "r.html", MARKUP)
        assert "<img src=x" not in (tmp_path / "r.html").read_text()


def test_a_curve_has_its_symbol_whole_hours_a_night_and_text_that_can_be_edited(tmp_path):
    table = time_course(np.arange(0, 48, 4), 2).assign(gene_symbol=["Per2", "Dbp"])
    analysis = circakit.detection(table)
    figure = plots.fitted_curve(analysis, "g1", "Per2", night=(14, 24))
    assert [panel.get_title() for panel in figure.axes] == ["Dbp", "Per2"]
    assert set(np.diff(figure.axes[0].get_xticks())) == {6}
    assert (14, 10) in [(span.get_x(), span.get_width()) for span in figure.axes[0].patches]
    assert sorted(row_names(plots.heat_map(analysis).axes[0])) == ["Dbp", "Per2"]
    figure.savefig(tmp_path / "curve.pdf")
    pdf = (tmp_path / "curve.pdf").read_bytes()
    assert b"/CIDFontType2" in pdf
    assert b"/Type3" not in pdf


@pytest.mark.parametrize(
    ("features", "cause"),
    [(["g0", "Per9"], "there is no feature called 'Per9'"), ([], "no feature was named")],
)
def test_a_curve_of_no_known_feature_is_refused_with_names_to_try(features, cause):
    analysis = circakit.detection(time_course(TIMES, 2))
    with pytest.raises(InputError, match=f"{cause}.*which has 'g0'"):
        plots.fitted_curve(analysis, *features)


def test_the_band_holds_the_true_curve_nine_times_in_ten():
    truth = time_course(TIMES, 1, noise=0).to_numpy()[0]
    noisy = truth + np.random.default_rng(0).normal(0, 0.3, (1000, len(TIMES)))
    table = pd.DataFrame(noisy, columns=time_course(TIMES).columns).rename(index="g{}".format)
    analysis = circakit.detection(table, method="cosinor", scale="as-is")
    grid, shape, error = confidence_band(analysis.conditions[0], analysis.curves[0], 24)
    fitted = np.array([analysis.curves[0].at(row, grid[0]) for row in range(1000)])
    low, high = binom.interval(0.999, 1000, 0.9)
    assert low <= (abs(fitted - truth[0]) < error * shape[0]).sum() <= high


def test_twelve_conditions_have_twelve_colours():
    tables = {
        f"dose {name}": time_course(TIMES, 1, seed=n) for n, name in enumerate("abcdefghijkl")
    }
    figure = plots.fitted_curve(circakit.detection(tables), "g0")
    assert len({mark.get_color() for mark in figure.legends[0].legend_handles}) == 12


def test_amplitudes_and_peaks_are_set_against_the_references():
    before = time_course(TIMES, 30, peak=6, noise=0.05)
    after = time_course(TIMES, 30, peak=10, noise=0.05, seed=1) / 2
    analysis = circakit.comparison({"WT": before, "KO": after}, scale="as-is")
    for draw, wanted in (
        (plots.amplitude_against_amplitude, [1, 0.5]),
        (plots.peak_against_peak, [6, 10]),
    ):
        (panel,) = draw(analysis).axes
        points = np.vstack([np.array(dots.get_offsets()) for dots in panel.collections])
        assert points == pytest.approx(np.tile(wanted, (30, 1)), rel=0.1)
        assert "WT" in panel.get_xlabel()
        assert "KO" in panel.get_ylabel()


def test_the_sample_checks_name_their_dots():
    table, sheet = circakit.example()
    figure = plots.sample_fit(circakit.detection(table, sheet))
    assert {name for panel in figure.axes for name in row_names(panel)} == set(sheet["sample"])


def test_samples_that_could_not_be_checked_are_not_drawn_as_sound():
    rhythms = [time_course(TIMES, 30, peak=peak, seed=peak) for peak in (0, 6)]
    wild = pd.concat(rhythms, ignore_index=True).rename(index="g{}".format)
    analysis = circakit.detection({"WT": wild, "KO": time_course(TIMES, 0, 60)})
    sound, unchecked = (
        [len(panel.lines[kind].get_xdata()) for panel in plots.sample_fit(analysis).axes]
        for kind in (0, 1)
    )
    assert (sound, unchecked) == ([18, 0], [0, 18])


def test_a_higher_score_draws_a_wider_edge_between_cells_named_in_full():
    cells = [f"suprachiasmatic_cell_{number}" for number in range(3)]
    pairs = pd.DataFrame({"source": cells, "target": np.roll(cells, 1), "score": [1, 9, 5]})
    (panel,) = plots.inferred_graph(pairs.assign(called=True)).axes
    assert [text.get_text() for text in panel.texts] == cells
    positions = np.array([text.xy for text in panel.texts])
    arrows = sorted(panel.collections[:-1], key=lambda arrow: arrow.width)
    assert [np.hypot(*(positions - arrow.XY[0]).T).argmin() for arrow in arrows] == [0, 2, 1]


def test_a_comparisons_heat_map_has_a_panel_for_each_class_and_omits_no_rhythm():
    table, sheet = circakit.example()
    analysis = circakit.comparison(table, sheet)
    counts = analysis.results.change.value_counts().drop("arrhythmic")
    assert counts["undetermined"] > 0
    columns = [panel for panel in plots.heat_map(analysis).axes if panel.images]
    assert [panel.get_title() for panel in columns] == ["control", "treated"]
    headings = [text.get_text() for text in columns[0].texts]
    for column in columns:
        sizes = [len(image.get_array()) for image in column.images]
        assert sizes == [counts[heading.split(":")[0]] for heading in headings]
    assert set(headings) == {f"{name}: {count}" for name, count in counts.items()}
    # Each outline has five points for each of the 24 hours.
    totals = [bars.get_xy()[:120:5, 1].sum() for bars in plots.peak_dial(analysis).axes[0].patches]
    assert totals == circakit.detection(table, sheet).rhythmic.sum(axis=1).tolist()


def test_a_heat_map_of_a_list_is_in_the_references_order(caplog):
    def study(peaks):
        rows = [time_course(TIMES, 1, peak=p, noise=0.05, seed=p) for p in peaks]
        return pd.concat(rows).set_axis(["Arntl", "Dbp", "Per2", "Cry1"])

    analysis = circakit.comparison(
        {"KO": study([2, 20, 7, 9]), "WT": study([22, 10, 14, 19])}, reference="WT"
    )
    figure = plots.heat_map(analysis, ["ARNTL", "Per2"], "Dbp", "Absent")
    assert row_names(figure.axes[0]) == ["Dbp", "Per2", "Arntl"]
    assert "'Absent'" in caplog.text


def test_three_conditions_are_summed_up_one_by_one_with_the_rhythms_that_they_share():
    tables = {
        name: time_course(TIMES, count, 40 - count, peak=peak, noise=0.05, seed=count)
        for name, count, peak in (("liver", 30, 23), ("lung", 20, 2), ("heart", 5, 23))
    }
    analysis = circakit.comparison(tables, fdr=1e-4, scale="as-is", normalise=False)
    assert "30 in liver; 20 in lung; 5 in heart; 5 in all 3" in analysis.headline
    assert "lung: 20 rhythmic, 20 of them in liver too. From liver: 0 same, 0 gained, 10 lost" in (
        analysis.summary()
    )
    counts, gaps = plots.shared_rhythms(analysis).axes
    assert [bar.get_height() for bar in counts.patches] == [10, 15, 5]
    assert gaps.lines[0].get_xydata() == pytest.approx(np.array([[2, 3], [3, 2]]), abs=0.15)
    assert next(iter(report_page(analysis).figures)).startswith("Shared rhythms")


def test_the_pathway_dial_puts_each_set_at_its_peak_and_skips_repeats():
    table = pd.concat(
        [time_course(TIMES, 20, peak=18), time_course(TIMES, 20, 200, peak=4, seed=1)]
    )
    genes = [f"g{row}" for row in range(len(table))]
    sets = {
        "dusk": genes[:20],
        "dusk again": genes[:12],
        "dawn": genes[20:40],
        "flat": genes[99:120],
    }
    analysis = circakit.pathway_analysis(table.set_axis(genes), sets=sets)
    (face,) = plots.pathway_dial(analysis).axes
    assert [text.get_position()[0] * 12 / np.pi for text in face.texts] == pytest.approx(
        [4, 18], abs=0.3
    )
    (panel,) = plots.set_members(analysis, "dawn").axes
    assert sum(line.get_color() == "#cccccc" for line in panel.lines) == 20


def test_a_report_of_pathways_opens_with_a_condition_that_has_a_rhythm():
    tables = {"KO": time_course(TIMES, 0, 100), "WT": time_course(TIMES, 20, 80, seed=1)}
    analysis = circakit.pathway_analysis(tables, sets={"clock": tables["WT"].index[:20]}, fdr=1e-3)
    assert [caption.split(".")[0][-2:] for caption in report_page(analysis).figures] == ["WT", "KO"]


@pytest.mark.parametrize("name", ["WT", "a_condition_with_a_rather_long_name"])
def test_no_label_is_clipped(name):
    table, sheet = circakit.example()
    analysis = circakit.comparison(table, sheet.replace("control", name))
    stamps = circakit.clock(clock_table().add_prefix(name))
    for figure in (*report_page(analysis).figures.values(), plots.dial(stamps)):
        figure.draw_without_rendering()
        ink, paper = figure.get_tightbbox(), figure.bbox_inches
        assert min(*(ink.min - paper.min), *(paper.max - ink.max)) >= 0


def test_long_names_keep_the_part_in_which_they_differ():
    names = [
        f"2024-03-11_PER2LUC_fibroblasts_{drug}_dish{n}_raw_counts"
        for drug in ("DMSO", "KL001")
        for n in (1, 12)
    ]
    assert style.distinct_labels(names, 16) == [
        "…DMSO_dish1…",
        "…DMSO_dish12…",
        "…KL001_dish1…",
        "…KL001_dish12…",
    ]
    assert style.distinct_labels(["well_1", "well_2"]) == ["well_1", "well_2"]


def test_best_times_are_times_of_day():
    table = pd.concat([time_course(TIMES, 30, peak=peak, seed=peak) for peak in (0, 6)])
    analysis = circakit.detection(table.reset_index(drop=True).rename(index="g{}".format))
    best = analysis.checks.best_time_h
    assert best.between(0, 24).all()
    assert best[:3].max() > 23
    assert np.abs(plots.sample_fit(analysis).axes[0].lines[0].get_xdata()).max() < 1
