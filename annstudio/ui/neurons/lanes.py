"""Where each layer and neuron lies in the neuron view. Each layer has a lane; branches share a column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QFontMetrics

from annstudio.network.network import INPUT
from annstudio.ui import theme
from annstudio.ui.neurons.anatomy import Group, Neuron
from annstudio.ui.neurons.probe import NetworkProbe

TITLE_LINE, TRACK = 13, 7
_WIDEST_LANE, _WIDEST_TITLE, _WIDEST_STEP = 92, 150, 260
_HEAD, _MOST_SHOWN = 46, 16


class Sizes(NamedTuple):
    least_pitch: int  # from one neuron to the next
    most_pitch: int
    largest_side: int
    box: int  # a neuron's width, if it is not square
    lane: int  # the narrowest
    gap: int  # the least between two lanes
    foot: int
    names: tuple[int, int]  # the most room for words at left and right


MAPS = Sizes(22, 92, 56, 0, 58, 9, 44, (170, 150))
NUMBERS = Sizes(60, 96, 46, 92, 100, 76, 22, (170, 150))
ON_PAPER = 240  # the most room for a name


@dataclass(frozen=True)
class Lane:
    """`boxes` holds the neurons in view by their numbers. `more` stands for the others of a wide layer."""

    group: Group
    title: list[str]  # its lines
    frame: QRectF
    head: QRectF
    foot: QRectF
    first: int  # in the group's order
    boxes: dict[int, QRectF]
    more: QRectF | None

    @property
    def switch(self) -> QRectF:
        """Where Input says whether it is scaled."""
        return self.foot.adjusted(0, 2, 0, 20 - self.foot.height())

    def stepper(self, way: int) -> QRectF:
        """The minus (-1) or the plus (1)."""
        centre = self.frame.center().x() + way * (min(self.frame.width(), 76) / 2 - 11)
        return QRectF(centre - 9, self.head.bottom() - 22, 18, 18)


class Skip(NamedTuple):
    """A wire that passes over other columns. It runs along a track above all the lanes, or below them."""

    group: Group
    place: int  # among that group's sources
    below: bool
    track: int  # from the lanes outwards

    @property
    def source(self) -> Group:
        return self.group.sources[self.place]


class Plan:
    """What a network needs, whatever room it is given."""

    def __init__(self, probe: NetworkProbe, sizes: Sizes) -> None:
        self.sizes, self.columns = sizes, _columns(probe.groups)
        self.skips = _skips(self.columns)
        self.gutters = [TRACK * max((s.track + 2 for s in self.skips if s.below == way), default=1) for way in (0, 1)]
        metrics = QFontMetrics(theme.font("caption", tabular=True))
        names = {node.id: node.name for node in probe.project.network.nodes}
        self.titles = {id: names[id].replace(" (", "\n(", 1).split("\n")[:2] for id in probe.groups}
        self.head = _HEAD + TITLE_LINE * (max(map(len, self.titles.values())) - 1)

        def room(words: list[str], most: int) -> int:
            return min(most, max((metrics.horizontalAdvance(each) + 2 for each in words[:500] if each), default=0))

        titles = ([line for group in column for line in self.titles[group.id]] for column in self.columns)
        self.widths = [max(sizes.lane, room(own, _WIDEST_TITLE) + theme.S) for own in titles]
        most = (ON_PAPER, ON_PAPER) if theme.is_paper() else sizes.names
        inputs, outputs = probe.encoder.names, probe.output_names
        if sizes.box:  # a neuron holds its symbol, and what was wanted of an output is written beside it
            inputs, outputs = (
                [] if probe.has_short_names else inputs,
                ["y1 = 0" if probe.output_tints else "y = −0.0000", *outputs],
            )
        self.names = room(inputs, most[0]), room(outputs, most[1])
        self.margins = (
            max(theme.S, self.names[0] + (sizes.box or 24) // 2 - self.widths[0] // 2 + 10),
            theme.S + self.names[1],
        )

    @property
    def least(self) -> QSize:
        sizes, branches = self.sizes, max(map(len, self.columns))
        width = sum(self.widths) + sizes.gap * (len(self.widths) - 1) + sum(self.margins)
        return QSize(width, sum(self.gutters) + branches * (self.ends + 2 * sizes.least_pitch + theme.S))

    @property
    def ends(self) -> int:
        """The height of a lane, without its neurons."""
        return self.head + self.sizes.foot


class Lanes:
    """`firsts` gives how far each wide layer has been scrolled."""

    def __init__(self, plan: Plan, size: QSize, firsts: Mapping[int, int]) -> None:
        self.plan, sizes, columns = plan, plan.sizes, plan.columns
        self.top, self.bottom = plan.gutters[0], size.height() - plan.gutters[1]
        spares = [self.bottom - self.top + theme.S - len(column) * (plan.ends + theme.S) for column in columns]
        needs = [[min(group.count, _MOST_SHOWN + 1) for group in column] for column in columns]
        pitch = min(spare / sum(own) for spare, own in zip(spares, needs, strict=True))
        self.pitch = pitch = int(np.clip(pitch, sizes.least_pitch, sizes.most_pitch))

        free = size.width() - plan.least.width()
        extra = max(0, min(free / (len(columns) - 0.4), _WIDEST_STEP - sizes.lane - sizes.gap))  # the ends grow too
        step = min(plan.widths) + sizes.gap + extra
        between = 14 if sizes.box else max(4, pitch // 4)
        self.side = int(min(pitch - between, sizes.largest_side, sizes.box or 24 + 0.4 * extra))
        self.gap = step - (sizes.box or self.side)

        self.lanes: dict[int, Lane] = {}
        left = plan.margins[0] + max(0, free - extra * (len(columns) - 1)) / 2
        for column, least, spare, own in zip(columns, plan.widths, spares, needs, strict=True):
            centre, top = round(left + least / 2), float(self.top)
            slots = _shared(int(spare / pitch + 0.01), own)
            for group, count in zip(column, slots, strict=True):
                width = max(least, min(_WIDEST_LANE, least + extra / 2))
                height = plan.ends + count * pitch + (spare - sum(slots) * pitch) / len(column)
                frame = QRectF(centre - width // 2, round(top), width // 2 * 2, round(height))
                self.lanes[group.id] = self._lane(group, frame, count, firsts.get(group.id, 0))
                top += height + theme.S
            left += least + sizes.gap + extra

    def box(self, neuron: Neuron) -> QRectF | None:
        return self.lanes[neuron.layer].boxes.get(neuron.number)

    def lane_at(self, point: QPointF) -> Lane | None:
        return next((lane for lane in self.lanes.values() if lane.frame.contains(point)), None)

    def neuron_at(self, point: QPointF) -> Neuron | None:
        lane = self.lane_at(point)
        for number, box in lane.boxes.items() if lane else ():
            if lane and box.adjusted(-5, -1, 1, 1).contains(point):
                return Neuron(lane.group.id, number)
        return None

    def _lane(self, group: Group, frame: QRectF, slots: int, first: int) -> Lane:
        plan, pitch, side = self.plan, self.pitch, self.side
        head = QRectF(frame.left(), frame.top(), frame.width(), plan.head)
        foot = QRectF(frame.left(), frame.bottom() - plan.sizes.foot, frame.width(), plan.sizes.foot)
        shown = group.count if group.count <= slots else slots - 1
        first, width = min(first, group.count - shown), plan.sizes.box or side
        top = round((head.bottom() + foot.top() - slots * pitch + pitch - side) / 2)
        places = [QRectF(frame.center().x() - width // 2, top + slot * pitch, width, side) for slot in range(slots)]
        boxes = dict(zip(sorted(group.order[first : first + shown].tolist()), places, strict=False))
        more = QRectF(frame.left() + 2, places[-1].top(), frame.width() - 4, side) if shown < group.count else None
        return Lane(group, plan.titles[group.id], frame, head, foot, first, boxes, more)


def _shared(slots: int, needs: list[int]) -> list[int]:
    """As evenly as their needs allow, and at least a neuron and "more" for each."""
    shares = [min(2, need) for need in needs]
    while sum(shares) < slots and (wanting := [place for place, need in enumerate(needs) if shares[place] < need]):
        shares[min(wanting, key=shares.__getitem__)] += 1
    return shares


def _columns(groups: Mapping[int, Group]) -> list[list[Group]]:
    """A layer lies level with its sources, as far as it can, so that branches do not cross."""
    columns: list[list[Group]] = [[] for _ in range(1 + max(group.depth for group in groups.values()))]
    for group in groups.values():
        columns[group.depth].append(group)
    levels = {INPUT: 0.5}
    for column in columns[1:]:
        column.sort(key=lambda group: sum(levels[source.id] for source in group.sources) / len(group.sources))
        levels |= {group.id: (place + 0.5) / len(column) for place, group in enumerate(column)}
    return columns


def _skips(columns: list[list[Group]]) -> list[Skip]:
    """The shorter ones get the nearer tracks."""
    lower = {group.id: 2 * place >= len(column) for column in columns for place, group in enumerate(column)}
    found = [
        Skip(group, place, lower[source.id] or lower[group.id], 0)
        for column in columns
        for group in column
        for place, source in enumerate(group.sources)
        if group.depth - source.depth > 1
    ]
    skips: list[Skip] = []
    for skip in sorted(found, key=lambda skip: skip.group.depth - skip.source.depth):
        beside = [s for s in skips if s.source.depth < skip.group.depth and skip.source.depth < s.group.depth]
        taken = {other.track for other in beside if other.below == skip.below}
        skips.append(skip._replace(track=min(set(range(len(taken) + 1)) - taken)))
    return skips
