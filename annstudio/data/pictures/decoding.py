"""Turns picture files of any size and kind into bytes of one size. Pillow is imported when it is first needed."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from io import BytesIO
from threading import RLock
from typing import IO, TYPE_CHECKING, Annotated, NamedTuple, TypeVar

import numpy as np
from msgspec import Meta, Struct

from annstudio import limits
from annstudio.data.pictures.listing import File, Skipped
from annstudio.engine.cores import workers
from annstudio.errors import StudioError
from annstudio.progress import Progress, portion

if TYPE_CHECKING:
    from PIL.Image import Image

SMALLEST_SIDE, LARGEST_SIDE = 4, 256
PHOTO_SIDE = 224  # at which pretrained networks learned
Side = Annotated[int, Meta(ge=1, le=LARGEST_SIDE)]
Found = TypeVar("Found")

_KINDS = ("PNG", "JPEG", "BMP", "WEBP", "TIFF", "GIF")  # Pillow knows more, some of which start other programs
_USUAL_SIDE, _SIDE_FOR_MANY, _MANY = 64, 32, 20_000
_SURVEYED = 48
_BYTES_WORTH_A_THREAD = 20_000
_STORED_BYTES, _STORED_SIDE = 100_000, 2 * PHOTO_SIDE
_HEAVY_PIXELS = 26_000_000  # larger pictures that must be decoded whole take turns, or many cores would fill the memory
_heavy_turn = RLock()
_ORIENTATION = 0x0112  # the EXIF tag; from 5 up, the picture lies on its side
_BITS = 0x0102  # the TIFF tag
_NEARLY_WHITE = 224
_DEEP_COLOUR = re.compile(r"R(?:GB[AX]?)?;16([BLN])")  # Pillow's raw modes, which end in the order of the bytes


class Format(Struct, frozen=True):
    """What every picture of a set is brought to. The whole picture is stretched to fit, so nothing is cut off."""

    width: Side
    height: Side
    channels: Annotated[int, Meta(ge=1, le=3)] = 3  # 1 for grey
    white: float = 0.0  # the value that is white in a picture of more than 8 bits; 0 for the largest it can hold


class Decoded(NamedTuple):
    """The arrays have an entry for each file that could be read."""

    pixels: np.ndarray  # (pictures, height, channels, width) uint8
    photos: np.ndarray  # of `bytes`: a sharper copy as a JPEG, or none where the pixels hold all that there is
    places: np.ndarray  # among the files
    skipped: list[Skipped]


class _Enormous(StudioError):
    pass


def surveyed(files: Sequence[File], side: int | None, progress: Progress) -> Format:
    """A format in the pictures' usual proportions, whose longer side is `side` or, by default, suits them."""
    if side is not None and not (isinstance(side, int) and SMALLEST_SIDE <= side <= LARGEST_SIDE):
        raise StudioError(f"The picture size must be a whole number from {SMALLEST_SIDE} to {LARGEST_SIDE}.")
    measured, _ = from_each(files[:: max(1, len(files) // _SURVEYED)], _measured, portion(progress, 0, 0), "Looking at")
    sizes, peaks = [size for size, _ in measured.values()], [peak for _, peak in measured.values()]
    width, height = np.exp(np.log(sizes or [(_USUAL_SIDE, _USUAL_SIDE)]).mean(0))
    usual, longer = _USUAL_SIDE if len(files) <= _MANY else _SIDE_FOR_MANY, max(width, height)
    side = side or (
        round(longer) if len(set(sizes)) == 1 and longer < usual else min(usual, 8 * -(-round(longer) // 8))
    )
    step = 8 if side >= 32 and side != round(longer) else 1  # multiples of 8 halve evenly
    across, down = (
        side if s == longer else min(side, step * max(1, round(side * s / longer / step))) for s in (width, height)
    )
    # Many cameras and microscopes fill only 10 or 12 of their 16 bits.
    peak = max(peaks, default=0)
    white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if peak < 2**bits), peak) if peak else 0
    return Format(across, down, 3, float(white))


def _measured(place: int, file: File) -> tuple[tuple[int, int], float]:
    """Its upright size and, if it has more than 8 bits, its largest value."""
    with _opened(file) as image:
        levels = _deep_colour(image, file)
        turned = image.format != "TIFF" and image.getexif().get(_ORIENTATION, 1) >= 5  # Pillow turns a TIFF itself
        size = image.size[::-1] if turned else image.size
        if _is_deep(image):
            return size, float(np.nan_to_num(np.asarray(image), posinf=0).max())
        return size, 0 if levels is None else float(levels[..., :3].max())


def check_room(count: int, format: Format) -> None:
    if count * format.height * format.channels * format.width > limits.PICTURE_SET_BYTES:
        raise StudioError(
            f"At {format.width} × {format.height}, these {count:,} pictures need more than the "
            f"{limits.PICTURE_SET_BYTES >> 30} GiB that can be held. Use a smaller picture size, or fewer pictures."
        )


def decoded(files: Sequence[File], format: Format, progress: Progress, photos: bool = False) -> Decoded:
    """With `photos`, it also keeps the copies that a pretrained network looks at, unless there are very many."""
    check_room(len(files), format)
    pixels = np.zeros((len(files), format.height, format.channels, format.width), np.uint8)

    def decode(place: int, file: File) -> bytes:
        with _opened(file) as image:
            whole, image = image.size, _shallow(image, file, format)
            pixels[place] = prepared(image, format)
            sharper = photos and len(files) <= _MANY and max(whole) > max(format.width, format.height)
            return _photo(image, whole, file, format) if sharper else b""

    copies, skipped = from_each(files, decode, progress)
    places = np.array([*copies], np.intp)
    return Decoded(pixels[places] if skipped else pixels, np.array([*copies.values()], object), places, skipped)


def from_each(
    files: Sequence[File], work: Callable[[int, File], Found], progress: Progress, doing: str = "Reading"
) -> tuple[dict[int, Found], list[Skipped]]:
    """What `work` gives for each file that can be read, by its place and in order. Every core takes part."""

    def tried(place: int, file: File) -> Found | Skipped:
        try:
            return work(place, file)
        except _Enormous as error:
            return Skipped(file.name, str(error))
        except Exception:  # Pillow's decoders raise many kinds
            return Skipped(file.name, "damaged, or not a picture")

    found, skipped = {}, []
    with warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        pool = ThreadPoolExecutor(workers())
        stack.callback(pool.shutdown, cancel_futures=True)
        # Threads speed up the decoding of photos, but with small files they only queue for Python's lock.
        each = pool.map if any(map(_is_large, files[:: max(1, len(files) // 8)])) else map
        for place, result in enumerate(each(tried, range(len(files)), files)):
            progress(place / len(files), f"{doing} picture {place + 1:,} of {len(files):,}")
            if isinstance(result, Skipped):
                skipped.append(result)
            else:
                found[place] = result
    return found, skipped


def to_store(file: File, white: float) -> bytes:
    """A file that a project can hold, and read at any working size: the same if it is small, and else a JPEG."""
    from PIL import ImageOps

    with file.open() as stream:
        if len(contents := stream.read(_STORED_BYTES)) < _STORED_BYTES:
            return contents
    with _opened(file) as image:
        image = _shallow(image, file, Format(1, 1, 3, white))
        image.draft(None, (_STORED_SIDE, _STORED_SIDE))
        ImageOps.exif_transpose(image, in_place=True)
        width, height = (max(1, round(side * min(1, _STORED_SIDE / max(image.size)))) for side in image.size)
        return _as_jpeg(prepared(image, Format(width, height, 3, white)))


def prepared(image: Image, format: Format) -> np.ndarray:
    """(height, channels, width) uint8: upright, opaque and at the working size."""
    from PIL import Image, ImageOps

    image.draft(
        None, (min(2 * max(format.width, format.height), LARGEST_SIDE),) * 2
    )  # a JPEG decodes at an eighth of its size
    ImageOps.exif_transpose(image, in_place=True)
    if _is_deep(image):
        image = _in_bytes(np.asarray(image), format)
    elif image.has_transparency_data:
        image = _opaque(image.convert("RGBA"))
    mode = "L" if format.channels == 1 or image.mode in ("L", "1") else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    small = np.asarray(image.resize((format.width, format.height), Image.Resampling.BILINEAR))
    return small.mT if mode == "RGB" else small[:, None].repeat(format.channels, 1)


def resized(picture: np.ndarray, format: Format) -> np.ndarray:
    """From one working size to another, such as an earlier model's."""
    from PIL import Image

    return prepared(Image.fromarray(picture[:, 0] if picture.shape[1] == 1 else picture.mT), format)


def _photo(image: Image, whole: tuple[int, int], file: File, format: Format) -> bytes:
    """`image` is the file as it was decoded for the working size, which may have left too little of its `whole`."""
    if min(image.size) < min(*whole, LARGEST_SIDE):
        with _opened(file) as again:
            return _photo(again, whole, file, format)
    return _as_jpeg(prepared(image, Format(PHOTO_SIDE, PHOTO_SIDE, 3, format.white)))


def _as_jpeg(pixels: np.ndarray) -> bytes:
    from PIL import Image

    # New pictures are not packed, and with any more loss a model would learn the marks that packing leaves.
    Image.fromarray(pixels.mT).save(packed := BytesIO(), "JPEG", quality=98, subsampling="4:4:4")
    return packed.getvalue()


def _shallow(image: Image, file: File, format: Format) -> Image:
    levels = _deep_colour(image, file)
    return image if levels is None else _in_bytes(levels, format)


def _in_bytes(levels: np.ndarray, format: Format) -> Image:
    from PIL import Image

    white = format.white or (1 if levels.dtype.kind == "f" else 2**16 - 1)
    scaled = np.nan_to_num(levels.astype(np.float32)) * np.float32(255 / white)
    if levels.shape[2:] == (4,):
        scaled[..., 3] = levels[..., 3] >> 8
    return Image.fromarray(scaled.clip(0, 255).round().astype(np.uint8))


def _deep_colour(image: Image, file: File) -> np.ndarray | None:
    """(height, width, channels) uint16 and upright, if the picture has colours of 16 bits.

    Pillow keeps only their high bytes, which leaves 12 bits nearly black. Told the opposite order, it gives the low.
    """
    from PIL import ImageOps

    tiles = getattr(image, "tile", None) or []
    modes = [str(tile.args[0] if isinstance(tile.args, tuple) else tile.args) for tile in tiles]
    tags = getattr(image, "tag_v2", None)
    if tags and modes[:1] == ["R"] and tags.get(_BITS, (8,))[0] == 16:  # one plane a colour, which Pillow takes for 8
        modes = [f"{mode};16{'L' if tags.prefix == b'II' else 'B'}" for mode in modes]
    if not modes or not (found := _DEEP_COLOUR.fullmatch(modes[0])):
        return None
    little = found[1] == "L" or (found[1] == "N" and sys.byteorder == "little")
    halves = []
    for order in "LB" if little else "BL":
        with _opened(file) as half:
            half.tile = [  # type: ignore[attr-defined]
                tile._replace(args=(mode[:-1] + order, *tile.args[1:]) if tags else mode[:-1] + order)
                for tile, mode in zip(tiles, modes, strict=True)
            ]
            halves.append(np.asarray(ImageOps.exif_transpose(half), np.uint16))
    return halves[0] << 8 | halves[1]


def _opaque(image: Image) -> Image:
    """On white, as viewers show it; or on black, if it is drawn in white and would vanish."""
    from PIL import Image

    papers = (Image.new("RGB", image.size, colour) for colour in ("white", "black"))
    for paper in papers:
        paper.paste(image, mask=image)
        if any(paper.convert("L").histogram()[:_NEARLY_WHITE]):
            break
    return paper


def _is_deep(image: Image) -> bool:
    return image.mode.startswith(("I", "F"))


def _is_large(file: File) -> bool:
    with suppress(Exception), file.open() as stream:
        return len(stream.read(_BYTES_WORTH_A_THREAD)) == _BYTES_WORTH_A_THREAD
    return False


def _kinds(stream: IO[bytes]) -> tuple[str, ...]:
    """By the contents, since phones also send HEIC under the name of a JPEG."""
    if stream.read(8)[4:] != b"ftyp":
        return _KINDS
    import pi_heif

    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return ("HEIF",)


@contextmanager
def _opened(file: File) -> Iterator[Image]:
    """Only its header has been read, and its size checked."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = limits.PICTURE_PIXELS  # Pillow's own would turn away some phones' photos
    try:
        with file.open() as stream, Image.open(stream, formats=_kinds(stream)) as image:
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise Image.DecompressionBombError
            heavy = image.width * image.height > _HEAVY_PIXELS and (
                image.format != "JPEG" or "progressive" in image.info
            )
            with _heavy_turn if heavy else nullcontext():
                yield image
    except Image.DecompressionBombError as error:
        raise _Enormous(f"larger than the limit of {limits.PICTURE_PIXELS // 10**6} megapixels") from error
