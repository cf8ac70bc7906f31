"""The real command, under its real server, in Chromium."""

import signal
from urllib.parse import urlsplit

import pytest

from tests.browser import CHROMIUM, DRIVER, chromium, next_page, press, resize, serving
from tests.clinic import lines_of

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and its driver")
ASK = "patients.csv", "--target", "outcome", "--option", "max_conditions=2"


def type_keys(browser, *keys):
    """To whatever has the focus."""
    with next_page(browser):
        webdriver.ActionChains(browser).send_keys(*keys).perform()


def click_again(browser, button):
    """The second half of a double click, which arrives after the page has changed."""
    browser.execute_script("addEventListener('submit', () => window.wasSent = true)")
    box = button.rect
    place = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": 2}
    for kind in "mousePressed", "mouseReleased":
        browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **place})
    return browser.execute_script("return document.activeElement == arguments[0]", button)


def test_an_interview_by_keyboard_mouse_and_phone_outlasts_a_restart(journal):
    keys = webdriver.Keys
    with chromium() as browser:
        resize(browser, 1000, 900)
        with serving(*ASK) as (address, _):
            browser.get(address)
            type_keys(browser, "about 30%", keys.ENTER)
            type_keys(browser, keys.ARROW_UP * 2, keys.ENTER)
            type_keys(browser, keys.TAB * 3, keys.ENTER)  # Past Save and the previous answer.
            with next_page(browser):
                slider = browser.find_element("css selector", "[type=range]")
                slider.send_keys(keys.END, keys.ARROW_LEFT, keys.ENTER)
            assert click_again(browser, browser.find_element("name", "choice"))
            assert not browser.execute_script("return window.wasSent")
            title = browser.title
            browser.refresh()
            assert browser.title == title
            assert browser.get_log("browser") == []

        with serving(*ASK, port=urlsplit(address).port) as (_, server):
            type_keys(browser, "70%", keys.ENTER)
            resize(browser, 340, 700)
            for tab in "Add a rule", "Learned", "Question", "Answers":
                press(browser, tab)
                assert browser.execute_script("return document.documentElement.scrollWidth") <= 340
            press(browser, "30% ill")
            press(browser, "Half")
            server.send_signal(signal.SIGTERM)
            assert "The model rests on 4 answers" in server.stdout.read()
            assert server.wait() == 0

    shares = [line["answer"]["ill"] for line in lines_of(journal, "answer")]
    assert shares == [0.3, 0.6, 0.99, 0.7]
    assert [line["number"] for line in lines_of(journal, "skip")] == [3]
    assert [line["answer"] for line in lines_of(journal, "change")] == [{"ill": 0.5}]
