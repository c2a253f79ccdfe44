import shutil
import struct
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annstudio import StudioError, limits
from annstudio.data.pictures import describe_pictures, holds_pictures, read_pictures
from annstudio.progress import Cancelled
from tests.pictures import write_shapes

RAMP = np.add.outer(np.arange(24) * 6, np.arange(32) * 3).astype(np.uint8)


def put(path, image=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (image or Image.fromarray(RAMP)).save(path, **options)


def rows_of(pictures):
    return {(file, label, bool(test)) for (file, label), test in zip(pictures.frame.values, pictures.test, strict=True)}


def test_every_way_of_saving_a_picture_gives_the_same_pixels(tmp_path):
    grey, turned = Image.fromarray(RAMP), Image.Exif()
    turned[0x0112] = 6
    ink = Image.merge("LA", [Image.new("L", grey.size), Image.fromarray(255 - RAMP)])
    put(tmp_path / "a/plain.png")
    for name, image, options in [
        ("b.BMP", grey, {}),
        ("b.gif", grey, {}),
        ("b.webp", grey, {"lossless": True}),
        ("palette.png", grey.convert("P"), {}),
        ("cmyk.tif", grey.convert("CMYK"), {}),
        ("deep.png", Image.fromarray(RAMP.astype(np.uint16) * 257), {}),
        ("deep.tiff", Image.fromarray(RAMP.astype(np.uint16) * 257), {}),
        ("clear.png", ink, {}),
        ("turned.jpg", grey.rotate(90, expand=True), {"exif": turned, "quality": 98}),
        ("turned.tif", grey.rotate(90, expand=True), {"exif": turned}),
        ("large.jpeg", grey.resize((640, 480), Image.Resampling.BILINEAR), {"quality": 95}),
    ]:
        put(tmp_path / "b" / name, image, **options)
    pictures = read_pictures(tmp_path, 32)
    assert not pictures.skipped and pictures.pixels.shape == (12, 24, 1, 32)
    assert np.abs(pictures.pixels[:, :, 0] - RAMP.astype(int)).max() <= 3
    assert pictures.copy_count == 11


@pytest.mark.parametrize("deep", [RAMP.astype(np.uint16) * 16, (RAMP / 255).astype(np.float32)], ids=["12 bits", "0-1"])
def test_scientific_pictures_keep_their_contrast(tmp_path, deep):
    for label in "ab":
        put(tmp_path / label / "x.tif", Image.fromarray(deep))
    assert np.abs(read_pictures(tmp_path).pixels[:, :, 0] - RAMP.astype(int)).max() <= 1


def test_white_drawings_on_nothing_do_not_vanish(tmp_path):
    for label in "ab":
        put(tmp_path / label / "x.png", Image.merge("LA", [Image.new("L", (32, 24), 255), Image.fromarray(RAMP)]))
    assert (read_pictures(tmp_path).pixels[0, :, 0] == RAMP).all()


@pytest.mark.parametrize(
    ("size", "held"), [((8, 8), (8, 8)), ((50, 37), (50, 37)), ((400, 300), (64, 48)), ((90, 160), (40, 64))]
)
def test_the_working_size_follows_the_pictures(tmp_path, size, held):
    format = read_pictures(write_shapes(tmp_path, 2, size=size)).format
    assert (format.width, format.height, format.channels) == (*held, 3)


@pytest.mark.parametrize(
    "rows",
    [
        [("cat/1.png", "cat", False), ("dog/2019/may/1.png", "dog", False)],
        [("set/all/cat/1.png", "cat", False), ("set/all/dog/1.png", "dog", False)],
        [("train/1.png", "train", False), ("bus/1.png", "bus", False), ("test/1.png", "test", False)],
        [("Train/cat/1.png", "cat", False), ("Train/dog/1.png", "dog", False), ("test_set/Cat/1.png", "cat", True)],
        [("train/a/1.png", "a", False), ("val/b/1.png", "b", False), ("test/a/1.png", "a", True)],
        [("train/a/1.png", "a", False), ("train/b/1.png", "b", False), ("valid/a/1.png", "a", True)],
        [
            ("x_train/x_train/a/1.png", "a", False),
            ("x_train/x_train/b/1.png", "b", False),
            ("x_test/b/1.png", "b", True),
        ],
        [("a/train/1.png", "a", False), ("b/train/1.png", "b", False), ("b/test/1.png", "b", True)],
        [("a/1.png", "a", False), ("blood test/1.png", "blood test", False), ("a/eye test/1.png", "a", False)],
    ],
)
def test_classes_and_test_pictures_come_from_the_folders(tmp_path, rows):
    for file, _, _ in rows:
        put(tmp_path / "folder" / file)
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", tmp_path / "folder")
    assert rows_of(read_pictures(tmp_path / "folder")) == rows_of(read_pictures(tmp_path / zipped)) == set(rows)


def test_strays_are_listed_and_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 5000)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
    write_shapes(tmp_path, 3)
    (tmp_path / "disc/cut.png").write_bytes((tmp_path / "disc/0.png").read_bytes()[:90])
    for name in ("disc/notes.txt", "disc/empty.jpg", "disc/phone.heic", "disc/.DS_Store", "disc/Thumbs.db"):
        (tmp_path / name).touch()
    put(tmp_path / "loose.png")
    put(tmp_path / "disc/huge.png", Image.new("L", (80, 80)))
    with suppress(OSError):  # on Windows, links take a privilege
        (tmp_path / "disc/again").symlink_to(tmp_path)
    pictures = read_pictures(tmp_path)
    reasons = {entry.file.removeprefix("disc/"): entry.reason for entry in pictures.skipped}
    assert len(pictures.frame) == 6
    assert set(reasons) == {"cut.png", "notes.txt", "empty.jpg", "phone.heic", "loose.png", "huge.png"}
    assert "limit" in reasons["huge.png"] and "damaged" in reasons["phone.heic"] and "damaged" in reasons["cut.png"]
    assert "loose.png: not in a class" in describe_pictures(pictures)


@pytest.mark.parametrize(
    ("files", "label"),
    [
        (["1.png", "2.png"], "Unsorted"),
        (["train/cat.1.png", "test/1.png"], "Unsorted"),
        (["1.png", "old/2.png"], "Unsorted"),
        (["a/1.png"], "a"),
    ],
)
def test_a_folder_without_classes_is_one_class_unless_it_is_empty(tmp_path, files, label):
    with pytest.raises(StudioError, match="holds no PNG"):
        read_pictures(tmp_path)
    for file in files:
        put(tmp_path / file)
    assert read_pictures(tmp_path).labels.tolist() == [label] * len(files)


def test_too_much_is_refused_and_reading_can_be_cancelled(tmp_path, monkeypatch):
    def cancel(done, doing):
        if "Reading" in doing:
            raise Cancelled

    write_shapes(tmp_path, 2)
    with pytest.raises(Cancelled):
        read_pictures(tmp_path, progress=cancel)
    monkeypatch.setattr(limits, "PICTURE_SET_BYTES", 1000)
    with pytest.raises(StudioError, match="smaller picture size"):
        read_pictures(tmp_path)


def test_resaved_copies_are_found_and_other_pictures_are_not(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(12):
        scene = Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8)).resize((400, 300))
        put(tmp_path / f"a/{number:02}.png", scene, compress_level=0)
        if number < 4:
            put(tmp_path / f"b/{number:02}.jpg", scene.resize((200, 150)), quality=70)
    assert read_pictures(tmp_path).originals.tolist() == [*range(12), *range(4)]


def test_heic_is_read_whatever_its_suffix(tmp_path):
    """The file is RAMP, saved by ImageMagick."""
    put(tmp_path / "a/plain.png")
    put(tmp_path / "b/plain.png")
    for name in ("phone.HEIC", "sent.jpg"):
        shutil.copy(Path(__file__).with_name("ramp.heic"), tmp_path / "b" / name)
    pictures = read_pictures(tmp_path, 32)
    assert len(pictures.frame) == 4
    assert np.abs(pictures.pixels[:, :, 0] - RAMP.astype(int)).max() <= 3


@pytest.mark.parametrize("suffix", ["tif", "jpg", "png"])
def test_pictures_that_all_lie_on_their_side_keep_their_proportions(tmp_path, suffix):
    turned = Image.Exif()
    turned[0x0112] = 6
    for label in "ab":
        put(tmp_path / label / f"1.{suffix}", Image.fromarray(RAMP).rotate(90, expand=True), exif=turned)
    pictures = read_pictures(tmp_path, 32)
    assert pictures.pixels.shape == (2, 24, 1, 32)
    assert np.abs(pictures.pixels[:, :, 0] - RAMP.astype(int)).max() <= 3


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_colours_of_more_than_8_bits_keep_their_contrast(tmp_path, bits):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    colours = np.stack([RAMP, 255 - RAMP, RAMP // 2], axis=-1)
    lines = b"".join(b"\0" + line.tobytes() for line in (colours / 255 * (2**bits - 1)).round().astype(">u2"))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 32, 24, 16, 2, 0, 0, 0))
    png = b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")
    for label in "ab":
        (tmp_path / label).mkdir()
        (tmp_path / label / "1.png").write_bytes(png)
    np.testing.assert_array_equal(read_pictures(tmp_path, 32).pixels[0], colours.mT)


@pytest.mark.parametrize(
    ("labels", "encoding", "slash"),
    [
        (["café", "thé"], "utf-8", "/"),
        (["ねこ", "パンダ"], "utf-8", "/"),
        (["Grün", "Weiß"], "cp850", "\\"),
        (["niño", "pájaro"], "cp850", "/"),
        (["köpek", "kuş"], "cp857", "/"),
        (["кошки", "собаки"], "cp866", "/"),
        (["ねこ", "ソファ"], "cp932", "/"),
        (["狗", "猫"], "gbk", "/"),
    ],
)
def test_class_names_in_the_zips_of_finder_and_explorer(tmp_path, labels, encoding, slash):
    """Neither marks its names as UTF-8, and Finder writes accents apart from their letters."""
    put(tmp_path / "1.png")
    names = [unicodedata.normalize("NFD" if encoding == "utf-8" else "NFC", label).encode(encoding) for label in labels]
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for letter, name in zip("QZ", names, strict=True):
            archive.write(tmp_path / "1.png", f"{letter * len(name)}/1.png")
    data = (tmp_path / "set.zip").read_bytes()
    for letter, name in zip((b"Q", b"Z"), names, strict=True):
        data = data.replace(letter * len(name) + b"/", name + slash.encode())
    (tmp_path / "set.zip").write_bytes(data)
    assert set(read_pictures(tmp_path / "set.zip").classes) == set(labels)


@pytest.mark.parametrize(
    ("names", "pictures"),
    [
        (["trees.csv"], False),
        (["trees.csv", "map.png"], False),
        (["labels.csv", "oak/1.png", "ash/1.png"], True),
        (["notes.txt", "1.png"], True),
    ],
)
def test_a_zip_holds_pictures_or_a_table(tmp_path, names, pictures):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for name in names:
            archive.writestr(name, "")
    assert holds_pictures(tmp_path / "download.zip") is pictures
