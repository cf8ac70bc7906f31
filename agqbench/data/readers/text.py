"""Text files, read a block at a time so that one past the limits is refused early."""

from collections.abc import Iterator
from pathlib import Path

from agqbench.support.errors import AgqbenchError

_BLOCK_CHARACTERS = 1024**2
_LONGEST_LINE = 4 * 1024**2
_ENCODING_FIX = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16."


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """Whole lines, each ending in a line feed whatever the file uses."""
    try:
        with path.open(encoding=encoding) as file:
            while block := file.read(_BLOCK_CHARACTERS) + file.readline(_LONGEST_LINE):
                if len(block) == _BLOCK_CHARACTERS + _LONGEST_LINE:
                    raise AgqbenchError("a line is megabytes long. Is this file a table?")
                if "\0" in block:
                    raise AgqbenchError(f"the file holds NUL bytes. {_ENCODING_FIX}")
                yield block.removeprefix("\ufeff").removesuffix("\n") + "\n"
    except LookupError:
        raise AgqbenchError(f"--encoding {encoding!r} is not a known text encoding.") from None
    except UnicodeError:
        raise AgqbenchError(f"the file is not {encoding} text. {_ENCODING_FIX}") from None
