"""Serve `ask --web` from the installed package, in a given folder, and use every page once."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import requests

from agqbench import load_dataset

folder = Path(sys.argv[1])
load_dataset("diabetes")[0].to_csv(folder / "cases.csv", index=False)
command = ["-m", "agqbench", "ask", "cases.csv", "--target", "outcome", "--positive", "ill"]
command += ["--web", "--port", "0"]
with subprocess.Popen([sys.executable, *command], cwd=folder, stdout=subprocess.PIPE) as server:
    try:
        address = next(line for line in server.stdout if b"http://" in line).decode().strip()
        browser = requests.Session()
        browser.trust_env = False  # No proxy.
        question = re.search('name="question" value="(.*?)"', browser.get(address).text)[1]
        page = browser.post(address, {"question": question, "answer": "80%"}).text
        assert "Saved: 80% ill" in page, page
        for link in re.findall('(?:href|src)="(.*?)"', page):
            browser.get(urljoin(address, link)).raise_for_status()
    finally:
        server.kill()
