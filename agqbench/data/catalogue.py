"""The data sets known by name: the papers' 15 UCI sets and the synthetic tree."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    openml_id: int | None
    attributes: int
    class_sizes: tuple[int, ...]
    """Largest first. A download must match them."""
    bundled: bool = False

    @property
    def rows(self) -> int:
        return sum(self.class_sizes)


CATALOGUE = {
    "breast-cancer": Entry(13, 9, (201, 85), bundled=True),
    "breast-w": Entry(15, 9, (458, 241)),
    "colic": Entry(27, 22, (232, 136)),
    "credit-a": Entry(29, 15, (383, 307)),
    "credit-g": Entry(31, 20, (700, 300), bundled=True),
    "diabetes": Entry(37, 8, (500, 268), bundled=True),
    "heart-statlog": Entry(53, 13, (150, 120)),
    "hepatitis": Entry(55, 19, (123, 32)),
    "ionosphere": Entry(59, 34, (225, 126), bundled=True),
    "kr-vs-kp": Entry(3, 36, (1669, 1527)),
    "mushroom": Entry(24, 22, (4208, 3916)),
    "sonar": Entry(40, 60, (111, 97)),
    "spambase": Entry(44, 57, (2788, 1813)),
    "synthetic": Entry(None, 10, (512, 512), bundled=True),
    "tic-tac-toe": Entry(50, 9, (626, 332), bundled=True),
    "vote": Entry(56, 16, (267, 168), bundled=True),
}
