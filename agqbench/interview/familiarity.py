"""Which rows of a table an interview has seen, so that accuracy is measured on the others."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np
import pandas as pd

from agqbench.carry_over import most_typos
from agqbench.data.labels import UNKNOWN
from agqbench.loop import ActiveLearner
from agqbench.support.arrays import Floats, Ints


class Familiarity(IntEnum):
    NEW = 0
    UNLABELLED = 1
    """In the interview's table, without a class."""
    TAUGHT = 2
    """Its class was known, or a question was made from it."""


def familiarity(learner: ActiveLearner, values: Floats, ids: Mapping[str, Sequence[str]]) -> Ints:
    """For rows encoded like the learner's table. In doubt, a row counts as seen."""
    known = learner.problem.table.values
    taught = learner.problem.labels.codes != UNKNOWN
    asked = [query.row for query, answer in learner.history if answer and query.row is not None]
    taught[asked] = True
    levels = np.where(taught, Familiarity.TAUGHT, Familiarity.UNLABELLED)
    by_values = pd.Series(levels).groupby(_digests(known)).max()

    def of_equal_rows(rows: Floats) -> Ints:
        return by_values.reindex(_digests(rows), fill_value=Familiarity.NEW).to_numpy()

    if not ids:
        return of_equal_rows(values)
    order = np.argsort(levels, kind="stable")
    known_ids = _id_digests({name: learner.snapshot.identifiers[name] for name in ids})
    by_id = pd.Series(order).groupby(known_ids[order]).last()
    namesakes = by_id.reindex(_id_digests(ids), fill_value=-1).to_numpy()
    # Equal values under a new ID are another case. Under a known one, rows were renumbered.
    is_paired = namesakes >= 0
    rows, namesakes = values[is_paired], namesakes[is_paired]
    differences = (_comparable(rows) != _comparable(known[namesakes])).sum(axis=1)
    if_corrected = levels[namesakes] * (differences <= most_typos(known.shape[1]))
    found = np.full(len(values), Familiarity.NEW)
    found[is_paired] = np.where(
        differences == 0, levels[namesakes], np.maximum(if_corrected, of_equal_rows(rows))
    )
    return found


def _comparable(column: Floats) -> Floats:
    """With one spelling for a gap, and one for zero."""
    return np.where(np.isnan(column), np.inf, column + 0.0)


def _digests(values: Floats) -> Ints:
    columns = pd.DataFrame(_comparable(values), copy=False)
    if columns.empty:
        return np.zeros(len(values), dtype=np.uint64)
    return pd.util.hash_pandas_object(columns, index=False).to_numpy()


def _id_digests(ids: Mapping[str, Sequence[str]]) -> Ints:
    columns = pd.DataFrame(ids, dtype=object)
    return pd.util.hash_pandas_object(columns, index=False, categorize=False).to_numpy()
