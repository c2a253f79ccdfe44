"""Blocks that are kept for other projects, a file each. Like every saved file, they hold only data."""

from pathlib import Path
from urllib.parse import quote, unquote

from annstudio import archive
from annstudio.errors import StudioError
from annstudio.network.blocks import unrolled
from annstudio.network.checks import check_network
from annstudio.network.network import INPUT, OUTPUT, Fragment, Network

BLOCK_SUFFIX = ".annblock"


def kept_in(folder: Path) -> dict[str, Path]:
    """By name."""
    return {unquote(path.stem): path for path in sorted(folder.glob(f"*{BLOCK_SUFFIX}"))}


def keep(fragment: Fragment, folder: Path) -> str:
    """Returns the name that it is kept under, which has a number if another block had its own."""
    name, taken = fragment.blocks[0].name, {name.casefold() for name in kept_in(folder)}
    name = next(n for n in (name, *(f"{name} ({k + 2})" for k in range(len(taken)))) if n.casefold() not in taken)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StudioError(f"The folder {folder} cannot be written: {error.strerror}.") from error
    safe = "".join(quote(letter, "") if letter in '\\/:*?"<>|%' else letter for letter in name)
    archive.write(folder / (safe + BLOCK_SUFFIX), "block", fragment, {})
    return name


def read_block(path: Path) -> Fragment:
    with archive.opened(path, "block", Fragment) as (fragment, _):
        archive.require(len(fragment.blocks) == 1 and fragment.nodes, "it holds one block")
        check_network(unrolled(Network().pasted(fragment, (INPUT, OUTPUT))))
        return fragment
