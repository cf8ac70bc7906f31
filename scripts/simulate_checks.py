"""How far a check's estimates are from the truth, over many checks, for docs/model.md.

Half of the rows are drawn for a model of 10 answers. Then it gets 10 more, the other half is drawn
for the new model, and all are scored against it.
"""

import numpy as np
import pandas as pd

from agqbench import ActiveLearner, load_dataset
from agqbench.interview.checking import draw, favour_of, levelled
from agqbench.interview.scores import score

CHECKS = 1_000
SIZES = 40, 150


def tables() -> dict[str, tuple[pd.DataFrame, pd.Series]]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(5_000, 10))).add_prefix("x")
    box = (X.x0 > 1.2) & (X.x1 < -0.8)
    noisy = X.x0 + X.x1 + X.x2 + rng.normal(size=len(X)) > 3.8
    made = {"generated: a box": box, "generated: a noisy sum": noisy}
    return {
        "diabetes": load_dataset("diabetes"),
        **{name: (X, is_it.map({True: "yes", False: "no"})) for name, is_it in made.items()},
    }


def taught(learner: ActiveLearner, X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    for _ in range(10):
        query = learner.ask()
        rows = query.matches(X) if query.row is None else [query.row]
        learner.tell(query, float((y.to_numpy()[rows] == query.about).mean()))
    return learner.predict_proba(X)


def simulate(name: str, X: pd.DataFrame, y: pd.Series) -> None:
    learner = ActiveLearner(X, classes=sorted(set(y)))
    classes, truth = list(learner.classes_), pd.Index(learner.classes_).get_indexer(y)
    earlier, later = taught(learner, X, y), taught(learner, X, y)
    favours = [favour_of(each.argmax(axis=1), each) for each in (earlier, later)]
    predicted, rare, rng = (
        later.argmax(axis=1),
        np.bincount(truth).argmin(),
        np.random.default_rng(1),
    )
    true = score(truth, predicted, later, classes)
    for size in SIZES:
        checks = []
        for _ in range(CHECKS):
            drawn = draw(favours[0], rng.random(size // 2))
            is_left = ~np.isin(np.arange(len(X)), [*drawn])
            drawn |= draw(favours[1] * is_left, rng.random(size // 2))
            rows, weights = [*drawn], levelled(np.array([*drawn.values()]), len(X))
            checks.append(score(truth[rows], predicted[rows], later[rows], classes, weights))
        cases = np.mean([each.classes[rare].rows for each in checks])
        cells = [name, f"{np.mean(truth == rare):.1%}", str(size), f"{cases:.0f}"]
        for pick in (lambda each: each.accuracy, lambda each: each.classes[rare].recall):
            value, low, high = np.array([found for found in map(pick, checks) if found]).T
            wanted = pick(true).value
            cells.append(f"{wanted:.1%}, {value.mean():.1%}")
            cells.append(f"{np.mean((low <= wanted) & (wanted <= high)):.1%}")
            cells.append(f"{100 * np.mean(high - low):.0f}")
        aucs = [each.auc for each in checks if each.auc is not None]
        print("|", " | ".join([*cells, f"{true.auc:.2f}, {np.mean(aucs):.2f}"]), "|", flush=True)


if __name__ == "__main__":
    for name, (X, y) in tables().items():
        simulate(name, X, y)
