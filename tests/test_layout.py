import ast
from collections import Counter
from pathlib import Path

import agqbench

PACKAGE = Path(agqbench.__file__).parent


def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")]
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_no_loose_module_sits_between_the_packages():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {"__init__", "__main__"}
