"""`tokens.spelling` as a table, for the exports, which cannot call it."""

import re
from functools import cache
from itertools import groupby

from annstudio.data.encodings.text import Text
from annstudio.data.text.tokens import spelling

UNKNOWN = "\x01"  # stands for letters that no feature has; no spelling holds it
_REPEATS = re.compile(f"(?<=([ {UNKNOWN}]))\\1+")
CODES = [*range(0xD800), *range(0xE000, 0x40000), *range(0xE0000, 0xE0200)]


@cache
def _spellings() -> tuple[dict[str, str], dict[str, str]]:
    """Those that change, and among them those of the characters that are tokens by themselves."""
    changed = {own: spelled for own in map(chr, CODES) if (spelled := spelling(own)) != own}
    return changed, {own: spelled for own, spelled in changed.items() if spelled == f" {own} "}


@cache
def alone(escape: str) -> str:
    """A pattern for a character that is a token by itself. Its dialect writes codes with the letter `escape`."""
    codes = enumerate(map(ord, _spellings()[1]))
    runs = ([code for _, code in run] for _, run in groupby(codes, lambda pair: pair[1] - pair[0]))
    return "[" + "".join(f"\\{escape}{{{run[0]:x}}}-\\{escape}{{{run[-1]:x}}}" for run in runs) + "]"


def alphabet(column: Text) -> dict[str, str]:
    return table_of(_spellings()[0], {" ", *"".join(column.vocabulary)})


def table_of(changed: dict[str, str], letters: set[str]) -> dict[str, str]:
    """Any other character is UNKNOWN, with spaces around it if it is `alone`. The `letters` include the space."""
    lone, table = _spellings()[1], {}
    for character, spelled in ({letter: letter for letter in sorted(letters)} | changed).items():
        if lone.get(character) == spelled and character not in letters:  # nearly all of them
            continue
        short = _REPEATS.sub("", "".join([letter if letter in letters else UNKNOWN for letter in spelled]))
        if short != (f" {UNKNOWN} " if character in lone else UNKNOWN):
            table[character] = short
    return table
