"""The main path in Firefox, which Playwright can drive only in a build of its own."""

import csv
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.steps import LINKS, TRAITS
from tests.service.harness import PATIENCE, until

pytestmark = pytest.mark.services


@pytest.fixture
def firefox(tmp_path):
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    assert program, "This test needs Firefox on PATH."
    assert driver, "This test needs geckodriver on PATH."
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1200, 1000)
        yield browser


def test_from_files_to_a_reason_a_matrix_a_download_and_the_report(served, firefox, tmp_path):
    wait = WebDriverWait(firefox, PATIENCE, 0.1, [WebDriverException]).until

    def find(selector):
        return wait(lambda _: firefox.find_element(By.CSS_SELECTOR, selector))

    def click(words):
        path = f"//*[self::a or self::button][normalize-space()='{words}']"
        wait(lambda _: firefox.find_element(By.XPATH, path).click() or True)

    def sees(words):
        wait(lambda _: words in firefox.find_element(By.TAG_NAME, "body").text)

    firefox.get(str(served.http.base_url))
    for name, content in (LINKS, TRAITS):
        (tmp_path / name).write_bytes(content)
    find("input[type=file]").send_keys("\n".join(str(tmp_path / name) for name, _ in (LINKS, TRAITS)))
    sees("20 species, 64 links from resource to consumer")
    click("Find missing links")
    sees("Did traits help?")
    find("input[type=search]").send_keys("taxon k", Keys.ENTER)
    click("Its resources")
    sees("with Taxon K as the consumer")
    click("Why?")
    sees("recorded resources")
    click("Download CSV")
    [ranking] = until(lambda: [path for path in tmp_path.glob("pond-*-links.csv") if path.stat().st_size])
    assert len(list(csv.DictReader(ranking.read_text().splitlines()))) == 20 * 19 - 64
    click("Matrix")
    find(".grid").send_keys(Keys.DOWN, Keys.RIGHT)
    sees("Taxon A is eaten by Taxon B? Observed.")
    click("Sampling plan")
    sees("links to find from 10 consumers")
    click("Open the report")
    firefox.switch_to.window(wait(lambda _: firefox.window_handles[1:])[0])
    sees("The likeliest links")
