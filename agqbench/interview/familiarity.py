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
    found = by_values.reindex(_digests(values), fill_value=Familiarity.NEW).to_numpy(copy=True)
    if ids:
        known_ids = {name: learner.snapshot.identifiers[name] for name in ids}
        rows = pd.Series(np.argsort(levels, kind="stable"))
        by_id = rows.groupby(_id_digests(known_ids)[rows]).last()
        namesakes = by_id.reindex(_id_digests(ids), fill_value=-1).to_numpy()
        # Equal values under a new ID are another case; under a known ID, rows were renumbered.
        found[namesakes < 0] = Familiarity.NEW
        paired = np.flatnonzero(namesakes >= 0)
        differences = np.zeros(len(paired), dtype=np.int64)
        for ours, theirs in zip(known.T, values.T, strict=True):
            differences += _comparable(ours[namesakes[paired]]) != _comparable(theirs[paired])
        own_levels = levels[namesakes[paired]]
        is_corrected = differences <= most_typos(known.shape[1])
        found[paired] = np.where(
            differences == 0, own_levels, np.maximum(found[paired], own_levels * is_corrected)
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
