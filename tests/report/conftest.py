import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver

from pipelines import report

FLAGS = [
    "headless",
    "disable-gpu",
    "disable-quic",
    "disable-dev-shm-usage",
    "no-first-run",
    "disable-background-networking",
    "disable-component-update",
    "disable-sync",
    "no-proxy-server",
    "host-resolver-rules=MAP * ~NOTFOUND",
    "window-size=1280,900",
]


@pytest.fixture(scope="session")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture
def page(browser):
    """Writes a run's report and opens it. Its script may neither fail nor load anything."""

    def opened(folder, *arguments):
        assert report.main([str(folder), *map(str, arguments)]) == 0
        browser.get(Path(folder, "report.html").as_uri())
        return browser

    yield opened
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
