"""YAML read as people mean it: `yes` is a word, `1e-3` a number, and a key given twice an error."""

import re
from pathlib import Path
from typing import Any

import yaml

from agqbench.support import limits
from agqbench.support.errors import AgqbenchError

_TAG = "tag:yaml.org,2002:"
_TEXT_KEYS = {"name", "label", "baseline", "path", "test_file", "target", "positive", "sheet"}
_TEXT_KEYS |= {"nominal", "numeric", "ignore", "classes"}
_PLAIN_TYPES = {
    "int": re.compile(r"[-+]?(0|[1-9][\d_]*)"),
    "float": re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?"),
    "bool": re.compile(r"true|false", re.IGNORECASE),
    "null": re.compile(r"~|(?i:null)|None|"),
}


def read_documents(path: Path) -> list[Any]:
    limits.check(path.stat().st_size, limits.CONFIG_BYTES, "bytes", "Is this a config file?")
    try:
        loader = yaml.SafeLoader(path.read_bytes())
        documents, nodes = [], 0
        while loader.check_node():
            root = loader.get_node()
            nodes = _retag(root, nodes)
            documents.append(loader.construct_document(root))
    except yaml.YAMLError as error:
        raise AgqbenchError(f"this is not valid YAML: {error}") from None
    except RecursionError:
        raise AgqbenchError("the YAML is nested too deeply.") from None
    return [document for document in documents if document is not None]


def _retag(root: Any, count: int) -> int:
    """Give each plain value its type, counting aliases as what they expand to."""
    pending = [(root, False)]
    while pending:
        node, is_text = pending.pop()
        count += 1
        limits.check(count, limits.CONFIG_NODES, "values, with aliases expanded,", "Split it up.")
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
            pending += [(value, key.value in _TEXT_KEYS) for key, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += [(item, is_text) for item in node.value]
        elif node.style is None:
            kinds = (kind for kind, form in _PLAIN_TYPES.items() if form.fullmatch(node.value))
            node.tag = _TAG + ("str" if is_text and node.value else next(kinds, "str"))
    return count


def _check_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise AgqbenchError(f"line {line}: a key must be a single word.")
        if key.value in seen:
            raise AgqbenchError(f"line {line}: duplicate key {key.value!r}. Keep only one.")
        seen.add(key.value)
        if key.value != "<<":
            key.tag = _TAG + "str"
