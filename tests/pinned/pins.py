"""What each method computes today, kept in curves.json. Run this module to pin it anew."""

import json
import shutil
import tempfile
from pathlib import Path

import pandas as pd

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
                "error": points.error.round(6).tolist(),
                "log_loss": points.log_loss.round(6).tolist(),
            }
    return found


def main():
    with tempfile.TemporaryDirectory() as folder:
        found = measure(Path(folder))
    lines = [f"{json.dumps(name)}: {json.dumps(pin)}" for name, pin in found.items()]
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
