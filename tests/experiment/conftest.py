import json
import subprocess
import sys
import textwrap
import time

import pandas as pd
import pytest

from agqbench import run_config
from tests.tasks import patients

# A strategy that a test can stall, break or kill through the files beside it.
PUPPET = """
import os, signal, time
from pathlib import Path
from agqbench import RowStrategy
from helper import pick

class Puppet(RowStrategy):
    def choose(self, pool):
        folder = Path(os.environ["PUPPET_FOLDER"])
        seed = str(self.problem.seed)
        (folder / f"seen-{seed}").touch()
        while (folder / "stall").exists() and len(list(folder.glob("seen-*"))) > 2:
            (folder / f"stalled-{os.getpid()}").touch()
            time.sleep(0.05)
        if (folder / f"raise-{seed}").exists():
            raise RuntimeError("no luck")
        if (folder / f"die-{seed}").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        return pick(pool)
"""


class Project:
    """A user's folder, with a table, a config and a strategy of their own."""

    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "mine.yaml"
        self.results = folder / "results" / "mine"
        X, y = patients()
        X.assign(outcome=y).to_csv(folder / "patients.csv", index=False)
        (folder / "puppet.py").write_text(PUPPET)
        (folder / "helper.py").write_text("def pick(pool):\n    return pool[0]\n")
        self.configure()

    def configure(self, strategies="[pool, agq]", datasets="[patients.csv]", repeats=3):
        self.config.write_text(
            f"repeats: {repeats}\nqueries: 4\ndatasets: {datasets}\nstrategies: {strategies}\n"
        )

    def start(self, *options, **popen):
        command = [sys.executable, "-m", "agqbench", "run", self.config, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, **pipes, **popen)

    def run(self, *options, **popen):
        process = self.start(*options, **popen)
        output = process.communicate(timeout=240)[0]
        assert "Traceback" not in output, output
        return process.returncode, output

    def curves(self, out="results"):
        return (self.folder / out / "mine" / "curves.csv").read_text()

    def wait_for(self, pattern, count=1):
        deadline = time.monotonic() + 240
        while len(found := sorted(self.folder.glob(pattern))) < count:
            assert time.monotonic() < deadline, f"{pattern} never appeared"
            time.sleep(0.05)
        return found


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PUPPET_FOLDER", str(tmp_path))
    return Project(tmp_path)


class Bench:
    """Configs run in this process, on two small tables."""

    def __init__(self, folder):
        self.folder = folder
        for name, classes in (("patients", 2), ("three", 3)):
            X, y = patients(80, classes)
            X.assign(outcome=y).to_csv(folder / f"{name}.csv", index=False)

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text))

    def config(self, **keys):
        """A key that is None is left out."""
        usual = {"repeats": 1, "queries": 3, "datasets": ["patients.csv"], "strategies": ["al-us"]}
        given = {key: value for key, value in (usual | keys).items() if value is not None}
        self.write("mine.yaml", json.dumps(given))
        return self.folder / "mine.yaml"

    def run(self, out="results", options=None, **keys):
        (outcome,) = run_config(self.config(**keys), out=self.folder / out, jobs=1, **options or {})
        assert not outcome.problems
        return outcome

    def read(self, name, out="results"):
        frame = pd.read_csv(self.folder / out / "mine" / f"{name}.csv")
        return frame.drop(columns="seconds", errors="ignore")


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
