"""A tree as text."""

from collections.abc import Iterator, Sequence

from agqbench.data.table import Attribute
from agqbench.learners.c45.layout import LEAF, Trees
from agqbench.questions.condition import Condition


def tree_text(trees: Trees, tree: int, attributes: Sequence[Attribute], classes: list[str]) -> str:
    """One line a branch. A leaf shows its class, then its training weight and errors."""
    lines = []
    pending = [(int(trees.roots[tree]), -1, "")]
    while pending:
        index, depth, test = pending.pop()
        line = "|   " * depth + test
        if trees.nodes[index]["attribute"] == LEAF:
            lines.append(f"{line}: {_outcome(trees, index, classes)}".removeprefix(": "))
            continue
        lines += [line] if test else []
        branches = enumerate(_tests(trees, index, attributes), trees.nodes[index]["first_child"])
        pending += reversed([(child, depth + 1, str(each)) for child, each in branches])
    return "\n".join(lines)


def _tests(trees: Trees, index: int, attributes: Sequence[Attribute]) -> Iterator[Condition]:
    node = trees.nodes[index]
    attribute = attributes[node["attribute"]]
    if attribute.categories is None:
        threshold = float(node["threshold"] / trees.scales[node["attribute"]])
        yield Condition(attribute.name, "<=", threshold)
        yield Condition(attribute.name, ">", threshold)
    for category in attribute.categories or ():
        yield Condition(attribute.name, "=", category)


def _outcome(trees: Trees, index: int, classes: list[str]) -> str:
    weight, probabilities = trees.nodes[index]["weight"], trees.probabilities[index]
    errors = round(weight * (1 - probabilities.max()), 2)
    counts = f"{round(weight, 2):.10g}" + (f"/{errors:.10g}" if errors else "")
    return f"{classes[probabilities.argmax()]} ({counts})"
