"""The gallery of templates: a sketch of each design that suits the data, and a sentence on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget, QWidgetAction

from annstudio.network.folding import Folding
from annstudio.network.network import Network
from annstudio.network.templates import TEMPLATES
from annstudio.project.edits import with_recommended, with_template
from annstudio.project.project import Project
from annstudio.search.trial import learning, settled
from annstudio.tasks.classes import head_for
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import ACROSS, DOWN, arranged
from annstudio.ui.canvas.faces import BLOCK_ICON
from annstudio.ui.canvas.view import View
from annstudio.ui.canvas.wire import wire_pen
from annstudio.ui.widgets import Box, Label, Tile, column
from annstudio.ui.widgets.painting import fill_with, smooth_painter, write

_WIDTH, _ACROSS = 250, 3
_WAYS = {
    True: ("Pretrained", "One layer of neurons after a frozen network that has already learned to see."),
    False: ("From scratch", "A convolutional network, sized for these pictures, that learns its own filters."),
}
_WAYS_BACK = {
    True: ("Pretrained", "Rebuilds what a frozen network sees in each picture, which suits photos and textures."),
    False: ("From scratch", "Rebuilds the pixels, which suits pictures that are all framed alike."),
}


class Offer(NamedTuple):
    title: str
    sentence: str
    network: Network
    project: Callable[[], Project] | None  # None if the data's target does not suit it


def fill_templates(view: View, menu: QMenu) -> None:
    if view.document.project is None:
        return

    def use(offer: Offer) -> None:
        menu.close()
        if offer.project:
            view.following = True
            view.editor.start_from(f"Use template {offer.title}", offer.project())

    grid = QGridLayout()
    grid.setContentsMargins(*[theme.XS] * 4)
    grid.setSpacing(theme.S)
    for place, offer in enumerate(_offers(view)):
        words = Label(offer.title, "strong"), Label(offer.sentence, "small", "muted", wrap=True)
        content = column(_Sketch(offer.network), *words, None, gap=2, margin=(theme.M, theme.S))
        tile = Tile(offer.title, offer.sentence, partial(use, offer), content)
        tile.setToolTip("")
        tile.setEnabled(offer.project is not None)
        grid.addWidget(tile, *divmod(place, _ACROSS))
    action = QWidgetAction(menu)
    action.setDefaultWidget(gallery := Box(grid))
    tiles = gallery.findChildren(Tile)
    height = max(tile.heightForWidth(_WIDTH) for tile in tiles)
    for tile in tiles:
        tile.setFixedSize(_WIDTH, height)
    menu.addAction(action)
    tiles[0].setFocus()


def _offers(view: View) -> Iterator[Offer]:
    project, ends = view.editor.project, view.editor.ends
    best = with_recommended(project)
    sentence = "The design and training settings that suit this data’s size and kind."
    yield Offer("Recommended for this data", sentence, best.network, lambda: with_recommended(view.editor.project))
    if ends is None:
        return
    if (ends.given or ends.input_shape).kind == "picture":
        for pretrained, words in (_WAYS_BACK if ends.head.rebuilt else _WAYS).items():
            yield Offer(*words, (way := learning(project, pretrained)).network, partial(settled, way))
    for name, template in TEMPLATES.items():
        if template.suits(ends):
            yield Offer(template.title, template.help, template.network(), partial(with_template, project, name))
        elif not ends.head.rebuilt and template.suits(replace(ends, head=head_for((0, 1)))):
            yield Offer(f"{template.title} (needs two classes)", template.help, template.network(), None)


class _Sketch(QWidget):
    """A network's cards as icons in a line, each over its number of neurons, filters or rounds."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self._folding = Folding(network, frozenset())
        self.setFixedHeight(48)

    def paintEvent(self, event: QPaintEvent) -> None:
        cards, blocks = self._folding.cards, self._folding.folded
        places = {id: (x / ACROSS, y / DOWN) for id, (x, y) in arranged(cards, {}, (1e6, 1e3)).items()}
        stages, lanes = (max(each) for each in zip(*places.values(), strict=True))
        step = min(40, (self.width() - 22) / stages)
        half = min(11, step / 2 - 2, 22 / (lanes + 1) - 1)
        at = {id: QPointF(half + step * x, 22 + (2 * y - lanes) * (half + 1)) for id, (x, y) in places.items()}
        with smooth_painter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            for source, target in cards.links:
                skips = places[target][0] - places[source][0] > 1 and not lanes
                rim, arch = (QPointF(0, -half), QPointF(0, -12)) if skips else (QPointF(half, 0), QPointF())
                start, end = at[source] + rim, at[target] + (rim if skips else -rim)
                path = QPainterPath(start)
                path.cubicTo(start + arch, end + arch, end)
                painter.strokePath(path, wire_pen("faint", 1.2))
            for node in cards.nodes:
                layer, block = node.layer, blocks.get(node.id)
                box = QRectF(at[node.id], at[node.id]).adjusted(-half, -half, half, half)
                fill_with(painter, theme.color(layer.family, 0.15))
                painter.drawRoundedRect(box, 5, 5)
                icon = BLOCK_ICON if block else f"mdi6.{layer.icon}"
                theme.paint_icon(painter, icon, box.adjusted(3, 3, -3, -3), theme.color(layer.family))
                count = getattr(layer, "neurons", getattr(layer, "filters", ""))
                words = f"× {block.repeats}" if block and block.repeats > 1 else str(count)
                write(painter, QRectF(box.center().x() - 20, 34, 40, 14), "" if lanes else words, style="caption")
