"""Splits with a branch for each category."""

from typing import Any

from agqbench.learners.c45.entropy import (
    INVALID,
    LEAST_BRANCH_WEIGHT,
    is_whole,
    rate,
    reaching,
    take_missing,
    weight_and_entropy,
    xlogx,
)
from agqbench.learners.c45.layout import EPSILON, Training, Weights, Workspace, count_of
from agqbench.support.compiled import subkernel


@subkernel
def rate_nominal_splits(data: Training, work: Workspace, counts: Weights) -> None:
    weight, entropy = weight_and_entropy(data, counts)
    for attribute in data.nominal:
        _rate_one(data, work, attribute, counts, weight, entropy)


@subkernel
def _rate_one(
    data: Training, work: Workspace, attribute: Any, counts: Weights, weight: Any, entropy: float
) -> None:
    histogram, n_classes = work.by_bin, count_of(data.n_classes)
    cell = data.first_bin[attribute] * n_classes
    missing_cell = cell + data.missing_bin[attribute] * n_classes
    known = weight
    if not is_whole(weight) and data.has_missing[attribute]:
        take_missing(data, histogram[missing_cell:], counts, work.known)
        known, entropy = weight_and_entropy(data, work.known)
    branch_terms, heavy_branches = 0.0, 0
    while cell < missing_cell:
        branch = 0
        for label in range(n_classes):
            branch += histogram[cell + label]
            entropy += xlogx(data.xlogx, histogram[cell + label])
        branch_terms += xlogx(data.xlogx, branch)
        heavy_branches += branch >= reaching(LEAST_BRANCH_WEIGHT, weight)
        cell += n_classes
    removed = entropy - branch_terms
    gain = removed if removed >= EPSILON else 0.0
    gain = gain if heavy_branches >= 2 else INVALID
    rate(data, work.splits[attribute], gain, branch_terms, known, weight)
