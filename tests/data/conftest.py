import pytest

from agqbench.data.options import ReadOptions
from agqbench.data.sources import DatasetLoader


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("AGQBENCH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("AGQBENCH_DATA_DIR", raising=False)


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def load(save):
    def load(content, name="table.csv", **options):
        return DatasetLoader(download=False).load(save(content, name), ReadOptions.parse(options))

    return load
