"""The data sets known by name: the papers' 15, 8 with many or rare classes, and a tree."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Listing:
    openml_id: int | None
    attributes: int
    class_sizes: tuple[int, ...]
    """Largest first. A download must match them."""
    bundled: bool = False

    @property
    def rows(self) -> int:
        return sum(self.class_sizes)


CATALOGUE = {
    "balance-scale": Listing(11, 4, (288, 288, 49)),
    "breast-cancer": Listing(13, 9, (201, 85), bundled=True),
    "breast-w": Listing(15, 9, (458, 241)),
    "cmc": Listing(23, 9, (629, 511, 333)),
    "colic": Listing(27, 22, (232, 136)),
    "credit-a": Listing(29, 15, (383, 307)),
    "credit-g": Listing(31, 20, (700, 300), bundled=True),
    "dermatology": Listing(35, 34, (112, 72, 61, 52, 49, 20)),
    "diabetes": Listing(37, 8, (500, 268), bundled=True),
    "glass": Listing(41, 9, (76, 70, 29, 17, 13, 9)),
    "heart-statlog": Listing(53, 13, (150, 120)),
    "hepatitis": Listing(55, 19, (123, 32)),
    "hypothyroid": Listing(57, 29, (3481, 194, 95, 2)),
    "ionosphere": Listing(59, 34, (225, 126), bundled=True),
    "iris": Listing(61, 4, (50, 50, 50)),
    "kr-vs-kp": Listing(3, 36, (1669, 1527)),
    "mushroom": Listing(24, 22, (4208, 3916)),
    "page-blocks": Listing(30, 10, (4913, 329, 115, 88, 28)),
    "segment": Listing(36, 19, (330, 330, 330, 330, 330, 330, 330)),
    "sonar": Listing(40, 60, (111, 97)),
    "spambase": Listing(44, 57, (2788, 1813)),
    "synthetic": Listing(None, 10, (512, 512), bundled=True),
    "tic-tac-toe": Listing(50, 9, (626, 332), bundled=True),
    "vote": Listing(56, 16, (267, 168), bundled=True),
}
