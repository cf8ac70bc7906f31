"""The real command, in real processes, with things going wrong."""

import os
import resource
import signal

import pandas as pd
import pytest

from agqbench import run_config
from agqbench.support.seeds import derive_seed


@pytest.fixture
def unbroken(project):
    project.configure("[agq, 'puppet:Puppet']", repeats=5)
    run_config(project.config, out=project.folder / "unbroken", jobs=1)
    for seen in project.folder.glob("seen-*"):
        seen.unlink()
    return project.curves("unbroken")


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_goes_on_to_the_same_curves(project, unbroken, stop, code):
    (project.folder / "stall").touch()
    process = project.start("--jobs", "2", start_new_session=True)
    project.wait_for("stalled-*", 2)
    project.wait_for("results/mine/records/*/*.json")
    # A terminal sends Ctrl-C to the workers too. After kill -9 they must leave by themselves.
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == code
    assert "Traceback" not in output
    (project.folder / "stall").unlink()
    kept = len(project.wait_for("results/mine/records/*/*.json"))
    assert f"{15 - kept} new trials" in project.run("--jobs", "1")[1]
    assert project.curves() == unbroken


def test_a_run_that_cannot_write_says_so_and_goes_on_later(project, unbroken):
    project.run("--jobs", "1", "--repeats", "1")
    before = project.curves()

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    code, output = project.run("--jobs", "1", preexec_fn=no_room)
    assert (code, project.curves()) == (1, before)
    assert "Error:" in output
    assert not list(project.results.rglob(".draft*"))
    run_config(project.config, out=project.folder / "results", jobs=1)
    assert project.curves() == unbroken


def test_two_runs_on_one_folder(project, unbroken):
    processes = [project.start("--jobs", "1") for _ in range(2)]
    assert [(each.communicate(), each.returncode)[1] for each in processes] == [0, 0]
    assert project.curves() == unbroken


def test_an_exception_or_a_killed_worker_costs_only_its_own_repeat(project, unbroken):
    for fault, repeat in (("raise", 1), ("die", 4)):
        seed = derive_seed(derive_seed(0, "patients", repeat), "strategy")
        (project.folder / f"{fault}-{seed}").touch()
    code, output = project.run("--jobs", "2")
    assert code == 1
    assert "Puppet on patients, repeat 1 failed: RuntimeError: no luck (puppet.py, line" in output
    assert "Puppet on patients, repeat 4 failed: its worker was killed" in output
    repeats = pd.read_csv(project.results / "curves.csv").groupby("strategy").repeat.agg(set)
    assert repeats.to_dict() == {"agq": {0, 1, 2, 3, 4}, "Puppet": {0, 2, 3}}


def test_a_library_that_logs_does_not_change_our_warnings(project):
    helper = project.folder / "helper.py"
    helper.write_text(f"import logging\nlogging.info('loaded')\n{helper.read_text()}")
    project.configure("['puppet:Puppet']", "[gone.csv, patients.csv]", repeats=1)
    assert project.run("--jobs", "1")[1].startswith("Going on without a data set. ")
