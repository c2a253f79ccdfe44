"""Where the links of the neuron view run, and where their weights are written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from annstudio.ui.neurons.anatomy import NONE, Neuron, Weight
from annstudio.ui.neurons.lanes import TRACK, Lane, Lanes, Skip

_REACH = 5  # how near a link the mouse must be
_MOST_LABELLED, _FEW = 16, 6  # links into one layer or neuron, and the neurons of a small layer
_LABEL = 13  # its height
_ALONG = (0.5, 0.3, 0.7, 0.22, 0.78, 0.4, 0.6, 0.15, 0.85)
_BEND = 5


class Link(NamedTuple):
    weight: Weight
    start: Neuron
    place: int  # in the flat vector of weights
    line: QLineF


class Wire(NamedTuple):
    """A skip as it is drawn: gathered from its neurons, led round the lanes between, and spread out again."""

    skip: Skip
    path: QPainterPath
    track: QLineF


class Wiring:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._label_width = lanes, 46 if lanes.plan.sizes.box else 36
        self.links = {id: list(self._links(lane)) for id, lane in lanes.lanes.items() if lane.group.weighted}
        self.passes = [
            _between(start, end)
            for lane in lanes.lanes.values()
            for place, source in enumerate(lane.group.sources)
            if lane.group.depth == source.depth + 1
            for start, end in self._ends(lane, place)
        ]
        self.wires = [self._wire(skip) for skip in lanes.plan.skips]
        self._labels = {id: self._placed(own) if self._is_small(id) else [] for id, own in self.links.items()}

    def line(self, weight: Weight) -> QLineF | None:
        return next((link.line for link in self.links.get(weight.neuron.layer, ()) if link.weight == weight), None)

    def labels(self, focus: Neuron | None, onward: bool) -> list[tuple[Link, QRectF]]:
        """For every link of a layer that has room, and else for those into the neuron in focus, or `onward` from it."""
        found = []
        for id, links in self.links.items():
            own = [link for link in links if (link.start if onward else link.weight.neuron) == focus] if focus else []
            found += self._labels[id] or self._placed(own)
        return found

    def passes_of(self, neuron: Neuron) -> list[QLineF]:
        """Its own links that have no weight, however far they lead."""
        box, lanes = self._lanes.box(neuron), self._lanes.lanes.values()
        ends = (own for lane in lanes for place in range(len(lane.group.sources)) for own in self._ends(lane, place))
        return [_between(start, end) for start, end in ends if box is start or box is end]

    def weight_at(self, point: QPointF) -> Weight | None:
        for link, label in (each for own in self._labels.values() for each in own):
            if label.contains(point):
                return link.weight
        near = [link for own in self.links.values() for link in own if link.line.x1() <= point.x() <= link.line.x2()]
        nearest = min(near, key=lambda link: _distance(link.line, point), default=None)
        return nearest.weight if nearest and _distance(nearest.line, point) < _REACH else None

    def skip_at(self, point: QPointF) -> Skip | None:
        near = (wire for wire in self.wires if wire.track.x1() <= point.x() <= wire.track.x2())
        return next((wire.skip for wire in near if abs(wire.track.y1() - point.y()) <= TRACK / 2), None)

    def _is_small(self, id: int) -> bool:
        """Whether all of a layer's weights can be written without a muddle."""
        group = self._lanes.lanes[id].group
        return max(group.count, group.sources[0].count) <= _FEW and self._lanes.gap > max(52, 8 * len(self.links[id]))

    def _links(self, lane: Lane) -> Iterator[Link]:
        group = lane.group
        source = self._lanes.lanes[group.sources[0].id]
        for number, end in lane.boxes.items():
            for start in np.intersect1d(group.feeders(number), list(source.boxes)).tolist():
                weight, line = Weight(Neuron(group.id, number), start), _between(source.boxes[start], end)
                yield Link(weight, Neuron(source.group.id, start), group.place(weight), line)

    def _ends(self, lane: Lane, place: int) -> list[tuple[QRectF, QRectF]]:
        """Of the links with no weight from one source. An end that is out of view is at its lane's "more"."""
        group, source = lane.group, self._lanes.lanes[lane.group.sources[place].id]
        passes = group.passes[place]
        if (passes == NONE).all() and not group.weighted:  # whatever it does, any input may bear on any output
            return [(start, end) for start in source.boxes.values() for end in lane.boxes.values()]
        pairs = [(int(passes[number]), number) for number in lane.boxes if passes[number] != NONE]
        unseen = np.setdiff1d(np.flatnonzero(np.isin(passes, list(source.boxes))), list(lane.boxes))
        pairs += [(int(passes[number]), NONE) for number in unseen]
        if group.weighted:
            fed = {link.weight.neuron.number for link in self.links[group.id]}
            pairs += [(NONE, number) for number in lane.boxes if number not in fed and passes[number] == NONE]
        ends = [(source.boxes.get(a, source.more), lane.boxes.get(b, lane.more)) for a, b in pairs or [(NONE, NONE)]]
        return [(start, end) for start, end in ends if start and end and (pairs or not group.weighted)]

    def _wire(self, skip: Skip) -> Wire:
        lanes, path = self._lanes, QPainterPath()
        source, lane = lanes.lanes[skip.source.id], lanes.lanes[skip.group.id]
        way = 1 if skip.below else -1
        level = (lanes.bottom if skip.below else lanes.top) + way * TRACK * (skip.track + 1)
        out, back = source.frame.right() + 2, lane.frame.left() - 2 - 3 * min(skip.track, 1)
        starts, ends = zip(*self._ends(lane, skip.place), strict=True)
        for x, turn, edges in (
            (out, 1, {(box.right(), box.center().y()) for box in starts}),
            (back, -1, {(box.left(), box.center().y()) for box in ends}),
        ):
            for edge, y in sorted(edges, key=lambda each: -way * each[1]):  # the farthest leads on to the track
                path.moveTo(edge, y)
                path.lineTo(x - turn * min(_BEND, abs(x - edge)), y)
                path.quadTo(x, y, x, y + way * _BEND)
            path.lineTo(x, level - way * _BEND)
            path.quadTo(x, level, x + turn * _BEND, level)
        path.lineTo(out + _BEND, level)
        return Wire(skip, path, QLineF(out, level, back, level))

    def _placed(self, links: list[Link]) -> list[tuple[Link, QRectF]]:
        """Each label lies on its link, clear of the others and as far as can be from other links; or none does."""
        placed: list[tuple[Link, QRectF]] = []
        for link in links if len(links) <= _MOST_LABELLED else ():
            line, free = link.line, []
            for centre in map(line.pointAt, _ALONG):
                box = QRectF(centre.x() - self._label_width / 2, centre.y() - _LABEL / 2, self._label_width, _LABEL)
                inside = line.x1() + 2 <= box.left() and box.right() <= line.x2() - 2
                if inside and not any(box.intersects(other) for _, other in placed):
                    gaps = [_distance(other.line, centre) for other in links if other is not link]
                    free.append((round(min(_LABEL, *gaps, _LABEL)), box))
            if not free:
                return []
            placed.append((link, max(free, key=lambda each: each[0])[1]))
        return placed


def _between(start: QRectF, end: QRectF) -> QLineF:
    return QLineF(start.right(), start.center().y(), end.left(), end.center().y())


def _distance(line: QLineF, point: QPointF) -> float:
    return abs(line.dx() * (point.y() - line.y1()) - line.dy() * (point.x() - line.x1())) / line.length()
