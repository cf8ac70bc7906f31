"""Oracles by name. Each built-in one is named after the kind of question that it answers."""

from collections.abc import Mapping
from typing import Any

from agqbench.oracles.base import Oracle, OracleOptions
from agqbench.questions.query import Kind
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import load_class

ORACLES: dict[str, str] = {
    Kind.LABEL.value: "agqbench.oracles.label:LabelOracle",
    Kind.CASE_SHARES.value: "agqbench.oracles.case_shares:CaseSharesOracle",
    Kind.ROW_SHARE.value: "agqbench.oracles.row_share:RowShareOracle",
    Kind.ANY.value: "agqbench.oracles.ambiguous:AmbiguousOracle",
}


def resolve_oracle(
    asks: Kind, given: Mapping[str, Any], defaults: Mapping[str, Any]
) -> tuple[type[Oracle], OracleOptions]:
    """The oracle that `given` names under `use`, or the one for `asks`, and its checked options."""
    options = dict(given)
    name = str(options.pop("use", asks.value))
    oracle = load_class("oracle", name, ORACLES, Oracle)
    if (answers := getattr(oracle, "answers", None)) != asks:
        raise AgqbenchError(
            f"{name} answers '{answers}' questions, and this strategy asks '{asks}' questions. "
            "Leave out the oracle's `use` to get one that fits."
        )
    known = {key: value for key, value in defaults.items() if key in oracle.Options.model_fields}
    return oracle, oracle.Options.parse(known | options)
