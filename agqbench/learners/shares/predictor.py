"""region's fitted model: all that prediction needs, and no row of the table."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Gaussian, Reals
from agqbench.learners.shares.features import Effects, Interactions
from agqbench.learners.shares.lines import CONSTANT, View
from agqbench.support.arrays import Floats
from agqbench.support.cores import on_cores, slices

CHUNK = 2048


def features_of(effects: Reals, directions: Reals, interactions: Interactions) -> Reals:
    last = np.zeros((len(effects), 2), dtype=np.float32)
    last[:, CONSTANT] = 1
    return np.concatenate([effects, effects @ directions, interactions.of(effects), last], axis=1)


class ClassFit(NamedTuple):
    interactions: Interactions
    belief: Gaussian


@dataclass(frozen=True, eq=False)
class SharePredictor:
    effects: Effects
    directions: Reals
    fits: dict[int, ClassFit]
    """By class code: one for each class, or for one of two."""

    def predict_proba(self, values: Floats) -> Floats:
        chances = np.empty((len(values), len(self.fits)))

        def predict(part: slice) -> None:
            effects = self.effects.of(values[part])
            for column, (interactions, belief) in zip(chances.T, self.fits.values(), strict=True):
                features = features_of(effects, self.directions, interactions)
                column[part] = View.under(belief, features).chance

        on_cores(predict, slices(len(values), CHUNK))
        chances.clip(1e-6, 1 - 1e-6, out=chances)  # Single precision rounds to certainty.
        if len(self.fits) == 1:
            both = [chances, 1 - chances]
            return np.hstack(both if 0 in self.fits else both[::-1])
        return chances / chances.sum(axis=1, keepdims=True)
