"""Chromium and Firefox, headless and offline, with what a test does to a page."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

PROGRAMS = {"chromium": "chromedriver", "firefox": "geckodriver"}
CLOSED_PORT = 9
# The worst contrast of any text with what lies behind it, as WCAG 2 defines it.
CONTRAST = """
const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
const light = (colour) => parts(colour).slice(0, 3).map((x) => x / 255)
  .map((x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4))
  .reduce((sum, x, i) => sum + x * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = (node) => {
  const own = node && getComputedStyle(node).backgroundColor;
  return !node ? "rgb(255, 255, 255)" : parts(own)[3] === 0 ? behind(node.parentElement) : own;
};
const ratios = [...document.body.querySelectorAll(":not(script, title, noscript, option)")]
  .filter((node) => node.placeholder || [...node.childNodes].some((own) => own.data?.trim()))
  .map((node) => {
    const style = getComputedStyle(node, node.placeholder ? "::placeholder" : null);
    const ratio = light(node.ownerSVGElement ? style.fill : style.color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  });
return Math.min(...ratios);
"""


def start(name, downloads):
    binary, driver = shutil.which(name), shutil.which(PROGRAMS[name])
    if not (binary and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} and its driver")
    os.environ["SE_OFFLINE"] = "true"
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = binary
        flags = ["headless", "disable-gpu", "disable-quic", "disable-background-networking"]
        flags += ["disable-component-update", f"proxy-server=127.0.0.1:{CLOSED_PORT}"]
        flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        for flag in flags:
            options.add_argument(f"--{flag}")
        allowed = {"profile.default_content_setting_values.automatic_downloads": 1}
        options.add_experimental_option(
            "prefs", {"download.default_directory": str(downloads), **allowed}
        )
        return Browser(webdriver.Chrome(options, webdriver.ChromeService(driver)), downloads)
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
    return Browser(webdriver.Firefox(options, webdriver.FirefoxService(driver)), downloads)


class Browser:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.script = driver, downloads, driver.execute_script

    def open(self, path, width=1280):
        self.driver.set_window_size(width, 1000)
        self.driver.get(path.as_uri())
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        each = "return [...document.querySelectorAll(arguments[0])].map((own) => own.textContent)"
        return self.script(each, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def column(self, name):
        place = self.texts("#headers th").index(name) + 1
        return self.texts(f"#results tbody td:nth-child({place})")

    def type(self, selector, text):
        self.find(selector).send_keys(webdriver.Keys.CONTROL, "a")
        self.find(selector).send_keys(webdriver.Keys.BACKSPACE, text)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def saved_by(self, selector):
        """The file that pressing Enter on this button gives."""
        for old in self.downloads.iterdir():
            old.unlink()
        self.find(selector).send_keys(webdriver.Keys.ENTER)

        def arrived(_):
            files = list(self.downloads.iterdir())
            whole = len(files) == 1 and files[0].suffix in (".tsv", ".svg", ".png")
            return whole and files[0].stat().st_size and files[0]

        return self.wait(arrived)

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.1, [FileNotFoundError]).until(condition)

    def contrast(self):
        return self.script(CONTRAST)
