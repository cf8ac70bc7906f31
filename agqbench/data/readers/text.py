"""Text files, packed or not, read in blocks so that one past the limits is refused early."""

import io
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from pandas.io.common import get_handle

from agqbench.support import limits
from agqbench.support.errors import AgqbenchError

PACKED = {".gz", ".bz2", ".xz", ".zip"}
_BLOCK_CHARACTERS = 1024**2
_LONGEST_LINE = 4 * 1024**2
_ENCODING_FIX = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252."
_BADLY_PACKED = (
    EOFError,
    RuntimeError,
    ImportError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def unpacked(path: Path) -> Path:
    """The name of the file inside a packed one."""
    return path.with_suffix("") if path.suffix.lower() in PACKED else path


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """Whole lines, each ending in a line feed whatever the file uses."""
    size = 0
    try:
        with get_handle(path, "rb", compression="infer", is_text=False) as handles:
            stream = io.BufferedReader(handles.handle)
            # The default, utf-8, stands for any Unicode text: its first bytes say which.
            codec = json.detect_encoding(stream.peek(4)) if encoding == "utf-8" else encoding
            file = io.TextIOWrapper(stream, codec)
            while block := file.read(_BLOCK_CHARACTERS) + file.readline(_LONGEST_LINE):
                size += len(block)
                limits.check(size, limits.FILE_BYTES, "bytes unpacked", "Use a sample of the rows.")
                if len(block) == _BLOCK_CHARACTERS + _LONGEST_LINE:
                    raise AgqbenchError("a line is megabytes long. Is this file a table?")
                if "\0" in block:
                    raise AgqbenchError(f"the file holds NUL bytes. {_ENCODING_FIX}")
                yield block.removeprefix("\ufeff").removesuffix("\n") + "\n"
    except AgqbenchError:
        raise
    except LookupError:
        raise AgqbenchError(f"--encoding {encoding!r} is not a known text encoding.") from None
    except UnicodeError:
        raise AgqbenchError(f"the file is not {encoding} text. {_ENCODING_FIX}") from None
    except (ValueError, *_BADLY_PACKED) as error:
        raise AgqbenchError(f"cannot be unpacked ({error!s:.200}). Unpack it yourself.") from None
