"""Saving and opening projects: a ZIP of one JSON document and raw arrays, described in docs/projects.md."""

import hashlib
import json
import math
import zipfile
import zlib
from functools import cache, partial
from pathlib import Path

import numpy as np

from svr_lab.engine import __version__
from svr_lab.engine.errors import Refusal, cause_of
from svr_lab.engine.storage.atomic import atomic_file
from svr_lab.engine.storage.consistency import check_project
from svr_lab.engine.storage.migrations import MIGRATIONS
from svr_lab.engine.storage.packing import Damage, pack, unpack
from svr_lab.engine.storage.project import Project

SUFFIX = ".svrlab"
FORMAT = "svr-lab project"
DOCUMENT = "project.json"

VERSION = len(MIGRATIONS) + 1

MAX_DOCUMENT_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**30
# Projects are saved uncompressed. One that another tool has repacked may grow by this much.
MAX_GROWTH_BYTES = 64 * 2**20
BYTES_AT_A_TIME = 2**22

# What the ZIP and JSON readers, and arithmetic on absurd numbers, raise for bytes that make no sense.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, RuntimeError, ArithmeticError, OSError)


def is_project(path: Path | str) -> bool:
    """Whether a file is meant as a project, by its suffix or by its first entry. It may still be damaged."""
    path = Path(path)
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            start = stream.read(30 + len(DOCUMENT))  # A ZIP entry's name follows a header of 30 bytes.
    except OSError:
        return False
    return start.startswith(b"PK") and start[30:] == DOCUMENT.encode()


def save_project(project: Project, path: Path | str) -> None:
    try:
        check_project(project)
    except Damage as damage:
        raise Refusal(f"The project was not saved, because it would not open again: {damage}.") from damage
    arrays: dict[str, np.ndarray] = {}

    def store(array: np.ndarray) -> str:
        # Naming an array by its content keeps one copy of the rows that several fits share.
        name = f"arrays/{hashlib.sha256(_bytes_of(array)).hexdigest()[:32]}"
        arrays[name] = array
        return name

    content = {"format": FORMAT, "version": VERSION, "saved_by": __version__, "project": pack(project, Project, store)}
    document = json.dumps(content, indent=1).encode()
    _check_size(path, len(document), len(document) + sum(array.nbytes for array in arrays.values()))
    with atomic_file(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), document)
        for name, array in arrays.items():
            archive.writestr(zipfile.ZipInfo(name), _bytes_of(array))


def open_project(path: Path | str) -> Project:
    path = Path(path)
    try:
        stream = path.open("rb")
    except OSError as error:
        raise Refusal(f"“{path}” could not be opened: {cause_of(error)}.") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            return _read(archive, path)
    except Damage as damage:
        raise Refusal(f"The project “{path.name}” is damaged: {damage}.") from damage
    except UNREADABLE as error:
        raise Refusal(f"“{path.name}” is damaged or is not an SVR Lab project.") from error
    except MemoryError as error:
        raise Refusal(f"There is not enough memory to open “{path.name}”.") from error


def _read(archive: zipfile.ZipFile, path: Path) -> Project:
    entries, document = archive.infolist(), archive.getinfo(DOCUMENT)
    unpacked = sum(entry.file_size for entry in entries)
    _check_size(path, document.file_size, unpacked)
    if unpacked > path.stat().st_size + MAX_GROWTH_BYTES:
        raise Damage(f"it would unpack to {unpacked / 2**20:,.0f} MB, far more than its own size")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise Damage("it is packed in a way that projects never are")

    with archive.open(document) as stream:
        content = json.loads(stream.read(document.file_size))
    match content:
        case {"format": str(name), "version": int(version)} if name == FORMAT and version > VERSION:
            raise Refusal(
                f"“{path.name}” was saved by a newer SVR Lab (format {version}; this one reads up to {VERSION}), "
                "so update SVR Lab to open it."
            )
        case {"format": str(name), "version": int(version), "project": dict(data)} if name == FORMAT and version > 0:
            for migrate in MIGRATIONS[version - 1 :]:
                try:
                    data = migrate(data)
                except (TypeError, AttributeError) as error:
                    raise Damage("a fit is not laid out as its format says") from error
        case _:
            raise Damage("it does not say which format it has")
    try:
        project: Project = unpack(data, Project, cache(partial(_read_array, archive)), "project", version < VERSION)
    except Refusal as refusal:
        raise Damage(f"it holds an impossible setting ({str(refusal).rstrip('.')})") from refusal
    check_project(project)
    return project


def _read_array(archive: zipfile.ZipFile, name: str, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    if archive.getinfo(name).file_size != math.prod(shape) * np.dtype(dtype).itemsize:
        raise Damage("an array is not of its stated size")
    array = np.empty(shape, dtype)
    content = _bytes_of(array)
    with archive.open(name) as stream:
        for start in range(0, len(content), BYTES_AT_A_TIME):
            content[start : start + BYTES_AT_A_TIME] = stream.read(BYTES_AT_A_TIME)
    return array


def _bytes_of(array: np.ndarray) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _check_size(path: Path | str, document: int, unpacked: int) -> None:
    for size, limit, what in ((document, MAX_DOCUMENT_BYTES, "text"), (unpacked, MAX_UNPACKED_BYTES, "data")):
        if size > limit:
            found = f"{size / 2**20:,.0f} MB of {what}"
            raise Refusal(f"“{Path(path).name}” has {found}, and a project's limit is {limit // 2**20:,} MB.")
