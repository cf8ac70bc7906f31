import os
import subprocess
import sys

import pytest

HEADER = "from agqbench.support.compiled import kernel, subkernel\n"
CALLER = HEADER + "from callee import step\n@kernel\ndef run(x):\n    return step(x)\n"
USE = "from caller import run; print(run(1), sum(run.stats.cache_hits.values()))"


@pytest.fixture
def start(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "caller.py").write_text(CALLER)

    def start(added, cache=tmp_path / "cache"):
        (source / "callee.py").write_text(
            f"{HEADER}@subkernel\ndef step(x):\n    return x + {added}\n"
        )
        environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
        return lambda: subprocess.Popen(
            [sys.executable, "-B", "-c", USE],
            cwd=source,
            env=environment | {"AGQBENCH_CACHE_DIR": str(cache)},
            stdout=subprocess.PIPE,
            text=True,
        )

    return start


def output(process):
    return process.communicate()[0].split()


def test_parallel_processes_leave_a_sound_cache_and_write_nothing_beside_the_source(
    start, tmp_path
):
    launch = start(1)
    assert [output(each)[0] for each in [launch(), launch(), launch()]] == ["2"] * 3
    assert output(launch()) == ["2", "1"]
    assert {path.name for path in (tmp_path / "source").iterdir()} == {"caller.py", "callee.py"}


def test_an_edited_callee_is_never_stale(start):
    assert output(start(1)()) == ["2", "0"]
    assert output(start(2)()) == ["3", "0"]


def test_kernels_run_without_a_writable_cache(start, tmp_path):
    (tmp_path / "file").touch()
    assert output(start(1, cache=tmp_path / "file" / "cache")())[0] == "2"
    assert not list((tmp_path / "source").rglob("*.nb?"))


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", ["cut", "flipped", "unwritable"])
def test_a_damaged_cache_costs_one_compilation(start, tmp_path, pattern, damage):
    launch = start(1)
    output(launch())
    (path,) = (tmp_path / "cache").rglob(pattern)
    content = path.read_bytes()
    middle = len(content) // 2
    if damage == "unwritable":
        path.unlink()
        path.mkdir()
    else:
        path.write_bytes(
            content[:middle]
            + (b"\xff" * 99 + content[middle + 99 :] if damage == "flipped" else b"")
        )
    assert output(launch()) == ["2", "0"]
    assert output(launch()) == ["2", "0" if damage == "unwritable" else "1"]
