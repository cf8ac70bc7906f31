"""A real Dask scheduler and workers, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import agqbench
from agqbench import run_config


class Cluster:
    def __init__(self, project):
        self.project, self.processes = project, []
        self.home = project.folder / "elsewhere"
        self.home.mkdir()
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", "at.json")
        (file,) = project.wait_for("elsewhere/at.json")
        while not (text := file.read_text()).endswith("}"):
            pass
        self.address = json.loads(text)["address"]

    def start(self, *arguments, **environment):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *options]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, cwd=self.home, env=os.environ | environment, **quiet)
        self.processes.append(process)
        return process

    def add_worker(self, **environment):
        return self.start("worker", self.address, "--nthreads", "1", "--no-nanny", **environment)


@pytest.fixture
def cluster(project):
    project.configure("[agq, 'puppet:Puppet']", repeats=6)
    (project.folder / "scores.py").write_text("def hits(a, b):\n    return (a == b).mean()\n")
    project.config.write_text(project.config.read_text() + "metrics: ['scores:hits']\n")
    cluster = Cluster(project)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_curves_of_a_local_run(project, cluster):
    workers = [cluster.add_worker() for _ in range(2)]
    (project.folder / "stall").touch()
    process = project.start("--scheduler", cluster.address)
    stalled = project.wait_for("stalled-*", 2)
    assert {path.name for path in stalled} == {f"stalled-{worker.pid}" for worker in workers}
    workers[0].send_signal(signal.SIGKILL)
    (project.folder / "stall").unlink()
    output = process.communicate(timeout=240)[0]
    assert process.returncode == 0, output
    run_config(project.config, out=project.folder / "local", jobs=1)
    assert project.curves() == project.curves("local")


def test_losing_the_scheduler_is_a_clear_error(project, cluster):
    cluster.add_worker()
    (project.folder / "stall").touch()
    process = project.start("--scheduler", cluster.address)
    project.wait_for("stalled-*")
    cluster.scheduler.kill()
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 1
    assert "lost the scheduler" in output
    assert "Traceback" not in output


def test_a_worker_with_other_code_is_refused(project, cluster):
    copy = shutil.copytree(Path(agqbench.__file__).parent, cluster.home / "agqbench")
    with (copy / "learners" / "examples.py").open("a") as source:
        source.write("_MOST_EXAMPLES = 3\n")
    cluster.add_worker(PYTHONPATH=str(cluster.home))
    code, output = project.run("--scheduler", cluster.address)
    assert code == 1
    assert "has other code than this machine" in output


def test_a_worker_with_another_version_is_refused(project, cluster):
    metadata = cluster.home / "site" / "agqbench-9.9.dist-info" / "METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Metadata-Version: 2.1\nName: agqbench\nVersion: 9.9\n")
    cluster.add_worker(PYTHONPATH=str(cluster.home / "site"))
    code, output = project.run("--scheduler", cluster.address)
    assert code == 1
    assert "has agqbench 9.9" in output


def test_an_unreachable_scheduler_is_a_clear_error(project):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        code, output = project.run("--scheduler", f"127.0.0.1:{not_listening.getsockname()[1]}")
    assert code == 1
    assert "cannot reach a Dask scheduler" in output
