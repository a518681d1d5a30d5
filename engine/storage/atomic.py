"""Writing a file so that it is either wholly replaced or left as it was."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from svr_lab.engine.errors import Refusal, cause_of


@contextmanager
def atomic_file(path: Path | str) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` when the block ends without an exception."""
    path = Path(path)
    with refusing_failure(path):
        if path.exists() and not path.is_file():
            # A pipe or a device such as /dev/stdout can be written to, but must not be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        with draft_for(target := Path(os.path.realpath(path))) as draft:
            with draft.open("r+b") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)


def write_bytes(path: Path | str, content: bytes) -> None:
    with atomic_file(path) as stream:
        stream.write(content)


def write_text(path: Path | str, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))


@contextmanager
def refusing_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"“{path}” could not be written: {cause_of(error)}.") from error


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """An empty hidden file beside `path`, with its permissions. It is removed unless the block renames it."""
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    draft.touch(exist_ok=False)
    try:
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)
