"""Consoles, disks, signals and stored files as they really are. Each fault gets one clear line."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from agqbench import ActiveLearner, AgqbenchError, build_report, run_config
from agqbench.experiment.store import Store
from agqbench.report.contents import Report
from agqbench.report.study import Study
from agqbench.report.style import Chart
from agqbench.support.files import write_text
from tests.clinic import ask, patients
from tests.report.stores import falling, write_store

ODD_VALUES = [None, "x", -1, [], {}, [1], {"a": [1]}, True]


def start(*arguments, **popen):
    command = [sys.executable, "-m", "agqbench", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **popen)


def finish(process):
    output = process.communicate(timeout=120)[0].decode("cp1252")
    assert "Traceback" not in output, output
    return process.returncode, output


def test_a_console_without_a_character_gets_its_escape(tmp_path):
    write_store(tmp_path, {"sonar": {"pool": falling(0.1), "θ-small": falling(0.2)}})
    code, output = finish(
        start("report", tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    )
    assert (code, r"\u03b8-small" in output) == (0, True)


def test_a_closed_standard_input(journal):
    code, output = finish(
        start("ask", "patients.csv", "--target", "outcome", preexec_fn=lambda: os.close(0))
    )
    assert (code, output.count("\n"), "is closed" in output) == (1, 1, True)


@pytest.mark.parametrize("room", [1_000, 30_000])
def test_a_full_disk_while_writing_xlsx(journal, room):
    ask("--strategy", "al-us", typed=["ill"])
    patients(20 if room == 1_000 else 2_000).to_csv("new.csv", index=False)
    before = set(Path().iterdir())

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    code, output = finish(
        start("predict", journal, "new.csv", "--out", "o.xlsx", preexec_fn=fill_disk)
    )
    assert (code, output) == (1, "Error: cannot write o.xlsx: File too large.\n")
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("delay", [0, 0.1, 0.4])
def test_ctrl_c_while_workers_start(tmp_path, delay):
    process = start("run", "quick", "--jobs", 2, "--out", tmp_path, start_new_session=True)
    while len(psutil.Process(process.pid).children()) < 3:
        time.sleep(0.005)
    time.sleep(delay)
    os.killpg(process.pid, signal.SIGINT)
    assert finish(process)[0] == 130
    assert not list(tmp_path.rglob(".draft*"))


ABORTS = """
import contextlib, signal, time, joblib
from agqbench.support.processes import local_workers, spread

def calls():
    yield from [joblib.delayed(time.sleep)(5)] * 3
    signal.getsignal(signal.SIGINT)(signal.SIGINT, None)
    yield from [joblib.delayed(time.sleep)(5)] * 5

for _ in range(25):
    with contextlib.suppress(KeyboardInterrupt), local_workers():
        list(spread(calls(), 2))
print("all aborted")
"""


def test_ctrl_c_with_calls_that_no_worker_has_taken():
    done = subprocess.run([sys.executable, "-c", ABORTS], capture_output=True, text=True)
    assert (done.stdout, "Exception in thread" in done.stderr) == ("all aborted\n", False)


def test_the_draft_of_a_killed_process_goes_with_the_next_write(tmp_path):
    script = "import sys, pathlib; from agqbench.support.files import replacing\n"
    script += "with replacing(pathlib.Path('a')) as d: d.touch(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as writer:
        writer.stdout.readline()
        write_text("", tmp_path / "b")
        assert len(list(tmp_path.glob(".draft*"))) == 1
        writer.kill()
    write_text("", tmp_path / "b")
    assert list(tmp_path.iterdir()) == [tmp_path / "b"]


def test_an_interrupted_report_leaves_no_orphans(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    write_store(tmp_path, {"sonar": {"pool": falling(0.1), "agq": falling(0.2)}})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Chart, "write", interrupted)
        build_report(tmp_path)
    assert list(tmp_path.glob("tables/*agq*"))
    build_report(tmp_path, strategies=["pool"])
    assert not list(tmp_path.glob("tables/*agq*"))


@pytest.mark.parametrize(("module", "first_line"), [("statistics", ""), ("mine", "import select")])
def test_a_module_named_like_one_of_pythons_is_pointed_out(tmp_path, module, first_line):
    (tmp_path / "select.py").touch()
    (tmp_path / f"{module}.py").write_text(f"{first_line}\nclass NormalDist: pass\n")
    (tmp_path / "c.yaml").write_text(f"datasets: [vote]\nstrategies: ['{module}:NormalDist']")
    with pytest.raises(AgqbenchError, match=r"\.py is hidden by .* Rename it"):
        run_config(tmp_path / "c.yaml", out=tmp_path)


def misshapen(value):
    """Copies of some JSON, each with one part replaced or left out. Of a list, only its first."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield {other: part for other, part in value.items() if other != key}
            yield from (value | {key: part} for part in misshapen(value[key]))
    elif isinstance(value, list) and value:
        yield from ([part, *value[1:]] for part in misshapen(value[0]))


def count_refusals(path, contents, use):
    """Any other error fails the test."""
    refusals = 0
    for content in contents:
        path.write_text(content)
        try:
            use()
        except AgqbenchError:
            refusals += 1
    return refusals


@pytest.mark.parametrize("name", ["manifest.json", "record"])
def test_results_of_the_wrong_shape(tmp_path, name):
    config = tmp_path / "c.yaml"
    config.write_text("{repeats: 1, queries: 2, datasets: [vote], strategies: [al-us]}")
    (run,) = run_config(config, out=tmp_path, jobs=1)
    path = run.folder / (
        f"records/{run.manifest.series[0].key}/0.json" if name == "record" else name
    )
    content = json.loads(path.read_text())
    content.pop("origin", None)
    shapes = list(map(json.dumps, misshapen(content)))[::3]
    assert count_refusals(path, shapes, lambda: Report(Study(Store(run.folder).read())).tables) > 40


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["setup", "column", "table", "answer"])
def test_journal_lines_of_the_wrong_shape(journal, kind):
    def use():
        learner = ActiveLearner.load(journal)
        learner.predict(patients(2))
        return [f"{query} {answer}" for (query, answer), _ in learner.set_aside]

    patients(12, known=2).to_csv("patients.csv", index=False)
    ask("--strategy", "al-gqn", typed=["0.5"])
    lines = journal.read_text().splitlines()
    at = max(number for number, line in enumerate(lines) if json.loads(line)["type"] == kind)
    contents = (
        "\n".join([*lines[:at], json.dumps(each), *lines[at + 1 :], ""])
        for each in misshapen(json.loads(lines[at]))
    )
    assert count_refusals(journal, contents, use) > 20
