"""Where agqbench keeps its cache, and how it writes files."""

import os
import platform
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_DRAFT = f".draft-{zlib.crc32(platform.node().encode()):x}-"


def cache_dir() -> Path:
    return Path(os.environ.get("AGQBENCH_CACHE_DIR") or platformdirs.user_cache_dir("agqbench"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write; it becomes `path` whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_drafts(path.parent)
    draft = path.with_name(f"{_DRAFT}{os.getpid()}-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def remove_drafts(folder: Path) -> None:
    """Those of killed processes. Only a draft's own machine can tell that."""
    for draft in folder.glob(f"{_DRAFT}*"):
        import psutil

        writer = draft.name.removeprefix(_DRAFT).partition("-")[0]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            draft.unlink(missing_ok=True)
