"""Small pieces of text that tables, figures and sentences share."""

import re
from collections.abc import Mapping, Sequence

BLANK = "\N{EN DASH}"
LEAK_MARK = "†"
UNCOUNTED_MARK = "‡"
FOOTNOTES = {
    LEAK_MARK: "Its oracle was trained on the test rows too, which leaks.",
    UNCOUNTED_MARK: "It asks further questions that are not counted.",
}


def footnotes(texts: Sequence[str]) -> list[str]:
    used = "".join(texts)
    return [f"{mark} {meaning}" for mark, meaning in FOOTNOTES.items() if mark in used]


def number(value: object, spec: str) -> str:
    return BLANK if value is None else format(value, spec)


def p_text(p_value: float | None) -> str:
    return "< 0.001" if p_value is not None and p_value < 0.001 else number(p_value, ".3f")


def p_phrase(p_value: float | None) -> str:
    return f"p = {p_text(p_value)}".replace("= <", "<")


def stems(labels: Sequence[str]) -> dict[str, str]:
    """For each label, part of a file name that is safe and unique on every file system."""
    found: dict[str, str] = {}
    for label in labels:
        stem = re.sub("[^a-z0-9]+", "-", label.lower())[:60].strip("-") or "unnamed"
        while stem in found.values():
            stem += f"-{len(found) + 1}"
        found[label] = stem
    return found


def value_text(value: object) -> str:
    """An option's value, as a config spells it."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def point_name(of: str, values: Mapping[str, object]) -> str:
    """A point of a sweep, shorter than its label: a learner's name speaks for itself."""
    parts = [
        value_text(value) if option == "learner" else f"{option}={value_text(value)}"
        for option, value in values.items()
    ]
    return f"{of} ({', '.join(parts)})" if parts else of
