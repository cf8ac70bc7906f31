"""Compare C45Classifier with Weka's J48, row by row. Fails below 99% agreement.

Both train on the even rows of each ARFF file and predict the odd ones.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from agqbench import C45Classifier, load_dataset

REQUIRED_AGREEMENT = 0.99
TOLERANCE = 1e-6


def agreement(path: Path, classpath: str) -> tuple[int, int, int, int]:
    """Rows that agree, rows compared, our leaves and J48's."""
    X, y = load_dataset(path)
    command = ["java", "-cp", classpath, "J48Reference", str(path)]
    leaves, *rows = subprocess.check_output(command, text=True).splitlines()
    tree = C45Classifier().fit(X[::2], y[::2])
    ours = np.zeros((len(rows), len(y.cat.categories)))
    ours[:, y.cat.categories.get_indexer(tree.classes_)] = tree.predict_proba(X[1::2])
    agrees = np.abs(ours - np.loadtxt(rows, ndmin=2)).max(axis=1) < TOLERANCE
    return int(agrees.sum()), len(agrees), tree.get_n_leaves(), int(leaves)


def has_nominal_class_and_no_text(path: Path) -> bool:
    lines = path.read_text(encoding="latin-1").lower().splitlines()
    declarations = [line.strip() for line in lines if line.startswith("@attribute")]
    return "{" in declarations[-1] and not any(each.endswith(" string") for each in declarations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of ARFF files")
    parser.add_argument("--peers", type=Path, required=True, help="holds J48Reference.java")
    parser.add_argument("--weka-jar", required=True)
    arguments = parser.parse_args()
    paths = [path for folder in arguments.folders for path in sorted(folder.glob("*.arff"))]
    agreed = compared = 0
    with tempfile.TemporaryDirectory() as classes:
        source = arguments.peers / "J48Reference.java"
        subprocess.run(["javac", "-cp", arguments.weka_jar, "-d", classes, source], check=True)
        for path in filter(has_nominal_class_and_no_text, paths):
            same, rows, ours, theirs = agreement(path, f"{arguments.weka_jar}:{classes}")
            print(f"{path.name:26} {same:5}/{rows:<5} rows agree; {ours} leaves, J48 has {theirs}")
            agreed, compared = agreed + same, compared + rows
    print(f"{agreed:,} of {compared:,} rows have J48's probabilities, to within {TOLERANCE}")
    if not compared or agreed < REQUIRED_AGREEMENT * compared:
        sys.exit("conformance failed")


if __name__ == "__main__":
    main()
