"""How an expert's shares relate to the true ones, and how that is learned from the answers."""

from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals, row_dots
from agqbench.support.arrays import Bools, Floats

MARGIN = 0.01
"""Added to a share and to its complement, so that 0% and 100% have finite log-odds."""
_WIDEST_MARGIN = 0.05
"""With more, an expert's own rule about a handful of rows would hardly be heard."""


def log_odds(shares: Reals) -> Reals:
    return np.log((shares + MARGIN) / (1 - shares + MARGIN))


def steepness(shares: Reals) -> Reals:
    """The derivative of `log_odds`."""
    return 1 / (shares + MARGIN) + 1 / (1 - shares + MARGIN)


def tempered(shares: Floats, sizes: Reals) -> Floats:
    """None of 15 rows says less than none of 150. So a small group's margin is half a row.

    `log_odds` of the result is the log-odds with that wider margin.
    """
    margins = np.clip(0.5 / sizes.astype(np.float64), MARGIN, _WIDEST_MARGIN)
    return 0.5 + (shares - 0.5) * (1 + 2 * MARGIN) / (1 + 2 * margins)


class Habits(NamedTuple):
    """log_odds(answer) = slope * log_odds(share) + a shift that all answers have + an error."""

    slope: float
    lean: float
    spread: float
    """The mean of the shift, and its standard deviation."""
    noise: float
    """The standard deviation of the error."""


USUAL_HABITS = {
    Habits(slope=1, lean=0, spread=0, noise=0.02): 0.34,
    Habits(slope=1, lean=0, spread=0, noise=0.5): 0.24,
    Habits(slope=1, lean=0, spread=0.8, noise=0.7): 0.04,
    Habits(slope=0.6, lean=0.6, spread=0.4, noise=0.75): 0.19,
    Habits(slope=0.6, lean=-0.6, spread=0.4, noise=0.75): 0.19,
}
"""Precise, rough, shifted, and squeezed and shifted either way: their chances before any answer."""


_ROUND_STEP = 0.05
_PRECISE_NOISE = 0.1
_ODDS_OF_PRECISION = 1000.0
"""How much likelier a precise expert is than any other to give shares that look counted."""


def look_counted(shares: Floats) -> bool:
    """Whether some are exactly 0% or 100%, and yet most of the middling ones are not round.

    An error in log-odds never reaches either end. Rounding does, so then the ends prove nothing.
    """
    steps = shares[np.abs(shares - 0.5) < 0.5 - _ROUND_STEP] / _ROUND_STEP
    unround = np.count_nonzero(np.abs(steps - steps.round()) > 1e-6)
    return bool(2 * unround > len(steps) and ((shares == 0) | (shares == 1)).any())


class Judgement(NamedTuple):
    """Posterior means over the suspected habits."""

    habits: Habits
    pulls: Floats
    """Anything's mean moves by these, times its covariances with the true log-odds."""
    shift: float
    """In true log-odds, which is to say divided by the slope."""

    @property
    def learned(self) -> Habits:
        """With the expected shift as the lean."""
        return self.habits._replace(lean=self.shift * self.habits.slope)


class Suspects(NamedTuple):
    """The habits that an expert may have."""

    habits: Floats
    """A row for each, with the fields of `Habits` as columns."""
    log_chances: Floats

    @classmethod
    def usual(cls, noise: float | None) -> "Suspects":
        """`noise` is the error, if it is known. An expert without any has no bias either."""
        if noise == 0:
            return cls.only(Habits(slope=1, lean=0, spread=0, noise=0))
        habits = [each if noise is None else each._replace(noise=noise) for each in USUAL_HABITS]
        return cls(np.array(habits), np.log(list(USUAL_HABITS.values())))

    @classmethod
    def only(cls, habits: Habits) -> "Suspects":
        return cls(np.array([habits], dtype=np.float64), np.zeros(1))

    def given_counted_shares(self) -> "Suspects":
        is_precise = self.habits[:, Habits._fields.index("noise")] < _PRECISE_NOISE
        log_chances = self.log_chances + np.log(_ODDS_OF_PRECISION) * is_precise
        return Suspects(self.habits, log_chances - np.logaddexp.reduce(log_chances))

    def average(self, chances: Floats | None = None) -> Habits:
        """One set of habits to stand for all. Its spread covers their leans."""
        chances = np.exp(self.log_chances) if chances is None else chances
        slopes, leans, spreads, errors = self.habits.T
        spread, noise = np.sqrt(chances @ (leans**2 + spreads**2)), np.sqrt(chances @ errors**2)
        return Habits(float(chances @ slopes), 0, float(spread), float(noise))

    def judge(
        self, said: Reals, is_shifted: Bools, expected: Floats, covariance: Floats
    ) -> Judgement:
        """By the log-odds that were `said`, where the true ones are N(`expected`, `covariance`)."""
        slopes, leans, spreads, errors = self.habits.T
        shift_variances = np.square(spreads / slopes)
        covariances = covariance + np.multiply.outer(
            shift_variances, is_shifted[:, np.newaxis] & is_shifted
        )
        answers = np.arange(len(said))
        covariances[:, answers, answers] += np.square(errors / slopes)[:, np.newaxis]
        misfits = (said - leans[:, np.newaxis] * is_shifted) / slopes[:, np.newaxis] - expected
        pulls = np.linalg.solve(covariances, misfits[..., np.newaxis])[..., 0]
        volumes = np.linalg.slogdet(covariances).logabsdet / 2 + len(said) * np.log(slopes)
        evidence = self.log_chances - row_dots(misfits, pulls) / 2 - volumes
        chances = np.exp(evidence - np.logaddexp.reduce(evidence))
        shift = chances @ (leans / slopes + shift_variances * (pulls @ is_shifted))
        return Judgement(self.average(chances), chances @ pulls, float(shift))
