"""A folder of pictures, with one subfolder for each class, as a project's data."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from annstudio.data.pictures.decoding import decoded, from_each, surveyed
from annstudio.data.pictures.listing import File, Labelled, Skipped, labelled, listed, pictures_among
from annstudio.data.pictures.pictures import FILE, LABEL, Pictures, Rows, key_of
from annstudio.data.table import Decision, Origin, Reading
from annstudio.errors import StudioError
from annstudio.progress import Progress, portion, silent

_KEYED_BYTES = 2**26
UNSORTED = "Unsorted"  # the one class of pictures that are in no subfolders


def read_pictures(path: Path, side: int | None = None, progress: Progress = silent) -> Pictures:
    """From a folder or a zip of one, sorted into classes or not. `side` is the longer side of the working size."""
    if not path.exists():
        raise StudioError(f"The pictures cannot be read, because “{path}” is not there.")
    name = path.resolve().name if path.is_dir() else path.stem
    with listed(path, progress) as files:
        files, strays = pictures_among(files)
        found, unplaced = labelled(files)
        if len({entry.label for entry in found}) < 2 and (unplaced or any(entry.test for entry in found)):
            found, unplaced = [Labelled(file, UNSORTED, False) for file in files], []
        _check_some(name, found, strays)
        files = [entry.file for entry in found]
        format = surveyed(files, side, progress)
        pixels, photos, places, faulty = decoded(files, format, portion(progress, 0, 0.9), photos=True)
        found, skipped = [found[place] for place in places], (*faulty, *unplaced, *strays)
        _check_some(name, found, faulty)
        rows = rows_for(found, portion(progress, 0.9, 0.95)) | {"pixels": pixels, "photos": photos}
    decisions = (Decision("file", summary_of(skipped), ambiguous=bool(faulty or unplaced)),) if skipped else ()
    blank = replace(Pictures.empty(name), reading=Reading(Origin.of(path), decisions=decisions), skipped=skipped)
    return blank.holding(rows, format, portion(progress, 0.95, 1))


def rows_for(found: list[Labelled], progress: Progress) -> Rows:
    """All but their pixels and photos."""

    def key(place: int, file: File) -> int:
        with file.open() as stream:
            return key_of(stream.read(_KEYED_BYTES))

    keys, _ = from_each([entry.file for entry in found], key, progress, "Noting")
    return {
        FILE: np.array([entry.file.name for entry in found], object),
        LABEL: np.array([entry.label for entry in found], object),
        "test": np.array([entry.test for entry in found], bool),
        "keys": np.array([keys.get(place, 0) for place in range(len(found))], np.uint64),
        "stored": np.full(len(found), b"", object),
        "counted": np.full(len(found), "", object),
    }


def summary_of(skipped: tuple[Skipped, ...] | list[Skipped]) -> str:
    """One sentence, with an example of each reason."""
    counts, examples = Counter(entry.reason for entry in skipped), {entry.reason: entry.file for entry in skipped[::-1]}
    parts = (f"“{examples[why]}”{f' and {n - 1:,} more' * (n > 1)} ({why})" for why, n in counts.items())
    return f"Skipped {'; '.join(parts)}."


def describe_pictures(pictures: Pictures) -> str:
    """For a terminal: the classes and their counts, then every skipped file."""
    lines = [f"{pictures.name}: {len(pictures.present):,} pictures, held at {pictures.size}", ""]
    for label, rows in pictures.classes.items():
        tested = pictures.test[rows].sum()
        lines.append(f"{len(rows):>8,}  {label}" + f" ({tested:,} to test on)" * bool(tested))
    lines += ["", "Skipped"] * bool(pictures.skipped) + [f"- {s.file}: {s.reason}" for s in pictures.skipped]
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _check_some(name: str, found: list[Labelled], skipped: list[Skipped]) -> None:
    if not found:
        why = f" {summary_of(skipped)}" if skipped else ""
        raise StudioError(f"“{name}” holds no PNG, JPEG, BMP, HEIC, WebP, TIFF or GIF pictures that can be read.{why}")
