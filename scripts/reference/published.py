"""Tables I and III of Du and Ling (2009), as printed."""

from typing import NamedTuple


class Row(NamedTuple):
    dont_cares: float
    examples: float
    certainty: float
    pool_queries: float
    agq_queries: float
    reduction: float
    outcome: str


TABLE_III = {
    "breast-cancer": Row(2.7, 14.54, 0.95, 35, 18, 0.49, "W"),
    "breast-w": Row(5.35, 32.31, 0.87, 18, 18, 0.0, "T"),
    "colic": Row(13.15, 35.68, 0.91, 15, 8, 0.47, "W"),
    "credit-a": Row(6.38, 16.43, 0.88, 12, 5, 0.58, "W"),
    "credit-g": Row(8.54, 4.97, 0.87, 50, 12, 0.76, "W"),
    "diabetes": Row(3.02, 27.31, 0.89, 50, 16, 0.68, "W"),
    "heart-statlog": Row(5.92, 12.52, 0.89, 50, 25, 0.50, "W"),
    "hepatitis": Row(13.47, 14.96, 0.96, 24, 5, 0.79, "W"),
    "ionosphere": Row(27.15, 8, 0.86, 29, 29, 0.0, "T"),
    "kr-vs-kp": Row(14.89, 14.48, 0.94, 38, 50, -0.32, "L"),
    "mushroom": Row(17.81, 20, 0.94, 10, 6, 0.40, "W"),
    "sonar": Row(48.27, 20, 0.73, 41, 34, 0.17, "T"),
    "tic-tac-toe": Row(0.07, 1.28, 1.0, 108, 108, 0.0, "T"),
    "vote": Row(7.28, 8.31, 0.94, 12, 5, 0.58, "W"),
}
AVERAGE = Row(12.53, 16.49, 0.9021, 35.14, 24.21, 0.36, "9/4/1")
REDUCTION_ON_WINS = 0.61

WITH_NUMBERS = (
    *("breast-w", "colic", "credit-a", "credit-g", "diabetes", "heart-statlog", "hepatitis"),
    *("ionosphere", "sonar"),
)
"""The sets that have numeric attributes, by Table II."""


class Traced(NamedTuple):
    values: str
    """Of X1 to X10, with * for a don't-care."""
    answer: str
    examples: int
    error: float


TABLE_I = {
    "agq": (
        Traced("1110******", "100% negative", 10, 0.18),
        Traced("0*01******", "54% negative", 10, 0.21),
        Traced("0101100*1*", "100% positive", 8, 0.16),
        Traced("010101**0*", "100% negative", 8, 0.17),
        Traced("1*0*0*1***", "100% positive", 10, 0.13),
    ),
    "pool": (
        Traced("1110111100", "negative", 1, 0.27),
        Traced("1011001001", "negative", 1, 0.22),
        Traced("1111011101", "positive", 1, 0.26),
        Traced("1011010011", "negative", 1, 0.26),
        Traced("1110010011", "negative", 1, 0.20),
    ),
}
LEAVES = {"L1": "*111*", "L2": "*110*", "L3": "*01**", "L4": "1*0**", "L5": "0*0*1", "L6": "0*0*0"}
"""X1 to X5 of each leaf's ideal query in Table I."""
