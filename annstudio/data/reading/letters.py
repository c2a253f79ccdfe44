"""Finds the encoding of a text file."""

import codecs
import itertools
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from annstudio.data.reading.cells import quoted
from annstudio.data.reading.weighing import Fit, weigh
from annstudio.data.table import Alternative, Choices, Decision
from annstudio.errors import StudioError

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp949": "Korean",
    "mac-roman": "Macintosh",
    "cp850": "MS-DOS",
}
_UNICODE = ("ascii", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_RARER = 0.8  # the prior of a code page beside the Western one, from which a few accents hardly tell it
_NOISE = 0.01  # a score that any code page gets by chance, as for a lone °C
_TELLING = 0.02  # and one that it does not
_FEW_WORDS, _FEW_BYTES = 2, 12  # so little can prove no code page, and can only pass for Western
_SELDOM_WESTERN = frozenset("ðÐþÞýÝ¡¨¬‰¤‚ƒ†‡ˆ˜¯¸")
_WORD_BREAKS = bytes.maketrans(b',;"/', b"    ")


class Encoding(NamedTuple):
    name: str
    rivals: tuple[str, ...] = ()
    word: bytes = b""  # one that the rivals read otherwise

    @property
    def codec(self) -> str:
        return "utf-8-sig" if self.name.lower() in ("utf-8", "utf8") else self.name

    def decisions(self, choices: Choices) -> list[Decision]:
        if self.name in _UNICODE or (self.name == "utf-8" and not choices.encoding):
            return []
        others = [name for name in dict.fromkeys([*self.rivals, *ENCODINGS]) if name != self.name]
        sentence = f"Letters are read as {ENCODINGS.get(self.name, 'the encoding')} ({self.name})."
        labels = {name: ENCODINGS.get(name, name) for name in others}
        if self.rivals:
            sentence += f" Check that {quoted([self.word.decode(self.name, 'replace')])} looks right."
            words = {name: self.word.decode(name, "replace") for name in others}
            labels = {name: f"{labels[name]}: {word[:20]}" for name, word in words.items() if "\ufffd" not in word}
        offers = tuple(Alternative(label, choices.but(encoding=name)) for name, label in labels.items())
        return [Decision("file", sentence, ambiguous=bool(self.rivals), alternatives=offers)]


def find_encoding(file: BinaryIO) -> Encoding:
    """Goes by the first stretch that is not plain ASCII, however far into the file that is."""
    stretches = iter(lambda: file.read(2**22) + file.readline(2**20), b"")
    first = next(stretches, b"")
    data = next((stretch for stretch in itertools.chain([first], stretches) if not stretch.isascii()), first)
    if not data:
        raise StudioError("It is empty.")
    if found := encoding_of(data, [*ENCODINGS, *_UNICODE], "cp1252"):
        return found
    raise StudioError("It is not a table: it holds neither text nor a workbook. Save it as CSV or xlsx.")


def encoding_of(data: bytes, candidates: Sequence[str], western: str) -> Encoding | None:
    """None if it is not text."""
    if not (sample := _telling(data)):
        return Encoding("ascii")
    import chardet

    guesses = chardet.detect_all(
        sample, True, max_bytes=len(sample), include_encodings=candidates, compat_names=False, no_match_encoding=western
    )
    likeliest = guesses[0]["encoding"]
    if likeliest in (None, "utf-8", *_UNICODE):
        return Encoding(likeliest) if likeliest else None
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    scores.setdefault(western, 0)
    weighed = weigh({name: Fit(s + _NOISE, prior=1 if name == western else _RARER) for name, s in scores.items()})
    # The prior may overrule the library's choice, but then the person is asked.
    rivals = [*[likeliest] * (scores[likeliest] > _TELLING), *weighed.rivals]
    text = sample.decode(weighed.best, "replace")
    best = western if sample.decode(western, "replace") == text else weighed.best
    slight = len(sample.split()) <= _FEW_WORDS and sum(byte > 127 for byte in sample) < _FEW_BYTES
    if slight and (best != western or not _SELDOM_WESTERN.isdisjoint(text)):
        rivals += [*scores, *(name for name in candidates if "\ufffd" not in sample.decode(name, "replace"))]
    rivals = [name for name in dict.fromkeys(rivals) if name not in _UNICODE and sample.decode(name, "replace") != text]
    words = (w for w in sample.split() if rivals and w.decode(best, "replace") != w.decode(rivals[0], "replace"))
    return Encoding(best, tuple(rivals), next(words, b""))


def _telling(data: bytes) -> bytes:
    """Each word that is not plain ASCII, once, since digits and repeats drown a few accents."""
    if b"\0" in data or data.startswith(codecs.BOM_UTF8):  # only UTF-16, UTF-32 and what is not text hold zeros
        return data
    words = () if data.isascii() else dict.fromkeys(data.translate(_WORD_BREAKS).split())
    return b"".join(b"\n%b\n" % word for word in words if not word.isascii())
