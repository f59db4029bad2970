"""The review page, in real headless Chromium."""

import json
import shutil

import pytest
from selenium.webdriver import Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.common.by import By

from tests.helpers import wait_until

TAG = "<b>stars</b>"


@pytest.fixture
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Chromium and its driver")
    options = ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,900"):
        options.add_argument(flag)
    with Chrome(options, ChromeService(driver)) as browser:
        browser.implicitly_wait(30)
        yield browser


def test_answers_survive_a_reload_and_reach_the_export(
    retag, library, reviewing, browser, tmp_path
):
    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    def wait_for(selector, text):
        script = "return document.querySelector(arguments[0]).textContent"
        wait_until(lambda: browser.execute_script(script, selector).startswith(text))

    work = library[1]
    with reviewing(work) as address:
        assert address.startswith("http://127.0.0.1:")
        browser.get(address)
        wait_for("#progress", "0 reviewed")
        find("#search")[0].send_keys("stars", Keys.ENTER)
        wait_for("#tag", TAG)  # as text: markup would have lost its brackets
        photos = [image.get_attribute("alt") for image in find(".card img")[:4]]
        wait_until(lambda: find(".card img")[0].get_property("naturalWidth"))
        assert len(find("#why .alike img")) == 6

        browser.switch_to.active_element.send_keys("a", "r")
        find(".card .yes")[2].click()
        find("#threshold")[0].send_keys(Keys.HOME)
        find("#reject-all")[0].click()
        wait_for("#views [data-view=add] span", "0")
        find("#undo")[0].click()
        wait_for("#notice", "Undid")
        wait_for("#progress", "3 reviewed")

        browser.refresh()
        wait_for("#views [data-view=reviewed] span", "3")
        assert find(".card img")[0].get_attribute("alt") == photos[3]
        assert not browser.get_log("browser")

    retag("export", "--work", work, "--jsonl", tmp_path / "out.jsonl", "--changes", "reviewed")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    tags = {row["photo"]: row["tags"] for row in rows}
    assert [TAG in tags[photo] for photo in photos] == [True, False, True, False]
