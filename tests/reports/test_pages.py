"""The reports in both browsers, used as a biologist would."""

import re
import shutil
from itertools import permutations
from urllib.parse import urlparse
from urllib.request import url2pathname
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from PIL import Image
from selenium.webdriver import Keys

import browsers
import circakit
from circakit.location import ROOT
from circakit.networks.result import Inference
from circakit.plots import style
from circakit.reports.page import Page
from circakit.reports.pages import report_page
from circakit.timing.result import TimeStamps
from circakit.workflow.index import VERSUS, render_index
from command_line import run
from made_up import clock_table, time_course

MARKUP = '</script><img src=x onerror="document.title=1">$\\frac$'
FORMULA = "=1+1"
TIMES = np.arange(0, 24, 4).repeat(3)
CELLS = [f"a_long_name_for_the_cell_{number}" for number in range(4)]


@pytest.fixture(scope="module", params=browsers.PROGRAMS)
def browser(request, tmp_path_factory):
    started = browsers.start(request.param, tmp_path_factory.mktemp("downloads"))
    yield started
    started.driver.quit()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture(scope="module")
def rhythms(folder):
    return write_rhythms(folder, 2000)


@pytest.fixture(scope="module")
def large_rhythms(tmp_path_factory):
    """Only one test opens this, since each opening takes seconds."""
    return write_rhythms(tmp_path_factory.mktemp("large"), 40_000)


def write_rhythms(folder, n_rows):
    """Write `detect`'s report of a table with a noisy sample, a gap and awkward names."""
    table = time_course(TIMES, 400, n_rows - 400, peak=12)
    # Rhythms of one phase cannot tell a sample's time, and the report would lack that figure.
    table.iloc[400:600] = time_course(TIMES, 200, peak=6, seed=1).to_numpy()
    table.iloc[:, 4] += np.random.default_rng(1).normal(0, 2, len(table))
    table.iloc[0, 5] = np.nan
    symbols = ["Per10", "Per1", MARKUP, FORMULA, *table.index[4:].str.upper()]
    about = {"symbol": symbols, "kind": "gene", "source": "made up", "strand": "plus"}
    table = table.assign(**about, alias=table.index + "_alias")
    table.set_axis([f"ENSMUSG{n:011}" for n in range(len(table))]).to_csv(folder / "a<b>.csv")
    process = run(
        "detect", folder / "a<b>.csv", "-o", folder / "r.tsv", "--report", folder / "r.html"
    )
    assert process.returncode == 0, process.stderr
    return folder / "r.html"


@pytest.fixture(scope="module")
def changes(folder):
    """Write `compare`'s report of the example."""
    table, sheet = circakit.example()
    table = table.rename(columns={"simulated_gene": "symbol"})
    table.insert(0, "id", [f"ENSMUSG{n:011}" for n in range(len(table))])
    return save_report(circakit.comparison(table, sheet), folder / "changes.html")


def save_report(result, path):
    report_page(result).save(path, "made up")
    return path


def filter_of(column):
    return f'[aria-label="Filter {column}"]'


def picked_text(browser):
    """List the title of the picked row's drawing, and then the lines of its verdict."""
    return browser.texts("#picked svg > text")


def test_a_large_report_shows_what_was_found_and_keeps_text_as_text(browser, large_rhythms):
    browser.open(large_rhythms)
    assert "'ZT4_5': it is labelled 4 h, but fits no time" in browser.text("aside")
    assert "a steady rise or fall" in " ".join(browser.texts(".summary"))
    assert "18 samples" in browser.text("#notes")
    assert browser.text("#count") == "1 to 100 of 40,000"
    assert browser.script("return [...document.images].map((img) => !!img.naturalWidth)") == [1] * 4
    assert browser.texts(".more tbody td:first-child")[4] == "ZT4_5"
    browser.type("#search", "onerror")
    assert browser.column("symbol") == [MARKUP]
    assert browser.driver.title == "Rhythms: a<b>.csv"
    assert browser.script("return performance.getEntriesByType('resource').length") == 0


def test_filtered_rows_download_as_the_command_wrote_them(browser, rhythms):
    browser.open(rhythms)
    browser.find(filter_of("call")).send_keys("r")
    browser.type(filter_of("q_value"), "<1e-3")
    browser.type(filter_of("amplitude"), "> 0.9")
    browser.type(filter_of("peak_h"), "11.8 to 2")
    written = pd.read_csv(rhythms.with_suffix(".tsv"), sep="\t").set_index("id")
    wanted = written.query("q_value < 1e-3 and amplitude > 0.9 and (peak_h >= 11.8 or peak_h <= 2)")
    downloaded = pd.read_csv(browser.saved_by("#download"), sep="\t").set_index("id")
    assert 100 < len(wanted) < 400
    pd.testing.assert_frame_equal(
        downloaded[written.columns].sort_index(), wanted, check_dtype=False
    )

    browser.type(filter_of("q_value"), "small")
    assert "Filter numbers as" in browser.text("#count")


def test_copied_rows_have_a_header_and_no_formula(browser, rhythms):
    browser.open(rhythms).type("#search", FORMULA)
    browser.find("#copy").click()
    assert browser.wait(lambda _: browser.text("#notice")) == "Copied 1 row."
    browser.script("document.body.append(document.createElement('textarea'))")
    browser.find("textarea").send_keys(Keys.CONTROL, "v")
    lines = browser.find("textarea").get_property("value").splitlines()
    assert [line.split("\t")[:2] for line in lines] == [
        ["id", "symbol"],
        ["ENSMUSG00000000003", f"'{FORMULA}"],
    ]


def test_the_plot_shows_the_picked_row_or_nothing(browser, rhythms, changes):
    browser.open(rhythms).type("#search", "per1")
    assert browser.column("symbol") == ["Per1", "Per10"]
    assert (picked_text(browser)[0], len(browser.texts("circle"))) == ("Per1", 18)
    browser.find("#results tbody tr:nth-child(2) td").click()
    assert (picked_text(browser)[0], len(browser.texts("circle"))) == ("Per10", 17)
    assert picked_text(browser)[1] == f"rhythmic, q = {browser.column('q_value')[1]}"
    assert picked_text(browser)[2].startswith(f"Amplitude {browser.column('amplitude')[1]}, period")
    heights = re.split("[ ,]", browser.find("polyline").get_attribute("points"))[1::2]
    assert np.argmin(list(map(float, heights))) / len(heights) * 20 == pytest.approx(12, abs=1)

    browser.type("#search", "g1999_alias")
    assert picked_text(browser)[0] == "G1999"
    browser.type("#search", "no such gene")
    assert picked_text(browser) == []
    browser.type("#search", "")
    for _ in ("rising", "falling"):
        browser.find("#headers button").click()
    browser.find("#next").click()
    assert picked_text(browser)[0] == browser.column("symbol")[0] == "G1899"

    browser.type("#search", "G1234")
    browser.open(changes).driver.back()
    browser.wait(lambda _: browser.find("#search").get_property("value") in browser.text("tbody"))
    assert picked_text(browser)[0] == browser.text("tr.picked td:nth-child(2)")


def test_every_figure_saves_with_its_title_and_legend(browser, changes):
    browser.open(changes)
    title = browser.column("symbol")[0]
    for figure, words in (
        ("#picked", title),
        ('[data-name^="How each"]', "How each rhythm changed"),
    ):
        svg = ElementTree.parse(browser.saved_by(f"{figure} [data-kind=svg]"))
        texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
        assert {words, "control" if figure == "#picked" else "gained"} <= set(texts)
        png = imread(browser.saved_by(f"{figure} [data-kind=png]"))
        assert png.shape[1] > 1200
        with Image.open(next(browser.downloads.iterdir())) as saved:
            assert saved.info["dpi"] == pytest.approx((300, 300), abs=0.1)
        assert 0.01 < (png[..., :3].min(axis=2) < 0.9).mean() < 0.5
    assert len(browser.texts("[data-kind=png]")) == len(browser.texts("figure")) > 6


@pytest.mark.parametrize("width", [1280, 640])
def test_the_name_and_main_results_are_in_view(browser, rhythms, changes, width):
    headers_in_view = """
        const edge = document.querySelector(".rows").getBoundingClientRect().right;
        return [...document.querySelectorAll("#headers th")]
          .filter((th) => th.getBoundingClientRect().right <= edge).map((th) => th.textContent)
    """
    for page, main in ((rhythms, "amplitude peak_h"), (changes, "change peak_shift_h")):
        browser.open(page, width)
        assert {"id", "symbol", "q_value", *main.split()} <= set(browser.script(headers_in_view))
        assert browser.script("return document.documentElement.scrollWidth <= innerWidth")
        browser.script("document.querySelector('.rows').scrollLeft = 1e4")
        assert browser.find("#results tbody td").rect["x"] == browser.find(".rows").rect["x"]


def test_it_works_by_keyboard_and_can_be_read(browser, changes):
    browser.open(changes).find("#search").send_keys("")
    stops = []
    while len(stops) < 10 and "TR" not in stops:
        browser.press(Keys.TAB)
        stops.append(browser.script("return document.activeElement.tagName"))
    assert {"BUTTON", "SELECT", "INPUT", "TR"} <= set(stops)
    browser.press(Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert picked_text(browser)[0] == browser.column("symbol")[2]
    browser.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.SPACE)
    assert len(browser.texts(".night")) > 0
    assert browser.contrast() >= 4.5


@pytest.mark.parametrize(("level", "swing"), [(1e-4, 1e-5), (1e8, 1e7), (1e8, 1)])
def test_the_axis_holds_at_any_size(browser, folder, level, swing):
    table = time_course(TIMES, 2)
    result = circakit.detection(level + swing * (table - table.mean(axis=None)), scale="as-is")
    ticks = np.array(browser.open(save_report(result, folder / "size.html")).texts(".tick"), float)
    assert len(ticks) >= 3
    assert np.diff(ticks) == pytest.approx(ticks[1] - ticks[0])
    assert swing < np.ptp(ticks) < 4 * swing
    assert ticks[0] < level < ticks[-1]


def test_time_stamps_give_their_width_and_how_to_read_them(browser, folder):
    stamps = circakit.clock(clock_table([23, 8]))
    stamps.loc[0, ["low_h", "high_h"]] = 7.97, 5.57
    browser.open(save_report(TimeStamps(stamps), folder / "stamps.html"))
    assert browser.column("width_h")[0] == "21.6"
    summary = " ".join(browser.texts(".summary"))
    assert "hours since lights on" in summary
    assert "Do not use an uncertain time" in summary
    assert browser.contrast() >= 4.5


def test_picking_a_pair_shows_its_edge(browser, folder):
    traces = circakit.simulate("bypass4", 240, interval=30).set_axis(["time_h", *CELLS], axis=1)
    browser.open(save_report(circakit.inference(traces), folder / "network.html"))
    assert set(CELLS) <= set(browser.texts("#picked text"))
    paths = set()
    for row in (1, 2):
        browser.find(f"#results tbody tr:nth-child({row}) td").click()
        source, target = (browser.column(end)[row - 1] for end in ("source", "target"))
        assert [name[-6:] for name in picked_text(browser)[0].split(" → ")] == [
            source[-6:],
            target[-6:],
        ]
        paths.add(browser.find(".edge").get_attribute("d"))
    assert len(paths) == 2


def test_picking_a_well_shows_its_trace_and_period(browser, folder):
    hours = np.arange(0, 120, 0.5)
    waves = {"A1": 30 * np.cos(2 * np.pi * hours / 27), "A2": 0 * hours}
    traces = pd.DataFrame(waves) + np.random.default_rng(0).normal(100, 1, (len(hours), 2))
    result = circakit.periodicity(traces.assign(time_h=hours))
    browser.open(save_report(result, folder / "wells.html"))
    assert float(picked_text(browser)[2].split()[1]) == pytest.approx(27, abs=0.1)
    assert len(browser.texts("circle")) == 240
    assert "Fit" in browser.texts("#picked text")
    browser.type("#search", "A2")
    assert [line[:10] for line in picked_text(browser)] == ["A2", "arrhythmic"]
    assert "Fit" not in browser.texts("#picked text")


@pytest.fixture(scope="module")
def pathways(folder):
    """Write `pathways`' report of two conditions, in which one set peaks at 7 h and at 15 h."""
    tables = {name: time_course(TIMES, 12, 88, peak=p, seed=p) for name, p in (("a", 7), ("b", 15))}
    genes = tables["a"].index
    sets = {f"{MARKUP}, with a long name " * 2: genes[:15], "flat": genes[50:70]}
    return save_report(circakit.pathway_analysis(tables, sets=sets), folder / "pathways.html")


@pytest.mark.parametrize("width", [1280, 640])
def test_a_report_opens_with_its_numbers_and_main_figure(
    browser, rhythms, changes, pathways, width
):
    titles = ("Rhythmic features", "Rhythms by class", "When the leading pathways peak in a")
    for page, title in zip((rhythms, changes, pathways), titles, strict=True):
        browser.open(page, width)
        figure = browser.find("figure")
        assert figure.get_attribute("data-name").startswith(title)
        assert figure.rect["y"] < 250
        assert browser.find("#numbers").rect["y"] <= figure.rect["y"] < browser.find("p").rect["y"]
        assert 2 <= len(browser.texts("#numbers b")) <= 4
        assert browser.script("return document.documentElement.scrollWidth <= innerWidth")
    lost = (circakit.compare(*circakit.example()).change == "lost").sum()
    assert browser.open(changes).text("#numbers b") == str(lost)


def test_picking_a_set_draws_its_members_in_its_condition(browser, pathways):
    browser.open(pathways).type("#search", "onerror")
    for row in (0, 1):
        browser.find(f"#results tbody tr:nth-child({row + 1}) td").click()
        assert set(browser.texts("polyline title")) == {f"g{gene}" for gene in range(15)}
        assert browser.column("leading")[row].split(",")[0] in browser.texts("#picked text")
        points = browser.find("polyline:last-of-type").get_attribute("points")
        heights = list(map(float, re.split("[ ,]", points)[1::2]))
        peak = {"a": 7, "b": 15}[browser.column("condition")[row]]
        assert np.argmin(heights) / len(heights) * 20 == pytest.approx(peak, abs=0.5)
    title, drawing = browser.find("#picked text").rect, browser.find("#picked svg").rect
    assert title["x"] + title["width"] <= drawing["x"] + drawing["width"]


def test_a_pasted_list_of_genes_becomes_a_heat_map_in_order_of_peak(browser, folder):
    peaks = {"Dbp": 8, "Arntl": 20, "Per2": 12, "Per1": 4}
    table = pd.concat(time_course(TIMES, 1, peak=peak, noise=0.05) for peak in peaks.values())
    result = circakit.detection(table.set_axis(list(peaks)))
    browser.open(save_report(result, folder / "list.html")).type("#search", "ARNTL, per2 Dbp Cry9")
    browser.find("#heat-map").click()
    assert browser.texts("#picked .name") == ["Dbp", "Per2", "Arntl"]
    fills = (
        "return [...document.querySelectorAll('.heat')].map((cell) => cell.getAttribute('fill'))"
    )
    red, _, blue = np.array([re.findall(r"\d+", fill) for fill in browser.script(fills)], int).T
    assert list(4 * (red - blue).reshape(3, 6).argmax(axis=1)) == [8, 12, 20]


def test_only_times_of_day_wrap_and_infinity_is_a_number(browser, folder):
    numbers = {"peak_shift_h": [-0.7, 3, -5], "WT.peak_h": [23, 12, 1], "x": [np.inf, 5, -np.inf]}
    table = pd.DataFrame({"id": list("abc")} | numbers)
    Page("Test", {"Empty": style.message("")}, [], table, "").save(folder / "filters.html", "")
    for column, text, wanted in (
        ("peak_shift_h", "-0.5 to -1", ["a"]),
        ("WT.peak_h", "22 to 2", ["a", "c"]),
        ("x", ">100", ["a"]),
        ("x", "-inf", ["c"]),
    ):
        browser.open(folder / "filters.html").type(filter_of(column), text)
        assert browser.column("id") == wanted
    browser.type(filter_of("x"), "")
    assert browser.column("x") == ["inf", "5", "-inf"]
    downloaded = pd.read_csv(browser.saved_by("#download"), sep="\t")
    pd.testing.assert_frame_equal(downloaded, table, check_dtype=False)


def test_the_arrow_keys_reach_every_filter_and_enter_reaches_the_rows(browser, changes):
    focused = "return document.activeElement.ariaLabel ?? document.activeElement.tagName"
    browser.open(changes).find(filter_of("id")).send_keys("")
    for name in browser.texts("#headers th"):
        assert browser.script(focused) == f"Filter {name}"
        browser.press(Keys.ARROW_RIGHT)
    assert browser.text("#count") == "1 to 100 of 1,000"
    browser.find("#search").send_keys(Keys.ENTER)
    assert browser.script(focused) == "TR"


def test_a_network_of_thirty_cells_has_long_arrows_and_says_what_is_not_called(browser, folder):
    cells = list(map(str, range(30)))
    pairs = pd.DataFrame(permutations(cells, 2), columns=["source", "target"])
    source, target = pairs.astype(int).to_numpy().T
    linked = (target == source + 1) & (source % 3 != 2) & (source < 24)
    pairs = pairs.assign(score=linked + np.linspace(0, 0.1, len(pairs)), q_value=0.5, status="ok")
    lengths = "return [...document.querySelectorAll('#picked path')].map((p) => p.getTotalLength())"
    for called, count in ((linked, linked.sum()), (False, 30)):
        result = Inference(pairs.assign(called=called), "learned", 0.1)
        browser.open(save_report(result, folder / "thirty.html"))
        assert len(browser.script(lengths)) == count + 1
        assert min(browser.script(lengths)) > 20
        figure = browser.saved_by("figure [data-kind=svg]").read_text(encoding="utf-8")
        for text in (figure, browser.text("#picked")):
            assert ("are not calls" in text) == (called is False)


def test_a_runs_index_opens_with_a_tally_and_can_show_just_the_misses(browser, tmp_path):
    shutil.copytree(ROOT / "results/reference/demo/tables", tmp_path / "tables")
    items = [{"stage": "Papers", "file": VERSUS, "caption": "Theirs and ours."}]
    page = render_index(tmp_path, items, [], {"scale": "demo", "seed": 1})
    (tmp_path / "index.html").write_text(page, encoding="utf-8")
    versus = pd.read_csv(tmp_path / VERSUS, sep="\t")
    missed = versus.note[versus.note.str.startswith("Not reproduced")].tolist()
    reproduced = (versus.note.str.startswith("Reproduced") & (versus.kind == "result")).sum()

    browser.open(tmp_path / "index.html")
    assert browser.text("h2").startswith(f"{reproduced} of ")
    column = browser.texts("#tally th").index("Missed") + 1
    assert sum(map(int, browser.texts(f"#tally td:nth-child({column})"))) == len(missed)
    link = browser.driver.find_element("partial link text", "full run").get_property("href")
    assert url2pathname(urlparse(link).path) == str(ROOT / "results/reference" / VERSUS)
    assert not browser.find("#misses td").is_displayed()
    browser.find("summary").send_keys(Keys.ENTER)
    assert browser.texts("#misses td:last-child") == missed
    reason = browser.find("#misses td:last-child")
    assert reason.is_displayed()
    assert reason.rect["x"] + reason.rect["width"] < 1280
    assert browser.contrast() >= 4.5
