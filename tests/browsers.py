"""Chromium and Firefox, headless and offline, with what a test does to a page."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {"chromium": "chromedriver", "firefox": "geckodriver"}
# The browsers' proxy is this port, on which nothing listens, so that they reach no network.
CLOSED_PORT = 9
# The worst contrast of any text with what lies behind it, as WCAG 2 defines it.
CONTRAST = """
const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
const luminance = (colour) => channels(colour).slice(0, 3).map((x) => x / 255)
  .map((x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4))
  .reduce((sum, x, i) => sum + x * [0.2126, 0.7152, 0.0722][i], 0.05);
const background = (node) => {
  if (!node) return "rgb(255, 255, 255)";
  const colour = getComputedStyle(node).backgroundColor;
  const transparent = channels(colour)[3] === 0;
  return transparent ? background(node.parentElement) : colour;
};
const ratios = [...document.body.querySelectorAll(":not(script, title, noscript, option)")]
  .filter((node) => node.placeholder || [...node.childNodes].some((child) => child.data?.trim()))
  .map((node) => {
    const style = getComputedStyle(node, node.placeholder ? "::placeholder" : null);
    const ink = node.ownerSVGElement ? style.fill : style.color;
    const ratio = luminance(ink) / luminance(background(node));
    return Math.max(ratio, 1 / ratio);
  });
return Math.min(...ratios);
"""


def start(name, downloads):
    """Start a browser that saves into `downloads`. Without it, skip the test, or fail in CI."""
    binary = shutil.which(name)
    driver = shutil.which(PROGRAMS[name])
    if not (binary and driver):
        message = f"needs {name} and its driver"
        if os.environ.get("CI"):
            pytest.fail(message)
        pytest.skip(message)
    os.environ["SE_OFFLINE"] = "true"
    if name == "chromium":
        return Browser(_start_chromium(binary, driver, downloads), downloads)
    return Browser(_start_firefox(driver, downloads), downloads)


def _start_chromium(binary, driver, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    flags = ["headless", "disable-gpu", "disable-quic", "disable-background-networking"]
    flags += ["disable-component-update", f"proxy-server=127.0.0.1:{CLOSED_PORT}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium will not start as root without it.
    for flag in flags:
        options.add_argument(f"--{flag}")
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _start_firefox(driver, downloads):
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
    }
    for scheme in ("http", "ssl"):
        preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
        preferences[f"network.proxy.{scheme}_port"] = CLOSED_PORT
    for key, value in preferences.items():
        options.set_preference(key, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


class Browser:
    """A Selenium driver, with shorthands for what the tests do. Selectors are CSS."""

    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads
        self.script = driver.execute_script

    def open(self, path, width=1280):
        self.driver.set_window_size(width, 1000)
        self.driver.get(path.as_uri())
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        """List the text of every element that matches."""
        code = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.script(code, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def column(self, name):
        """List the cells now shown in one column of the results."""
        number = self.texts("#headers th").index(name) + 1
        return self.texts(f"#results tbody td:nth-child({number})")

    def type(self, selector, text):
        """Replace what a box holds, by typing."""
        self.find(selector).send_keys(webdriver.Keys.CONTROL, "a")
        self.find(selector).send_keys(webdriver.Keys.BACKSPACE, text)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def saved_by(self, selector):
        """Press Enter on this button, and return the path of the file that it downloads."""
        for old in self.downloads.iterdir():
            old.unlink()
        self.find(selector).send_keys(webdriver.Keys.ENTER)

        def arrived(_):
            files = list(self.downloads.iterdir())
            # A download in progress has another suffix, or an empty file beside it.
            if len(files) != 1 or files[0].suffix not in (".tsv", ".svg", ".png"):
                return None
            return files[0] if files[0].stat().st_size else None

        return self.wait(arrived)

    def wait(self, condition):
        """Poll `condition` for up to a minute, and return its first true value."""
        waiting = WebDriverWait(
            self.driver, timeout=60, poll_frequency=0.1, ignored_exceptions=[FileNotFoundError]
        )
        return waiting.until(condition)

    def contrast(self):
        """Measure the lowest contrast ratio of any text on the page."""
        return self.script(CONTRAST)
