"""The review page in real headless Chromium, with a server that a test can stop and suspend."""

import shutil
import threading
import time

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService, Keys
from selenium.webdriver.common.by import By
from werkzeug.serving import make_server

from retag.review.reviewer import Reviewer
from retag.workdir.history.verdicts import read_verdicts
from retag.workdir.work import Work
from tests.helpers import wait_until
from tests.review.owner import Owner

VIEW = "section:not([hidden])"

# A request counts until its reply is read, so the count never shows zero within a chain of them.
COUNT_OPEN_REQUESTS = """{
    window.openRequests = 0;
    const counting = (call) => function (...values) {
        window.openRequests += 1;
        return call.apply(this, values).finally(() => (window.openRequests -= 1));
    };
    window.fetch = counting(fetch);
    Response.prototype.text = counting(Response.prototype.text);
}"""


class Server:
    def __init__(self, work):
        self.work, self.port, self.awake = work, 0, threading.Event()
        self.awake.set()
        self.start()

    def start(self):
        self.owner = Owner(Reviewer(Work.reading(self.work)))
        app = self.owner.client.application

        def when_awake(request, respond):
            self.awake.wait()
            return app(request, respond)

        self._server = make_server("127.0.0.1", self.port, when_awake, threaded=True)
        self.port = self._server.port
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.02,))
        self._thread.start()

    def stop(self):
        self.awake.set()
        self._server.shutdown()
        self._thread.join()
        self.owner.reviewer.close()


class Page:
    def __init__(self, browser, server):
        self.browser, self.server = browser, server

    def open(self, address=""):
        self.browser.get(f"http://127.0.0.1:{self.server.port}/#{address}")

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are displayed."""
        shown = "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
        return self.script(f"return {shown}.map((e) => e.alt ?? e.textContent)", selector)

    def shows(self, selector, text=""):
        wait_until(lambda: any(text in shown for shown in self.texts(selector)))

    def look_at(self, selector, seconds=0.35):
        """Wait until one picture has stayed long enough for the page to accept an answer to it."""
        loaded = "const e = document.querySelector(arguments[0]); return e?.naturalWidth && e"

        def has_stayed():
            if not (picture := self.script(loaded, selector)):
                return False
            time.sleep(seconds)
            return self.script(loaded, selector) == picture

        wait_until(has_stayed)

    def cards(self, look=0.35):
        """The photos on the cards, once a person has had the time to look at those in view."""
        loaded = """return [...document.querySelectorAll(arguments[0])]
            .every((e) => e.complete || e.getBoundingClientRect().top > innerHeight)"""
        self.look_at(f"{VIEW} .card img", look)
        wait_until(lambda: self.script(loaded, f"{VIEW} .card img"))
        return self.texts(f"{VIEW} .card img")

    def round(self):
        loaded = "return [...document.querySelectorAll('#round img')].every((e) => e.naturalWidth)"
        self.cards(0)
        wait_until(lambda: self.script(loaded))
        return self.cards(0.85)

    def click(self, selector, index=0):
        """Tries again if the page has drawn the element anew in the meantime."""
        self.shows(selector)
        try:
            self.all(selector)[index].click()
        except (IndexError, StaleElementReferenceException):
            self.click(selector, index)

    def press(self, *keys, shift=False):
        chain = ActionChains(self.browser, duration=0)
        if shift:
            chain.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            chain.send_keys(*keys).perform()

    def hold(self, key):
        for repeat in (False, *[True] * 10):
            event = {"type": "rawKeyDown", "key": key, "autoRepeat": repeat}
            self.browser.execute_cdp_cmd("Input.dispatchKeyEvent", event)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def stop_polling(self):
        """Put the tab in the background, and wait until no reply can still bring it news."""
        self.script("Object.defineProperty(document, 'hidden', { value: true })")
        wait_until(lambda: self.script("return window.openRequests") == 0)

    def saved(self):
        """The answers on the disk, once the page has nothing more to send."""
        wait_until(lambda: self.texts("#saving") != ["Saving…"])
        return {(v.photo, v.tag): v.present for v in read_verdicts(self.server.work)}


@pytest.fixture(scope="package")
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Chromium and its driver")
    options = ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    with Chrome(options, ChromeService(driver)) as browser:
        script = {"source": COUNT_OPEN_REQUESTS}
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", script)
        yield browser


@pytest.fixture
def page(browser, library):
    """A test fails if the page's code raises an error."""
    page = Page(browser, Server(library[1]))
    page.resize(1400, 900)
    yield page
    browser.get("about:blank")
    page.server.stop()
    assert not [entry for entry in browser.get_log("browser") if entry["source"] != "network"]
