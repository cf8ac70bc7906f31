"""Each family of fitted model as named arrays, and back."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from agqbench.export.archive import Array, Arrays, Damage, require
from agqbench.learners.c45.forest import Forest
from agqbench.learners.c45.layout import LEAF, NODE, Trees
from agqbench.learners.encoding import MOST_INDICATORS, Encoding, OneHot
from agqbench.learners.gaussian import Gaussian
from agqbench.learners.logistic import LogisticModel
from agqbench.learners.models import ClassShares, Model
from agqbench.learners.shares.bins import AttributeBins, Bins
from agqbench.learners.shares.features import MOST_EFFECTS, Effects, Interactions
from agqbench.learners.shares.predictor import ClassFit, SharePredictor
from agqbench.learners.yes_no.bayes import ProbitModel
from agqbench.support import limits
from agqbench.support.arrays import Ints

_MOST_COLUMNS = 5 * limits.COLUMNS
_MOST_DIRECTIONS, _MOST_LANDMARKS, _MOST_IN_ALL = 64, 1_024, 16_384
"""Far above what region fits. The last is landmarks times classes. They bound the work to load."""


class Family(NamedTuple):
    model_class: type
    pack: Callable[[Any], dict[str, Array]]
    unpack: Callable[[Arrays, Ints, int], Model]
    """From the arrays, each attribute's number of categories, and the number of classes."""


def _pack_constant(model: ClassShares) -> dict[str, Array]:
    return {"shares": model.shares}


def _unpack_constant(arrays: Arrays, arities: Ints, classes: int) -> Model:
    return ClassShares(arrays.reals("shares", classes, low=0))


def _pack_encoding(encoding: Encoding) -> dict[str, Array]:
    packed = {
        "widths": np.diff(encoding.starts),
        "fills": encoding.fills,
        "means": encoding.means,
        "slopes": encoding.slopes,
        "patterns": np.concatenate([[], *(each.patterns.ravel() for each in encoding.one_hots)]),
    }
    pattern_of = [np.empty(0, np.int64), *(each.pattern_of for each in encoding.one_hots)]
    return packed | {"pattern_of": np.concatenate(pattern_of)}


def _unpack_encoding(arrays: Arrays, arities: Ints) -> Encoding:
    count, is_wide = len(arities), arities > 2
    most = np.where(is_wide, np.minimum(arities, MOST_INDICATORS), 1)
    widths = arrays.integers("widths", count, low=1, below=most + 1)
    require(widths.sum() <= _MOST_COLUMNS, "it has too many weights")
    starts = np.concatenate([[0], widths.cumsum()])
    fills, means, slopes = (arrays.reals(name, count) for name in ("fills", "means", "slopes"))
    require((fills == arities)[is_wide].all(), "fills holds a number out of range")
    sizes, lengths = (widths * (widths + 2))[is_wide], arities[is_wide] + 1
    patterns = np.split(arrays.reals("patterns", sizes.sum()), sizes.cumsum())
    rows = (widths[is_wide] + 2).repeat(lengths)
    pattern_of = np.split(arrays.integers("pattern_of", len(rows), below=rows), lengths.cumsum())
    wide = np.flatnonzero(is_wide).tolist()
    one_hots = [
        OneHot(at, slice(starts[at], starts[at + 1]), own.reshape(-1, widths[at]), of_category)
        for at, own, of_category in zip(wide, patterns, pattern_of, strict=False)
    ]
    return Encoding(starts, one_hots, fills, means, slopes)


def _pack_logistic(model: LogisticModel) -> dict[str, Array]:
    own = {"weights": model.weights, "intercepts": model.intercepts, "seen": model.seen}
    return _pack_encoding(model.standardize) | own


def _unpack_logistic(arrays: Arrays, arities: Ints, classes: int) -> Model:
    encoding, seen = _unpack_encoding(arrays, arities), arrays.integers("seen", None, below=classes)
    require(2 <= len(seen) == len(np.unique(seen)), "seen must name two classes or more, once each")
    scores = 1 if len(seen) == 2 else len(seen)
    weights = arrays.reals("weights", encoding.width, scores)
    return LogisticModel(encoding, weights, arrays.reals("intercepts", scores), seen, classes)


def _pack_probit(model: ProbitModel) -> dict[str, Array]:
    own = {
        "weights": model.belief.mean,
        "covariance": model.belief.covariance,
        "positive": np.array(model.positive),
    }
    return _pack_encoding(model.standardize) | own


def _unpack_probit(arrays: Arrays, arities: Ints, classes: int) -> Model:
    require(classes == 2, "its model is for two classes")
    encoding = _unpack_encoding(arrays, arities)
    size = encoding.width + 1
    belief = Gaussian.prior(arrays.reals("covariance", size, size), arrays.reals("weights", size))
    return ProbitModel(encoding, belief, int(arrays.integers("positive", below=2)))


def _pack_forest(model: Forest) -> dict[str, Array]:
    """Without what prediction never reads."""
    trees, nodes = model.trees, model.trees.nodes
    is_leaf = nodes["attribute"] == LEAF
    return {
        "scales": trees.scales,
        "roots": trees.roots,
        "attributes": nodes["attribute"],
        "first_children": nodes["first_child"][~is_leaf],
        "thresholds": np.nan_to_num(nodes["threshold"][~is_leaf]),
        "weights": nodes["weight"],
        "probabilities": trees.probabilities[is_leaf],
    }


def _unpack_forest(arrays: Arrays, arities: Ints, classes: int) -> Model:
    attributes = arrays.integers("attributes", None, low=LEAF, below=len(arities))
    count, is_leaf = len(attributes), attributes == LEAF
    branches = np.maximum(arities[attributes[~is_leaf]], 2)
    roots = arrays.integers("roots", None, below=count)
    firsts = arrays.integers("first_children", len(branches), below=count - branches + 1)
    # If no node can be reached twice, every walk ends, and the kernel's stack holds it.
    require(len(roots) > 0 and len(roots) + branches.sum() == count, "its trees do not add up")
    children = (firsts - branches.cumsum() + branches).repeat(branches) + np.arange(branches.sum())
    require(np.bincount(np.append(roots, children)).max() == 1, "its trees share a node")

    leaves = arrays.reals("probabilities", int(is_leaf.sum()), classes, low=0)
    nodes, probabilities = np.zeros(count, NODE), np.zeros((count, classes))
    nodes["attribute"], nodes["weight"] = attributes, arrays.reals("weights", count, low=0)
    require((nodes["weight"][~is_leaf] > 0).all(), "a node that splits has no weight")
    nodes["first_child"][~is_leaf] = firsts
    nodes["threshold"][~is_leaf] = arrays.reals("thresholds", len(branches))
    probabilities[is_leaf] = leaves
    scales = arrays.reals("scales", len(arities), low=1)
    return Forest(Trees(arities, scales, roots, nodes, probabilities))


def _pack_shares(model: SharePredictor) -> dict[str, Array]:
    bins, tables = model.effects.bins.attributes, model.effects.tables
    packed = {
        "edge_counts": np.array([len(each.edges) for each in bins], dtype=np.int64),
        "edges": np.concatenate([[], *(each.edges for each in bins)]),
        "widths": np.array([table.shape[1] for table in tables], dtype=np.int64),
        "effects": np.concatenate([[], *(table.ravel() for table in tables)], dtype=np.float32),
        "directions": model.directions,
        "landmarks": next(iter(model.fits.values())).interactions.landmarks,
        "fitted": np.array([*model.fits]),
    }
    for code, (interactions, belief) in model.fits.items():
        packed |= {
            f"relevance_{code}": interactions.relevance,
            f"mean_{code}": belief.mean.astype(np.float32),  # Prediction is in single precision.
            f"base_{code}": np.atleast_2d(belief.base).astype(np.float32),
            f"explained_{code}": belief.explained.astype(np.float32),
        }
    return packed


def _unpack_effects(arrays: Arrays, arities: Ints) -> Effects:
    counts = arrays.integers("edge_counts", len(arities), below=limits.CATEGORIES)
    widths = arrays.integers("widths", len(arities), below=MOST_EFFECTS + 1)
    require(widths.sum() <= MOST_EFFECTS, "it has too many effects")
    sizes = (counts + 2) * widths
    edges = np.split(arrays.reals("edges", counts.sum()), counts.cumsum())
    tables = np.split(arrays.singles("effects", sizes.sum()), sizes.cumsum())
    bins = [AttributeBins(edges[at], bool(arity)) for at, arity in enumerate(arities)]
    shaped = [tables[at].reshape(own.size, widths[at]) for at, own in enumerate(bins)]
    return Effects(Bins(bins), shaped)


def _unpack_shares(arrays: Arrays, arities: Ints, classes: int) -> Model:
    effects = _unpack_effects(arrays, arities)
    count = len(effects.owners)
    directions = arrays.singles("directions", count, None)
    landmarks = arrays.singles("landmarks", None, count)
    is_small = directions.shape[1] <= _MOST_DIRECTIONS and len(landmarks) <= _MOST_LANDMARKS
    require(is_small and len(landmarks) * classes <= _MOST_IN_ALL, "it has too many features")
    size = count + directions.shape[1] + len(landmarks) + 2
    fitted = arrays.integers("fitted", 1 if classes == 2 else classes, below=classes).tolist()
    require(classes == 2 or fitted == [*range(classes)], "a class has no model")
    fits = {}
    for code in fitted:
        base = arrays.singles(f"base_{code}", None, size)
        require(len(base) in (1, size), f"base_{code} has the wrong shape")
        mean = arrays.singles(f"mean_{code}", size)
        explained = arrays.singles(f"explained_{code}", None, size)
        require(len(explained) <= size, f"explained_{code} has the wrong shape")
        try:
            interactions = Interactions(landmarks, arrays.reals(f"relevance_{code}", count, low=0))
        except np.linalg.LinAlgError:
            raise Damage("its landmarks have no kernel") from None
        belief = Gaussian(mean, base[0] if len(base) == 1 else base, explained)
        fits[code] = ClassFit(interactions, belief)
    return SharePredictor(effects, directions, fits)


FAMILIES = {
    "constant": Family(ClassShares, _pack_constant, _unpack_constant),
    "logistic": Family(LogisticModel, _pack_logistic, _unpack_logistic),
    "probit": Family(ProbitModel, _pack_probit, _unpack_probit),
    "forest": Family(Forest, _pack_forest, _unpack_forest),
    "shares": Family(SharePredictor, _pack_shares, _unpack_shares),
}
