"""A model file: how it is written and read, and how it predicts."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from pydantic_core import from_json

from agqbench.data.equal_width import bin_numbers
from agqbench.data.table import Attribute
from agqbench.export.archive import Damage, is_archive, read_archive, require, write_archive
from agqbench.export.families import FAMILIES
from agqbench.export.header import FORMAT, ModelHeader
from agqbench.learners.base import decide
from agqbench.learners.models import Model
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.threads import one_thread

_ROWS_AT_ONCE = 2_048
_ROUNDING = 1e-4


@dataclass(frozen=True, eq=False)
class ModelFile:
    header: ModelHeader
    model: Model

    @classmethod
    def read(cls, path: Path) -> Self:
        if not is_archive(path):
            problem = "is not an agqbench model file" if path.exists() else "does not exist"
            raise AgqbenchError(f"{path} {problem}. `agqbench export` writes one from a journal.")
        try:
            text, arrays = read_archive(path)
            header = _parsed(text, path)
            arities = np.array([column.arity for column in header.columns], dtype=np.int64)
            with np.errstate(all="ignore"), one_thread():
                model = FAMILIES[header.family].unpack(arrays, arities, len(header.classes))
        except Damage as damage:
            raise AgqbenchError(
                f"{path} is damaged ({damage!s:.200}). Copy or export it again."
            ) from None
        return cls(header, model)

    def write(self, path: Path) -> None:
        """It replaces an earlier model file, and nothing else."""
        if path.exists() and path.stat().st_size and not is_archive(path):
            raise AgqbenchError(
                f"exporting would overwrite {path}, which is not a model file. Name another file."
            )
        header = self.header.model_dump_json(indent=1).encode()
        try:
            write_archive(path, header, FAMILIES[self.header.family].pack(self.model))
        except OSError as error:
            raise AgqbenchError(f"cannot write {path}: {error.strerror or error}.") from None

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(column.attribute for column in self.header.columns)

    @one_thread()
    def probabilities(self, values: Floats) -> Floats:
        """For rows that are encoded by `attributes`."""
        found = np.empty((len(values), len(self.header.classes)))
        with np.errstate(all="ignore"):
            for start in range(0, len(values), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                found[rows] = self.model.predict_proba(self._binned(values[rows]))
            is_sound = (found >= 0).all() and (np.abs(found.sum(axis=1) - 1) <= _ROUNDING).all()
        if not is_sound:
            raise AgqbenchError("the model file is damaged: its numbers give no probabilities.")
        return found

    def decide(self, probabilities: Floats) -> Ints:
        return decide(probabilities, self.header.positive, self.header.threshold)

    def _binned(self, values: Floats) -> Floats:
        values = values.copy()
        for cells, column in zip(values.T, self.header.columns, strict=True):
            if column.bins:
                codes = np.array([*column.bins.codes, None], dtype=np.float64)
                numbers = np.nan_to_num(bin_numbers(cells, column.bins.edges), nan=-1)
                cells[:] = codes[numbers.astype(np.intp)]
        return values


def _parsed(text: bytes, path: Path) -> ModelHeader:
    try:
        fields = from_json(text, allow_inf_nan=False)
    except ValueError:
        raise Damage("its header is not JSON") from None
    require(isinstance(fields, dict) and "format" in fields, "its header names no format")
    if fields["format"] != FORMAT:
        raise AgqbenchError(
            f"{path} has format {fields['format']!r:.20}, and this release reads "
            f"format {FORMAT}. Upgrade agqbench."
        )
    try:
        header = ModelHeader.parse(fields)
    except AgqbenchError as error:
        raise Damage(str(error).removesuffix(".")) from None
    if header.family not in FAMILIES:
        raise AgqbenchError(
            f"{path} holds a kind of model that this release does not know, "
            f"{header.family!r:.40}. Upgrade agqbench."
        )
    return header
