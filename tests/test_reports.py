import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import circakit
from circakit import plots
from circakit.reports.pages import page_of
from circakit.timing.result import TimeStamps
from command_line import run
from made_up import clock_table, time_course

MARKUP = '</script><img src=x onerror="document.title=1">$\\frac$'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def test_a_report_of_twenty_thousand_genes_in_a_browser(browser, tmp_path):
    table = time_course(np.arange(0, 24, 4).repeat(3), 1, 19_999, peak=12)
    table.iloc[:, 4] += np.random.default_rng(1).normal(0, 2, len(table))
    table.insert(0, "symbol", ["Per1", "Per10", MARKUP, *table.index[3:]])
    table.iloc[0, 5] = np.nan
    table.to_csv(tmp_path / "a<b>.csv")
    run("detect", tmp_path / "a<b>.csv", "--report", tmp_path / "report.html")

    page, requests, errors = browser.new_context(offline=True).new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.goto((tmp_path / "report.html").as_uri())
    assert "'ZT4_5': it is labelled 4 h, but fits no time" in page.inner_text("aside")
    assert "a drift cannot be told" in page.inner_text("#notes")
    assert page.inner_text("#count") == "1 to 100 of 20,000"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3

    for _ in ("rising", "falling"):
        page.get_by_role("button", name="id", exact=True).first.click()
    assert page.inner_text("tbody td") == "g19999"
    page.click("#next")
    assert page.inner_text("tbody td") == "g19899"
    page.fill("#search", "per1")
    assert page.locator("tbody td:nth-child(2)").all_inner_texts() == ["Per1", "Per10"]
    page.click("tbody tr:nth-child(2)")
    assert (page.inner_text("#picked h3"), page.locator("circle").count()) == ("g1", 18)
    page.click("tbody tr:nth-child(1)")
    points = re.split("[ ,]", page.get_attribute("polyline", "points"))
    heights = -np.array(points[1::2], dtype=float)
    assert page.locator("circle").count() == 17
    assert heights.argmax() / 400 * 20 == pytest.approx(12, abs=1)

    page.fill("#search", "onerror")
    assert page.inner_text("tbody td:nth-child(2)") == MARKUP
    assert page.title() == "Rhythms: a<b>.csv"
    assert (errors, [url for url in requests if not url.startswith("data:")]) == ([], [page.url])


@pytest.mark.parametrize("analyse", [circakit.detection, circakit.comparison])
def test_plots_save_as_pdf_and_png_with_any_names(analyse, tmp_path):
    table, sheet = circakit.example()
    table.iloc[0, 0], sheet["condition"] = MARKUP, sheet.condition.replace("control", "_$\\x$")
    analysis = analyse(table, sheet)
    draws = (plots.p_value_histogram, plots.heat_map, plots.peak_dial, plots.sample_fit)
    for figure in [*(draw(analysis) for draw in draws), plots.fitted_curve(analysis, MARKUP)]:
        for kind, start in (("pdf", b"%PDF"), ("png", b"\x89PNG")):
            figure.savefig(tmp_path / f"figure.{kind}")
            assert (tmp_path / f"figure.{kind}").read_bytes().startswith(start)
    assert [text.get_text() for text in figure.legends[0].texts] == ["_$\\x$", "treated"]


def test_the_heat_map_is_ordered_by_peak():
    times, peaks = np.arange(0, 24, 2), [20, 4, 12]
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
        page_of(TimeStamps(shown)).save(tmp_path / "r.html", MARKUP)
        assert "<img src=x" not in (tmp_path / "r.html").read_text()
