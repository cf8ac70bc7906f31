import pytest

from tests.interview.clinic import patients


@pytest.fixture
def journal(tmp_path, monkeypatch):
    """Work in a folder that holds patients.csv; this is where its journal goes."""
    monkeypatch.chdir(tmp_path)
    patients(known=2).to_csv("patients.csv", index=False)
    return tmp_path / "patients.journal.jsonl"
