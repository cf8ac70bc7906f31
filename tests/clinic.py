"""A made-up clinic whose true rule is known, and ways to drive the commands on it."""

import json

import numpy as np
import pandas as pd
from click.testing import CliRunner

from agqbench import Kind
from agqbench.cli import main

FEATURES = ["age", "bmi", "smoker", "pain"]


def patients(rows=120, seed=1, first=1, known=None):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "patient_id": [f"P{number:04}" for number in range(first, first + rows)],
            "age": rng.integers(20, 90, rows),
            "bmi": rng.normal(27, 4, rows).round(1),
            "smoker": rng.choice(["yes", "no"], rows),
            "pain": rng.choice(["none", "mild", "severe"], rows),
        }
    )
    frame["outcome"] = np.where((frame.age > 50) & (frame.pain != "none"), "ill", "well")
    frame.loc[rng.random(rows) < 0.05, "bmi"] = np.nan
    if known is not None:
        frame["outcome"] = frame.outcome.where(frame.groupby("outcome").cumcount() < known)
    return frame


def truthful(query, frame):
    """What someone who knows every outcome of `frame` would answer."""
    if query.kind is Kind.LABEL:
        return frame.outcome.iloc[query.row]
    outcomes = frame.outcome[query.matches(frame)]
    if query.kind is Kind.ANY:
        return bool((outcomes == query.about).any())
    if query.about:
        return float((outcomes == query.about).mean())
    return outcomes.value_counts(normalize=True).to_dict()


def teach(learner, frame, answers):
    for _ in range(answers):
        query = learner.ask()
        learner.tell(query, truthful(query, frame))
    return learner


def run(*arguments, typed=(), succeeds=True):
    result = CliRunner().invoke(
        main,
        list(map(str, arguments)),
        input="".join(f"{line}\n" for line in typed),
        catch_exceptions=False,
    )
    assert (result.exit_code == 0) == succeeds, result.output
    return result.output


def ask(*arguments, **keywords):
    return run("ask", "patients.csv", "--target", "outcome", *arguments, **keywords)


def questions(output):
    return [line for line in output.splitlines() if line.startswith("Question")]


def lines_of(journal, kind):
    lines = map(json.loads, journal.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line["type"] == kind]
