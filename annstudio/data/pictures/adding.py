"""Pictures that join a set: added by hand, or from its folder when that is read again."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from io import BytesIO, FileIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from annstudio import limits
from annstudio.data.pictures.decoding import Format, check_room, decoded, from_each, surveyed, to_store
from annstudio.data.pictures.listing import File, Labelled, Skipped, holds_pictures, labelled, listed, pictures_among
from annstudio.data.pictures.pictures import FILE, LABEL, Pictures, Rows, keys_by_name
from annstudio.data.pictures.reading import read_pictures, rows_for, summary_of
from annstudio.data.pictures.sorting import FIRST_CLASSES, class_named
from annstudio.errors import StudioError
from annstudio.progress import Progress, portion, silent

Given = Sequence[Path | bytes]
"""Files, folders and zips, or the contents of a picture's file."""


class Added(NamedTuple):
    pictures: Pictures
    skipped: list[Skipped]


def added(pictures: Pictures, given: Given, label: str = "", progress: Progress = silent) -> Added:
    """All go into the class `label`. With none, their folders are their classes."""
    with ExitStack() as stack:
        files, strays = pictures_among([file for each in given for file in _files(each, stack, progress)])
        found, unplaced = ([Labelled(file, label, False) for file in files], []) if label else labelled(files)
        names = {name: class_named(pictures, name) for name in {entry.label for entry in found}}
        rows = rows_for([entry._replace(label=names[entry.label]) for entry in found], portion(progress, 0, 0.1))
        there = set(zip(pictures.keys.tolist(), pictures.labels, strict=True))
        known = np.array([pair in there for pair in zip(rows["keys"].tolist(), rows[LABEL], strict=True)], bool)
        repeated = [Skipped(name, "already in the class") for name in rows[FILE][known]]
        rows, files = _only(rows, ~known), [found[place].file for place in np.flatnonzero(~known)]
        if len(pictures.frame) + len(files) > limits.PICTURES:
            raise StudioError(f"A set can hold at most {limits.PICTURES:,} pictures.")
        white = pictures.format.white or surveyed(files, None, progress).white
        stored, faulty = from_each(files, lambda _, file: to_store(file, white), portion(progress, 0.1, 0.6))
    rows = _only(rows, np.array([*stored], np.intp)) | {"stored": np.array([*stored.values()], object)}
    if sum(map(len, (*pictures.stored, *rows["stored"]))) > limits.PICTURE_SET_BYTES:
        raise StudioError("A project cannot hold so many added pictures. Put them in the set's folder, and open that.")
    format = structs.replace(_format(pictures, [*pictures.stored, *rows["stored"]]), white=white)
    check_room(len(pictures.frame) + len(stored), format)
    rows, damaged = _decoded(rows, format, portion(progress, 0.6, 0.8))
    skipped = [*faulty, *damaged, *repeated, *unplaced, *strays]
    if not len(rows[FILE]):
        raise StudioError(
            f"No picture was added. {summary_of(skipped) if skipped else 'There is none in that folder.'}"
        )
    if not (label or len(pictures.frame)):  # the folders take the place of the classes that a new set starts with
        named = tuple(name for name in pictures.sorting.classes if name not in FIRST_CLASSES)
        pictures = replace(pictures, sorting=structs.replace(pictures.sorting, classes=named))
    before = _brought_to(format, pictures.rows, portion(progress, 0.8, 0.9))
    return Added(pictures.holding(_joined(before, rows), format, portion(progress, 0.9, 1)), skipped)


def read_again(pictures: Pictures, side: int, progress: Progress = silent) -> Pictures:
    """What its folder now holds, at this working size. `carried` brings the person's edits to it."""
    if path := pictures.reading.origin.path:
        return read_pictures(Path(path), side, progress)
    blank = Pictures.empty(pictures.name)
    return replace(blank, sorting=structs.replace(blank.sorting, side=side))


def carried(old: Pictures, fresh: Pictures, progress: Progress = silent) -> Pictures:
    """A file that has been changed, or moved to another folder, takes the class of its folder again."""
    rows, by_hand = {name: array.copy() for name, array in fresh.rows.items() if name != "pixels"}, old.stored != b""
    by_name = keys_by_name(fresh.files)
    rows["keys"] = np.where(np.isin(by_name, old.keys), by_name, fresh.keys)
    rows[LABEL][:] = [old.sorting.renamed.get(label, label) for label in fresh.labels]
    now, before = _matched(rows, old.rows, np.flatnonzero(~by_hand))
    rows[LABEL][now], rows["counted"][now] = old.labels[before], old.counted[before]
    fresh = replace(fresh, sorting=structs.replace(old.sorting, side=fresh.sorting.side))
    format = structs.replace(_format(fresh, old.stored[by_hand]), white=fresh.format.white or old.format.white)
    check_room(len(fresh.frame) + int(by_hand.sum()), format)
    parts = rows | {"pixels": fresh.pixels}, _only(old.rows, by_hand)
    return fresh.holding(_joined(*(_brought_to(format, part, progress) for part in parts)), format, progress)


def _matched(new: Rows, old: Rows, among: np.ndarray) -> tuple[list[int], list[int]]:
    """Rows of each that hold the same contents in the same folder. Of copies, those of the same name pair up first."""
    pairs: dict[int, int] = {}
    for place in (str, lambda name: name.rpartition("/")[0]):
        taken = set(pairs.values())
        waiting = {(old["keys"][row], place(old[FILE][row])): row for row in among.tolist() if row not in taken}
        for row, (key, name) in enumerate(zip(new["keys"], new[FILE], strict=True)):
            if row not in pairs and (key, place(name)) in waiting:
                pairs[row] = waiting.pop((key, place(name)))
    return [*pairs], [*pairs.values()]


def _files(given: Path | bytes, stack: ExitStack, progress: Progress) -> list[File]:
    if isinstance(given, bytes):
        return [File("Pasted.png", partial(BytesIO, given))]
    if not given.exists():
        raise StudioError(f"There is no file or folder “{given}”.")
    if not holds_pictures(given):
        return [File(given.name.encode(errors="replace").decode(), partial(FileIO, given))]
    folder = (given.name if given.is_dir() else given.stem).encode(errors="replace").decode()
    return [File(f"{folder}/{file.name}", file.open) for file in stack.enter_context(listed(given, progress))]


def _format(pictures: Pictures, stored: Sequence[bytes] | np.ndarray) -> Format:
    """A folder settles it. Without one, it follows all the pictures, so that the first does not decide for the rest."""
    if pictures.reading.origin.path:
        return structs.replace(pictures.format, channels=3)
    return surveyed([File("", partial(BytesIO, contents)) for contents in stored], pictures.sorting.side, silent)


def _decoded(rows: Rows, format: Format, progress: Progress) -> tuple[Rows, list[Skipped]]:
    files = [File(name, partial(BytesIO, contents)) for name, contents in zip(rows[FILE], rows["stored"], strict=True)]
    pixels, photos, places, skipped = decoded(files, format, progress, photos=True)
    return _only(rows, places) | {"pixels": pixels, "photos": photos}, skipped


def _brought_to(format: Format, rows: Rows, progress: Progress) -> Rows:
    """In colour. Only stored pictures can be at another size, since a folder's settle the format."""
    _, height, _, width = rows["pixels"].shape
    if (width, height) != (format.width, format.height):
        return _decoded(rows, format, progress)[0]
    return rows | {"pixels": np.broadcast_to(rows["pixels"], (len(rows[FILE]), height, 3, width))}


def _only(rows: Rows, which: np.ndarray) -> Rows:
    return {name: array[which] for name, array in rows.items()}


def _joined(first: Rows, second: Rows) -> Rows:
    return {name: np.ascontiguousarray(np.concatenate([first[name], second[name]])) for name in first}
