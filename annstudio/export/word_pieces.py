"""How the pretrained network's tokenizer (WordPiece) cuts up a text, for the exports, which cannot call it."""

import string
import unicodedata
from functools import cache, partial

import numpy as np

from annstudio.data.reading.cells import tidied
from annstudio.export.alphabet import CODES, table_of
from annstudio.export.onnx_nodes import Nodes
from annstudio.pretrained import e5

_IDEOGRAPHS = (
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x2A6DF),
    (0x2A700, 0x2B81F),
    (0x2B920, 0x2CEAF),
    (0x2F800, 0x2FA1F),
)
_DOUBLINGS = 12  # which follow 4,096 pieces and spaces
_i = partial(np.array, dtype=np.int64)


def letters() -> list[str]:
    return sorted({*"".join(e5.vocabulary())})


def alphabet() -> dict[str, str]:
    return table_of(_spellings(), {" ", *letters()})


@cache
def _spellings() -> dict[str, str]:
    """BERT's: in lower case, with no accents, and with a space on each side of a word by itself."""

    def spelled(own: str) -> str:
        category = unicodedata.category(own)
        if own in "\t\n\r" or category[0] == "Z":
            return " "
        if category in ("Cc", "Cf", "Co") or own == "\ufffd":
            return ""
        plain = "".join(map(spaced, unicodedata.normalize("NFD", own)))
        return f" {plain} " if any(first <= ord(own) <= last for first, last in _IDEOGRAPHS) else plain

    def spaced(own: str) -> str:
        category = unicodedata.category(own)
        return (
            "" if category == "Mn" else f" {own} " if category[0] == "P" or own in string.punctuation else own.lower()
        )

    # The reader has already written look-alikes, such as a full-width comma, in their usual form.
    return {own: "".join(map(spelled, tidied(own) or own)) for own in map(chr, CODES)}


def pieces(add: Nodes, spelled: str, codes: dict[str, int]) -> str:
    """Their numbers, from the `codes` of a text's letters with one space before and after each word.

    Each place finds the longest piece that starts there, by a hash. The text's own are those met on jumping from piece
    to piece. A word in which no piece starts at such a place is unknown as a whole.
    """
    numbers, zero, one = e5.vocabulary(), np.int64(0), np.int64(1)
    longest = max(map(len, numbers))
    factors = np.random.default_rng(0).integers(2**30, 2**40, longest)

    def hashed(piece: str) -> int:
        rest = piece.removeprefix(e5.GOES_ON)
        return int(factors[: len(rest)] @ _i([codes[letter] for letter in rest])) + (rest != piece)

    def at(values: str, places: str) -> str:
        return add("Gather", values, places)

    last = add("Sub", add("Size", spelled), one)
    places = add("Range", zero, add("Size", spelled), one)
    is_space = add("Equal", spelled, np.int64(codes[" "]))
    goes_on = add("Not", at(is_space, add("Sub", places, one)))
    ahead = at(spelled, add("Min", add("Add", add.upright(places), np.arange(longest)), last))
    hashes = add("Add", add("CumSum", add("Mul", ahead, factors), one), add.upright(add.cast(goes_on, np.int64)))
    keys, values = [*map(hashed, numbers)], [*numbers.values()]
    found = add("ai.onnx.ml.LabelEncoder", hashes, keys_int64s=keys, values_int64s=values, default_int64=-1)
    lengths = add("Where", add("Less", found, zero), zero, np.arange(1, longest + 1))
    number = add("Squeeze", add("GatherElements", found, add("ArgMax", lengths, axis=1), axis=1), _i([1]))

    jumps = add("Min", add("Add", places, add("Max", add("ReduceMax", lengths, _i([1]), keepdims=0), one)), last)
    met = add("Identity", _i([0]))
    for _ in range(_DOUBLINGS):
        met, jumps = add("Concat", met, at(jumps, met), axis=0), at(jumps, jumps)
    met = add("Compress", met, add("Not", at(is_space, met)))

    words = at(add("CumSum", add.cast(is_space, np.int64), zero), met)
    fails = add.cast(add("Less", at(number, met), zero), np.int64)
    unknown = add.cast(at(add("ScatterElements", add("Mul", places, zero), words, fails, reduction="max"), words), bool)
    kept = add("Not", add("And", unknown, at(goes_on, met)))
    chosen = add("Compress", add("Where", unknown, np.int64(numbers[e5.UNKNOWN]), at(number, met)), kept)
    return add("Slice", chosen, _i([0]), _i([e5.MOST_PIECES]))
