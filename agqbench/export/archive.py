"""A zip file of one JSON header and some NumPy arrays, read so that no file can do harm."""

import io
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from agqbench.support.errors import AgqbenchError
from agqbench.support.files import replacing

Array = NDArray[Any]

HEADER = "agqbench-model.json"
_NAME_AT = 30
"""Where a zip file holds the name of its first member."""
_MOST_BYTES = 1024**3
_MOST_HEADER_BYTES = 32 * 1024**2
_MOST_MEMBERS = 2_000
_MOST_GROWTH = 20
"""How many times its own size a file may unpack to. One that would is written uncompressed."""
_METHODS = zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED
_TYPES = "<f8", "<f4", "<i8", "<i4", "<u4", "|b1"
_UNREADABLE = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError


class Damage(AgqbenchError):
    """What is wrong inside a model file."""


def require(is_sound: object, problem: str) -> None:
    if not is_sound:
        raise Damage(problem)


class Arrays:
    """A file's arrays. Each is checked as it is taken, since kernels index without looking."""

    def __init__(self, members: Mapping[str, bytes]) -> None:
        self._members = members

    def reals(self, name: str, *shape: int | None, low: float = -np.inf) -> Array:
        """Finite, and of this shape, where None is any length."""
        array = self._take(name, shape, "f").astype(np.float64, copy=False)
        require((np.isfinite(array) & (array >= low)).all(), f"{name} holds an impossible number")
        return array

    def singles(self, name: str, *shape: int | None) -> Array:
        return self.reals(name, *shape).astype(np.float32)

    def integers(self, name: str, *shape: int | None, low: int = 0, below: Any) -> Array:
        array = self._take(name, shape, "iub").astype(np.int64)
        require(((low <= array) & (array < below)).all(), f"{name} holds a number out of range")
        return array

    def _take(self, name: str, shape: tuple[int | None, ...], kinds: str) -> Array:
        require(f"{name}.npy" in self._members, f"{name} is missing")
        stream = io.BytesIO(self._members[f"{name}.npy"])
        try:  # np.load would set aside whatever memory the array's header asks for.
            npy.read_magic(stream)
            found, is_fortran, dtype = npy.read_array_header_1_0(stream, max_header_size=200)
        except (ValueError, TypeError, LookupError, SyntaxError, TokenError):
            raise Damage(f"{name} is not an array") from None
        require(dtype.str in _TYPES and dtype.kind in kinds, f"{name} has the wrong type")
        content = stream.read()
        require(
            len(found) == len(shape)
            and not is_fortran
            and all(0 <= own <= _MOST_BYTES for own in found)
            and all(wanted in (None, own) for wanted, own in zip(shape, found, strict=True))
            and math.prod(found) * dtype.itemsize == len(content),
            f"{name} has the wrong shape",
        )
        return np.frombuffer(content, dtype).reshape([*map(int, found)]).copy()


def is_archive(path: Path) -> bool:
    """Whether it is a model file, whole or not."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_NAME_AT + len(HEADER))
    if start[_NAME_AT:] == HEADER.encode() or (start.startswith(b"PK") and path.suffix == ".agq"):
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return HEADER in archive.namelist()
    except _UNREADABLE:
        return False


def write_archive(path: Path, header: bytes, arrays: Mapping[str, Array]) -> None:
    """The same model gives the same bytes: no member has a time."""
    members = {HEADER: header}
    for name, array in arrays.items():
        stream = io.BytesIO()
        plain = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        npy.write_array(stream, plain, version=(1, 0), allow_pickle=False)
        members[f"{name}.npy"] = stream.getvalue()
    size = sum(map(len, members.values()))
    if size > _MOST_BYTES or len(header) > _MOST_HEADER_BYTES:
        raise AgqbenchError(f"the model is too large to export: {size:,} bytes.")
    with replacing(path) as draft:
        for method in _METHODS:
            with zipfile.ZipFile(draft, "w") as archive:
                for name, content in members.items():
                    archive.writestr(zipfile.ZipInfo(name), content, method)
            if size <= _MOST_GROWTH * draft.stat().st_size:
                break


def read_archive(path: Path) -> tuple[bytes, Arrays]:
    """Of a file that `is_archive`."""
    try:
        with zipfile.ZipFile(path) as archive:
            listed = archive.infolist()
            size = sum(member.file_size for member in listed)
            require(len(listed) <= _MOST_MEMBERS, "it has too many parts")
            require(
                size <= min(_MOST_BYTES, _MOST_GROWTH * path.stat().st_size),
                f"it would unpack to {size:,} bytes",
            )
            members = {member.filename: _unpacked(archive, member) for member in listed}
    except Damage:
        raise
    except _UNREADABLE:
        raise Damage("it is cut off, or some bytes have changed") from None
    require(0 < len(members.get(HEADER, b"")) <= _MOST_HEADER_BYTES, "it has no proper header")
    return members[HEADER], Arrays(members)


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    require(member.compress_type in _METHODS, "it is compressed in another way")
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # Without a size, it would unpack all there is.
