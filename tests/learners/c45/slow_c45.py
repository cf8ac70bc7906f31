"""C4.5 written the slow and obvious way, as the twin of the kernels."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.stats import entropy, norm

EPS = 1e-6
Z = norm.ppf(0.75)


@dataclass
class Node:
    counts: np.ndarray
    attribute: int | None = None
    threshold: float | None = None
    children: list = field(default_factory=list)


def bits(counts):
    return entropy(counts, base=2) if np.sum(counts) > 0 else 0.0


def upper_limit(n, e):
    if n < EPS:
        return 0.0
    if e < 1:
        none = n * (1 - 0.25 ** (1 / n))
        return none + e * (upper_limit(n, 1) - none)
    if e + 0.5 >= n:
        return max(n, e)
    f = (e + 0.5) / n
    root = math.sqrt(f * (1 - f) / n + Z**2 / (4 * n**2))
    return n * (f + Z**2 / (2 * n) + Z * root) / (1 + Z**2 / n)


def errors(counts):
    return counts.sum() - counts.max()


def leaves(node):
    return [leaf for child in node.children for leaf in leaves(child)] or [node]


def cost(node):
    return sum(upper_limit(leaf.counts.sum(), errors(leaf.counts)) for leaf in leaves(node))


class SlowC45:
    """A node's rows are a weight for every training row, most of them zero."""

    def __init__(self, X, arities, y, n_classes, weights):
        self.X, self.arities, self.y, self.n_classes = X, arities, y, n_classes
        self.in_training = weights > 0
        many = arities >= 0.3 * np.maximum(weights, self.in_training).sum()
        self.in_mean = ~many | many.all()
        self.root = self.prune(self.collapse(self.grow(weights)), weights)

    def count(self, w):
        return np.bincount(self.y, w, self.n_classes)

    def branches(self, attribute, threshold, column):
        if threshold is None:
            return [column == value for value in range(self.arities[attribute])]
        return [column - threshold < EPS, column - threshold >= EPS]

    def parts(self, node, w):
        column = self.X[:, node.attribute]
        known = [w * each for each in self.branches(node.attribute, node.threshold, column)]
        total = np.sum(known)
        shares = [part.sum() / total if total else 1 / len(known) for part in known]
        return [part + w * np.isnan(column) * s for part, s in zip(known, shares, strict=True)]

    def gain(self, parts, w):
        known = sum(parts)
        after = sum(part.sum() * bits(self.count(part)) for part in parts)
        removed = known.sum() * bits(self.count(known)) - after
        return removed / w.sum() if removed >= EPS else 0.0

    def rate(self, attribute, w):
        """(gain, the weights of the branches, threshold), or None."""
        column = self.X[:, attribute]
        if self.arities[attribute]:
            parts = [w * each for each in self.branches(attribute, None, column)]
            is_valid = sum(part.sum() > 2 - EPS for part in parts) >= 2
            return (self.gain(parts, w), parts, None) if is_valid else None
        is_known = (w > 0) & ~np.isnan(column)
        least = np.clip(0.1 * w[is_known].sum() / self.n_classes, 2, 25)
        values, cuts, best = np.unique(column[is_known]), 0, (0.0, None, None)
        for low, high in pairwise(values):
            parts = [w * (column <= low), w * (column > low)]
            if low + 1e-5 < high and min(part.sum() for part in parts) > least - EPS:
                cuts += 1
                if (gain := self.gain(parts, w)) > best[0] + EPS:
                    trained = column[self.in_training]
                    best = gain, parts, trained[trained - (low + high) / 2 < EPS].max()
        gain = best[0] - math.log2(max(cuts, 1)) / w.sum()
        return (gain, *best[1:]) if gain >= EPS else None

    def grow(self, w):
        node = Node(self.count(w))
        if errors(node.counts) < EPS or w.sum() <= 4 - EPS:
            return node
        rated = {a: found for a in range(len(self.arities)) if (found := self.rate(a, w))}
        gains = [found[0] for a, found in rated.items() if self.in_mean[a]]
        best = 0.0
        for attribute, (gain, parts, threshold) in rated.items():
            unknown = w[np.isnan(self.X[:, attribute])].sum()
            ratio = gain / bits([part.sum() for part in parts] + [unknown])
            if gains and gain >= np.mean(gains) - 1e-3 and ratio > best + EPS:
                best, node.attribute, node.threshold = ratio, attribute, threshold
        if node.attribute is not None:
            node.children = [self.grow(part) for part in self.parts(node, w)]
        return node

    def collapse(self, node):
        if sum(errors(leaf.counts) for leaf in leaves(node)) >= errors(node.counts) - 1e-3:
            return Node(node.counts)
        node.children = [self.collapse(child) for child in node.children]
        return node

    def refill(self, node, w):
        parts = self.parts(node, w) if node.children else []
        children = [self.refill(*pair) for pair in zip(node.children, parts, strict=True)]
        return Node(self.count(w), node.attribute, node.threshold, children)

    def prune(self, node, w):
        if not node.children:
            return node
        pairs = zip(node.children, self.parts(node, w), strict=True)
        node.children = [self.prune(*pair) for pair in pairs]
        most = max(child.counts.sum() for child in node.children)
        heaviest = [child for child in node.children if child.counts.sum() > most - EPS][-1]
        leaf, raised = Node(node.counts), self.refill(heaviest, w)
        if cost(leaf) <= min(cost(node), cost(raised)) + 0.1 + EPS:
            return leaf
        return self.prune(raised, w) if cost(raised) <= cost(node) + 0.1 + EPS else node

    def predict(self, row, node=None, parent=None):
        node = node or self.root
        if not node.children:
            counts = node.counts if node.counts.sum() >= EPS else parent.counts
            return counts / counts.sum()
        value = row[node.attribute]
        shares = self.branches(node.attribute, node.threshold, value)
        if np.isnan(value):
            shares = [child.counts.sum() / node.counts.sum() for child in node.children]
        pairs = zip(shares, node.children, strict=True)
        return sum(share * self.predict(row, child, node) for share, child in pairs if share)
