"""`ask --web` in a process of its own, and a Chromium that fetches nothing."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = [
    "--headless=new",
    "--no-sandbox",  # It cannot be had as root, and the browser sees only our own pages.
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def serving(*arguments, port=0):
    """Yields the page's address and the process."""
    command = [sys.executable, "-m", "agqbench", "ask", *arguments, "--web", "--port", str(port)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield next(line for line in server.stdout if "http://" in line).strip(), server
        finally:
            server.kill()


def chromium():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(DRIVER))


def resize(browser, width, height, scale=1):
    metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 600}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


@contextmanager
def next_page(browser):
    """Waits for the page that the block's click or key leads to."""
    from selenium.common import WebDriverException
    from selenium.webdriver.support.wait import WebDriverWait

    browser.execute_script("window.isOld = true")
    yield
    has_loaded = "return !window.isOld && document.readyState == 'complete'"
    waiting = WebDriverWait(browser, 60, 0.02, [WebDriverException])
    waiting.until(lambda _: browser.execute_script(has_loaded))


def press(browser, label):
    with next_page(browser):
        path = f'(//button | //a)[contains(normalize-space(), "{label}")]'
        browser.find_element("xpath", path).click()
