"""Make docs/page.png: `python -m scripts.picture_page`, with Chromium and its driver installed."""

import tempfile
from contextlib import chdir
from io import BytesIO
from pathlib import Path

from PIL import Image

from tests.browser import chromium, press, resize, serving
from tests.clinic import patients

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "page.png"
DESKTOP, PHONE, HEIGHT, GAP = 820, 360, 770, 6
SCALE = 2
ASK = ["patients.csv", "--target", "outcome", "--questions", "10"]


def screenshot(browser, width: int) -> Image.Image:
    resize(browser, width, HEIGHT, SCALE)
    return Image.open(BytesIO(browser.get_screenshot_as_png()))


if __name__ == "__main__":
    picture = Image.new("RGB", (SCALE * (DESKTOP + GAP + PHONE), SCALE * HEIGHT), "#d5d8d2")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        patients(800, known=2).to_csv("patients.csv", index=False)
        with serving(*ASK) as (address, _), chromium() as browser:
            browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
            browser.get(address)
            press(browser, "25%")
            picture.paste(screenshot(browser, DESKTOP))
            press(browser, "10%")
            picture.paste(screenshot(browser, PHONE), (SCALE * (DESKTOP + GAP), 0))
    picture.quantize(128, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(PICTURE)
