"""What each method computes today, kept in curves.json. Run this module to pin it anew."""

import json
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest

from agqbench import run_config
from tests.tasks import patients

FOLDER = Path(__file__).parent
PINS = FOLDER / "curves.json"


def measure(folder):
    """For each strategy and data set: its curves, and last the scores with every label known."""
    for name, classes in (("two", 2), ("three", 3)):
        X, y = patients(classes=classes)
        X.assign(outcome=y).to_csv(folder / f"{name}-classes.csv", index=False)
    found = {}
    for outcome in run_config(shutil.copy(FOLDER / "methods.yaml", folder), out=folder, jobs=1):
        assert not outcome.problems
        infos = {info.label: info for info in outcome.manifest.strategies}
        ceilings = pd.read_csv(outcome.folder / "ceilings.csv").groupby(["dataset", "learner"])
        curves = pd.read_csv(outcome.folder / "curves.csv").groupby(["dataset", "strategy"])
        for (dataset, label), curve in curves:
            points = pd.concat([curve, ceilings.get_group((dataset, infos[label].learner))])
            found[f"{label} on {dataset}"] = {
                "versions": infos[label].versions,
                "error": points.error.round(6).tolist(),
                "log_loss": points.log_loss.round(6).tolist(),
            }
    return found


def agree(one, other):
    return all(one[name] == pytest.approx(other[name], abs=2e-3) for name in ("error", "log_loss"))


def changed_unannounced(pinned, found):
    return [
        name
        for name in pinned.keys() & found.keys()
        if pinned[name]["versions"] == found[name]["versions"]
        and not agree(pinned[name], found[name])
    ]


def main():
    with tempfile.TemporaryDirectory() as folder:
        found = measure(Path(folder))
    if changed := changed_unannounced(json.loads(PINS.read_text()), found):
        raise SystemExit(f"These changed, so raise a method_version first: {changed}")
    lines = [f"{json.dumps(name)}: {json.dumps(pin)}" for name, pin in found.items()]
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
