"""Interviews with an expert who knows every row."""

import numpy as np

from agqbench import ActiveLearner


def start(X, y, labelled=0, strategy="region", **options):
    known = y.where(np.arange(len(y)) < labelled)
    return ActiveLearner(X, known, strategy, classes=sorted(set(y)), **options)


def true_answer(learner, query, y):
    if query.row is not None:
        return y.iloc[query.row]
    members = y[query.matches(learner.problem.table)]
    named = {query.about, members.mode()[0]} if y.nunique() > 2 else {query.about}
    shares = {name: float((members == name).mean()) for name in sorted(named)}
    return shares if len(shares) > 1 else shares[query.about]


def interview(learner, y, questions):
    asked = []
    while len(asked) < questions and (query := learner.ask()) is not None:
        learner.tell(query, true_answer(learner, query, y))
        asked.append(query)
    return asked


def chances(learner, X, name):
    return np.asarray(learner.predict_proba(X))[:, learner.problem.labels.classes.index(name)]


def error(learner, X, y):
    predicted = np.asarray(learner.predict_proba(X)).argmax(axis=1)
    return np.mean(np.array(learner.problem.labels.classes)[predicted] != y)
