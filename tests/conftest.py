import pytest
from hypothesis import settings

from tests.clinic import patients

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def journal(tmp_path, monkeypatch):
    """Work in a folder that holds patients.csv; this is where its journal goes."""
    monkeypatch.chdir(tmp_path)
    patients(known=2).to_csv("patients.csv", index=False)
    return tmp_path / "patients.journal.jsonl"
