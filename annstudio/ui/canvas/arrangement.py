"""Where the cards go. A place is the centre of a card.

Until a wired card is placed by hand, the network is set like text: left to right, wrapped into rows that suit the room.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from annstudio.network.network import INPUT, OUTPUT, Network

Place = tuple[float, float]
Places = dict[int, Place]
Room = tuple[float, float]  # width, height

WIDTH, HEIGHT = 120, 84  # of the largest card
ACROSS, DOWN = WIDTH + 26, HEIGHT + 32  # from one card to the next
CAPTION = 20  # under the cards of an open block
USUAL_ROOM = (1100, 600)


def arranged(network: Network, stored: Mapping[int, Place], room: Room = USUAL_ROOM, framed: bool = False) -> Places:
    """A place for every card, given those that were placed by hand. `framed` leaves room for open blocks."""
    alone = loose(network)
    wired = [(node.id, sources) for node, sources in network.in_order() if node.id not in alone]
    if by_hand(network, stored):
        places = {id: stored[id] for id in network.ids if id in stored}
        for id, sources in wired:
            if id not in places:
                _squeeze_in(places, id, sources)
    else:
        places = _wrapped(_stages(wired), room, DOWN + (CAPTION - 2) * framed)
    below = (min(x for x, _ in places.values()), max(y for _, y in places.values()) + DOWN)
    for id in sorted(alone.difference(places)):
        places[id] = _free(stored[id], places, (0, DOWN / 4)) if id in stored else _free(below, places, (ACROSS, 0))
    return places


def loose(network: Network) -> set[int]:
    """The layers without any wire."""
    return set(network.ids).difference((INPUT, OUTPUT), *network.links)


def reading_order(network: Network) -> list[int]:
    """The way that the data flows, and then the loose layers."""
    return sorted((node.id for node, _ in network.in_order()), key=loose(network).__contains__)


def by_hand(network: Network, stored: Mapping[int, Place]) -> bool:
    return bool(stored) and not loose(network).issuperset(stored)


def _stages(wired: list[tuple[int, list[int]]]) -> list[dict[int, int]]:
    """Layers by their distance from the start, with Output last, and each one's lane."""
    depth: dict[int, int] = {}
    for id, sources in wired:
        depth[id] = max((depth[source] + 1 for source in sources), default=int(id != INPUT))
    depth[OUTPUT] = max(depth[OUTPUT], *(far + 1 for id, far in depth.items() if id != OUTPUT))
    stages: dict[int, dict[int, int]] = {far: {} for far in sorted(depth.values())}
    joins = {source: depth[id] for id, sources in wired for source in sources}  # the stage that each one's wire reaches
    taken: set[tuple[int, int]] = set()
    for branch in _branches(wired):
        span = range(depth[branch[0]], joins.get(branch[-1], depth[branch[-1]] + 1))
        lane = next(lane for lane in count() if taken.isdisjoint((far, lane) for far in span))
        taken.update((far, lane) for far in span)
        for id in branch:
            stages[depth[id]][id] = lane
    return list(stages.values())


def _branches(wired: list[tuple[int, list[int]]]) -> Iterator[list[int]]:
    """The longest way through the layers, then the longest through those that are left, and so on."""
    while wired:
        length: dict[int, int] = {}
        for id, sources in wired:
            length[id] = 1 + max((length.get(source, 0) for source in sources), default=0)
        feeders, branch = dict(wired), [max(length, key=lambda id: (id == OUTPUT, length[id]))]
        while left := [source for source in feeders[branch[-1]] if source in length]:
            branch.append(max(left, key=length.__getitem__))
        yield branch[::-1]
        wired = [each for each in wired if each[0] not in branch]


def _wrapped(stages: list[dict[int, int]], room: Room, down: int) -> Places:
    lanes = [max(stage.values()) + 1 for stage in stages]
    readable = min(1.1, max(0.8, room[1] / (4 * DOWN)))  # the least zoom at which a longer row beats one more row

    def worth(columns: int) -> float:
        """The zoom, which counts for less if it leaves Output alone on its row."""
        rows = sum(max(lanes[first : first + columns]) for first in range(0, len(lanes), columns))
        zoom = min(readable, room[0] / ((columns - 1) * ACROSS + WIDTH), room[1] / ((rows - 1) * down + HEIGHT))
        return zoom * (0.8 if len(lanes) % columns == 1 else 1)

    columns = max(range(len(stages), 0, -1), key=worth)
    places, top = {}, 0
    for first in range(0, len(stages), columns):
        for column, stage in enumerate(stages[first : first + columns]):
            places.update({id: (float(column * ACROSS), float((top + lane) * down)) for id, lane in stage.items()})
        top += max(lanes[first : first + columns])
    return places


def _squeeze_in(places: Places, id: int, sources: list[int]) -> None:
    """Puts a card after its source. The cards in its way move along."""
    x, y = places[sources[0]] if sources else (min(x for x, _ in places.values()) - 2 * ACROSS, 0.0)
    spot = (x + ACROSS, y)
    if _covered(spot, places.values()):
        places.update({other: (u + ACROSS, v) for other, (u, v) in places.items() if u > x and abs(v - y) < HEIGHT})
    places[id] = _free(spot, places, (0, DOWN))


def _free(spot: Place, places: Places, step: Place) -> Place:
    while _covered(spot, places.values()):
        spot = (spot[0] + step[0], spot[1] + step[1])
    return spot


def _covered(spot: Place, places: Iterable[Place]) -> bool:
    return any(abs(x - spot[0]) < WIDTH and abs(y - spot[1]) < HEIGHT for x, y in places)
