"""Pictures in a folder for each class."""

from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from annstudio.archive import require, require_array
from annstudio.data.columns import Column
from annstudio.data.pictures import (
    FILE,
    LABEL,
    Format,
    PictureEncoder,
    Pictures,
    Skipped,
    holds_pictures,
    read_pictures,
)
from annstudio.data.pictures.adding import carried, read_again
from annstudio.data.pictures.encoder import PIXELS
from annstudio.data.pictures.pictures import Sorting, as_column, keys_by_name
from annstudio.data.pictures.pretrained import PHOTOS, PretrainedEncoder
from annstudio.data.table import Choices, Table
from annstudio.engine.shapes import Picture
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.analysis import analyse
from annstudio.network.layers import Augment, BatchNorm, Convolution, Dropout, Ends, Flatten, Layer, Pooling
from annstudio.network.network import Block, Network
from annstudio.pretrained import mobilenet
from annstudio.progress import Progress
from annstudio.project.project import Design, Project
from annstudio.project.sources.source import Arrays, Examples, Source
from annstudio.project.transfer import transferring, transfers
from annstudio.tasks.classes import head_for
from annstudio.training.settings import Settings

COLUMNS = (Column(FILE, "category"), Column(LABEL, "category", "target"))
_ARRAYS, _FILES = ("pixels", "test", "originals"), ("photos", "stored")
_Count = Annotated[int, msgspec.Meta(ge=0)]
_MANY = 4000  # from here on, a wider network gains more than several copies do
# Multiplications in all the forward passes of a run: about three minutes on two cores, and about one.
_WORK, _WORK_FOR_COPIES = 4.2e12, 2e12


class _Extras(msgspec.Struct):
    """Format 1 has only the first two."""

    format: Format
    skipped: tuple[Skipped, ...]
    sorting: Sorting | None = None
    counted: list[tuple[_Count, str]] = []
    photos: list[_Count] = []  # the lengths of the files in the array of this name
    stored: list[_Count] = []


class PictureSource(Source):
    kind = "pictures"
    noun = fact("noun.picture")
    gives = "picture"
    too_few = "pictures are there to learn from"

    @property
    def pictures(self) -> Pictures:
        return cast(Pictures, self.project.data)

    @classmethod
    def suits(cls, project: Project) -> bool:
        return isinstance(project.data, Pictures)

    @classmethod
    def opens(cls, path: Path) -> bool:
        return holds_pictures(path)

    @classmethod
    def read(cls, path: Path, choices: Choices, picture_size: int | None, progress: Progress) -> Table:
        return read_pictures(path, picture_size, progress)

    def reread(self, progress: Progress) -> Table:
        return read_again(self.pictures, max(self.pictures.format.width, self.pictures.format.height), progress)

    def carried(self, table: Table) -> Table:
        return carried(self.pictures, cast(Pictures, table))

    def check_options(self, targets: list[str], about_columns: bool) -> None:
        if targets not in ([], [LABEL]) or about_columns:
            raise StudioError(
                f"Pictures have no columns to choose: the target is “{LABEL}”, the name of each one's folder. "
                "To score on pictures of your choice, make the subfolders “train” and “test”."
            )

    def recommended(self) -> Design:
        design, pictures = _recommended(self.project, self.pictures), self.pictures
        count = max(1, int(np.count_nonzero(~pictures.test[pictures.present])))
        return transferring(design, count) if transfers(self.project.design, pictures) else design

    @property
    def release(self) -> str:
        return mobilenet.NAME

    def examined(self) -> Design:
        return replace(self.project.design, columns=COLUMNS)

    def cautions(self) -> list[Fact]:
        counts = {"caution.counted": len(self.pictures.still_counted), "caution.vouched": self.pictures.sorting.vouched}
        return [fact(key + "_one" * (count == 1), count=count) for key, count in counts.items() if count]

    def labelled(self) -> np.ndarray:
        pictures = self.pictures
        if len(pictures.classes) < 2:
            raise StudioError(
                "To train, put pictures in at least two classes, such as subfolders named “cats” and “dogs”. "
                "With no classes, it can find the unusual ones."
            )
        rows = self._untested(pictures.present)
        if len(rows) == 0:
            raise StudioError("Every training picture is also among the test pictures. Remove the test folder.")
        if len(set(pictures.labels[rows])) < 2:
            raise StudioError("To train, at least two classes need pictures that are not kept for testing.")
        return rows

    def examples(self) -> Examples:
        """Mistakes that were removed are still scored on."""
        pictures, learned = self.pictures, self.labelled()
        scored, test = np.union1d(pictures.present, pictures.still_counted), self._test
        tested_on = fact("tested.folder") if len(test) else fact("tested.unseen", noun=self.noun)
        rows = self._untested(scored)
        rows = rows[np.isin(pictures.scored_labels[rows].astype(str), pictures.labels[learned].astype(str))]
        return Examples(rows, test, tested_on, np.setdiff1d(rows, learned))

    @property
    def _test(self) -> np.ndarray:
        rows = np.union1d(self.pictures.present, self.pictures.still_counted)
        return rows[self.pictures.test[rows]]

    def _untested(self, rows: np.ndarray) -> np.ndarray:
        """A test picture's copies are not learned from either."""
        return rows[~np.isin(self.pictures.originals[rows], self.pictures.originals[self._test])]

    def scored_values(self) -> Mapping[str, Any] | None:
        return {LABEL: as_column(self.pictures.scored_labels)} if len(self.pictures.still_counted) else None

    def keys(self, rows: np.ndarray) -> np.ndarray:
        return self.pictures.keys[rows]

    def groups(self) -> np.ndarray:
        return self.pictures.originals

    def values(self) -> Mapping[str, Any]:
        labels = self.pictures.labels
        labels = as_column(np.where(labels == "", self.pictures.scored_labels, labels))
        return {PIXELS: self.pictures.pixels, PHOTOS: self.pictures.photos, LABEL: labels}

    def encoder(self, rows: np.ndarray) -> PictureEncoder:
        return (PretrainedEncoder if self.project.network.is_pretrained else PictureEncoder).fit(self.pictures, rows)

    def saved(self) -> tuple[dict[str, Any], Arrays]:
        pictures = self.pictures
        extras = {name: getattr(pictures, name) for name in ("format", "skipped", "sorting")}
        extras["counted"] = [(row, label) for row, label in enumerate(pictures.counted) if label]
        arrays = {name: getattr(pictures, name) for name in (*_ARRAYS, "keys")}
        for name in _FILES:
            extras[name] = [*map(len, getattr(pictures, name))]
            arrays[name] = np.frombuffer(b"".join(getattr(pictures, name)), np.uint8)
        return extras, arrays

    @classmethod
    def restored(cls, table: Table, extras: dict[str, Any], load: Callable[[str], np.ndarray]) -> Table:
        own, count = msgspec.convert(extras, _Extras), len(table.frame)
        size, arrays = own.format, {name: load(name) for name in _ARRAYS}
        require(list(table.frame) == [FILE, LABEL], "pictures have files and labels")
        require(all(table.content_of(name) == "text" for name in table.frame), "files and labels are text")
        require_array(arrays["pixels"], (count, size.height, size.channels, size.width), "u")
        require(arrays["pixels"].itemsize == 1, "pixels are bytes")
        require_array(arrays["test"], (count,), "b")
        require_array(arrays["originals"], (count,), "i", below=count)
        arrays["keys"] = load("keys") if own.sorting else keys_by_name(table.series[FILE])
        require_array(arrays["keys"], (count,), "u")
        for name in _FILES:
            lengths = getattr(own, name) or [0] * count
            packed = BytesIO(load(name).tobytes() if any(lengths) else b"")
            require(len(lengths) == count and sum(lengths) == len(packed.getvalue()), "each picture has its file")
            arrays[name] = np.array([*map(packed.read, lengths)], object)
        arrays["counted"] = np.full(count, "", object)
        for row, label in own.counted:
            arrays["counted"][row] = label
        parts = {"format": size, "skipped": own.skipped, "sorting": own.sorting or Sorting(), **arrays}
        return Pictures(table.frame, table.name, table.reading, **parts)  # type: ignore[arg-type]


def _recommended(project: Project, pictures: Pictures) -> Design:
    count = max(1, int(np.count_nonzero(~pictures.test[pictures.present])))
    many = count >= _MANY
    network = _network(pictures, many)
    ends = Ends(Picture(*pictures.pixels.shape[1:]), head_for((0, 1)))
    work = count * analyse(network, ends).graph.products  # of one epoch
    epochs = round(max(4, min(max(20, 1250 / count**0.5), 150, _WORK / work)))
    members = 5 if not many and 4 * epochs * work <= _WORK_FOR_COPIES else 1
    settings = Settings(
        epochs,
        0.003 if many else 0.005,
        batch_size=128 if count >= 5 * _MANY else 64,
        schedule="cosine",
        weight_decay=0.1 if many else 0.5,
        early_stopping=False,  # the loss on unseen pictures turns upwards long before their accuracy stops rising
        members=members,
        holdout=0.2 if members > 1 else round(min(0.15, max(0.03, 1000 / count)), 2),
    )
    return replace(project.design, columns=COLUMNS, network=network, settings=settings)


def _network(pictures: Pictures, many: bool) -> Network:
    """Pooling comes before batch norm and the activation, which then have a quarter of the values to work on."""
    side = min(pictures.format.width, pictures.format.height)
    halvings = max(0, (side // (4 if many else 3)).bit_length() - 1)
    shift = 0 if side < 8 else max(1, side // 16)
    layers: list[Layer] = [Augment(shift, pictures.may_be_mirrored, 0.1 if many else 0.2)]
    stages = []
    for block in range(max(3, halvings)):
        pools = block == 1 if halvings == 1 else block < halvings
        filters = min(128, (32 if many else 16) * 2**block)
        first = len(layers) + 2  # the id of its convolution
        layers += [Convolution(filters, activation="linear"), *[Pooling()] * pools, BatchNorm("relu")]
        stages.append(Block(f"Stage {block + 1}", tuple(range(first, len(layers) + 2))))
    return replace(Network.chain(*layers, Flatten(), Dropout(0.3 if many else 0.4)), blocks=tuple(stages))
