"""The file that models and projects both are: a zip of versioned JSON and arrays. Opening one never runs code."""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from math import isfinite, prod
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeVar
from uuid import uuid4

import msgspec
import numpy as np

from annstudio import limits
from annstudio.errors import StudioError
from annstudio.migrations import migrate
from annstudio.progress import Cancelled, Progress, silent

VERSION = 3

Holds = Literal["model", "project", "block"]
Record = TypeVar("Record")

# The app packs nothing, so a file that swells much when it is unpacked is not one of its own.
_MOST_SWELLING, _SMALL = 20, 2**24


class _Label(msgspec.Struct):
    app: Literal["ANN Studio"]
    holds: Holds
    version: int


def require(condition: object, rule: str) -> None:
    """For checking what was read. Inside `opened`, a broken rule becomes a refusal of the file."""
    if not condition:
        raise ValueError(f"It is not true that {rule}.")


def require_scale(spread: float, *others: float) -> None:
    require(spread > 0 and all(map(isfinite, (spread, *others))), "scales are finite")


def require_array(array: np.ndarray, shape: tuple[int, ...], kinds: str, below: int | None = None) -> None:
    require(array.shape == shape and array.dtype.kind in kinds, "an array has its shape and type")
    require(below is None or bool(((array >= 0) & (array < below)).all()), "an array's places exist")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole and on the disk."""
    target = Path(os.path.realpath(path))  # a link stays a link
    # A save that is killed leaves its part behind: in plain sight, and only until the file is next saved.
    ending = f"-{zlib.crc32(os.fsencode(target.name)):08x}.partial"
    partial = target.parent / f"{target.name[:40]}.{uuid4().hex[:8]}{ending}"
    refusal = f"“{path.name}” could not be saved in the folder “{target.parent}”"
    try:
        if (replaces := target.exists()) and not (target.is_file() and os.access(target, os.W_OK)):
            why = "it is read-only" if target.is_file() else "that name is taken"
            raise StudioError(f"{refusal}: {why}. Choose another name.")
        with partial.open("xb") as file:
            if replaces:
                with suppress(OSError):  # some drives have no permissions
                    shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            partial.replace(target)
        except PermissionError as error:  # Windows locks a file for as long as it is open
            raise StudioError(
                f"{refusal}: it seems to be open in another program, such as Excel. "
                "Close it there and save again, or choose another name."
            ) from error
        with suppress(OSError):
            for abandoned in target.parent.glob(f"*{ending}"):
                abandoned.unlink()
    except OSError as error:
        advice = " Choose another folder." * isinstance(error, PermissionError)
        raise StudioError(f"{refusal}: {error.strerror or error}. Nothing there has changed.{advice}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write(
    path: Path, holds: Holds, record: object, arrays: Mapping[str, np.ndarray], progress: Progress = silent
) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        for name, content in (("format", _Label("ANN Studio", holds, VERSION)), (holds, record)):
            # msgspec's own JSON would turn a score that is NaN into null, and the file could not be opened again.
            bundle.writestr(f"{name}.json", json.dumps(msgspec.to_builtins(content), separators=(",", ":")))
        for done, (name, array) in enumerate(arrays.items()):
            progress(done / len(arrays), "Saving")
            with bundle.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), version=(1, 0), allow_pickle=False)
        _check_size(bundle, path)


@contextmanager
def opened(path: Path, holds: Holds, kind: type[Record]) -> Iterator[tuple[Record, Callable[[str], np.ndarray]]]:
    """Gives the record, and a function that reads an array by name. Any fault inside the block counts as damage."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise StudioError(f"“{path.name}” could not be opened: {error.strerror or error}.") from error
    with file:
        with _refusing(f"“{path.name}” is not an ANN Studio {holds}, or it is damaged."):
            bundle = zipfile.ZipFile(file)
            require(_size(bundle) <= _SMALL + _MOST_SWELLING * path.stat().st_size, "its sizes are believable")
            methods = {member.compress_type for member in bundle.infolist()}
            require(methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}, "it unpacks a piece at a time")
            label = msgspec.convert(_json(bundle, "format"), _Label)
        _check_size(bundle, path)
        if label.version > VERSION:
            raise StudioError(f"“{path.name}” was saved by a newer ANN Studio. Update the app to open it.")
        if label.holds != holds:
            raise StudioError(f"“{path.name}” is an ANN Studio {label.holds}, not a {holds}.")
        with _refusing(f"“{path.name}” is damaged and cannot be opened. Try an earlier copy."):
            migrate(record := _json(bundle, holds), holds, label.version)
            yield msgspec.convert(record, kind, str_keys=True), lambda name: _array(bundle, name)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except (Cancelled, MemoryError):
        raise
    except Exception as error:  # zipfile, NumPy and pandas raise many kinds for bad bytes
        raise StudioError(message) from error


def _size(bundle: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in bundle.infolist())


def _check_size(bundle: zipfile.ZipFile, path: Path) -> None:
    if _size(bundle) > limits.SAVED_FILE_BYTES:
        raise StudioError(f"“{path.name}” is larger than the {limits.SAVED_FILE_BYTES >> 30} GiB that a file may be.")


def _json(bundle: zipfile.ZipFile, name: str) -> Any:
    info = bundle.getinfo(f"{name}.json")
    with bundle.open(info) as member:  # without a count, `read` would unpack more than was declared
        return json.loads(member.read(info.file_size))


def _array(bundle: zipfile.ZipFile, name: str) -> np.ndarray:
    info = bundle.getinfo(f"{name}.npy")
    with bundle.open(info) as member:
        require(np.lib.format.read_magic(member) == (1, 0), "arrays are in the first NPY format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        require(dtype.kind in "biufM" and dtype.isnative, "arrays hold numbers or dates")
        require(prod(shape) * dtype.itemsize == info.file_size - member.tell(), "an array is as large as it says")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
