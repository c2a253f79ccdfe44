"""The canvas's keys and menus."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from annstudio.network.network import INPUT, Link
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import Place, reading_order
from annstudio.ui.canvas.faces import thumbnails, worst_problems
from annstudio.ui.canvas.inspector import Inspector
from annstudio.ui.canvas.scene import network_picture
from annstudio.ui.canvas.shelf import keep_block
from annstudio.ui.canvas.view import WIRE_REACH, View
from annstudio.ui.widgets import literal, popup
from annstudio.ui.widgets.picture import Picture

_ZOOM_STEP, _NUDGE = 1.25, 20
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}


class Commands(QObject):
    """`actions` has each command by name. Their keys work while the canvas has the keyboard."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view, self._editor, self._document = view, view.editor, view.document
        self.actions: dict[str, QAction] = {}
        self._possible: dict[str, Callable[[], object]] = {}
        editor, scene, define = view.editor, view.drawing, self._define

        def hidden() -> list[int]:
            return editor.hidden_selection

        define("add", "Add a layer", "A; Ins", lambda: self._open(self._fill_layers))
        define("connect", "Connect to", "C", lambda: self._open(self._fill_targets))
        define("disconnect", "Disconnect", "D", lambda: self._open(self._fill_wires))
        define(
            "rename", "Rename", "F2", view.rename_wanted.emit, lambda: len(editor.selection) == 1 or editor.whole_block
        )
        define("settings", "Change its settings", "Return; Enter", self._go_to_settings)
        define("duplicate", "Duplicate", "Ctrl+D", editor.duplicate, hidden)
        define("cut", "Cut", "Ctrl+X", editor.cut, hidden)
        define("copy", "Copy", "Ctrl+C", editor.copy, hidden)
        define("paste", "Paste", "Ctrl+V", editor.paste, lambda: editor.can_paste)
        define(
            "delete",
            "Delete",
            "Del; Backspace",
            self._delete,
            lambda: hidden() or scene.lit or scene.lit_note is not None,
        )
        define("group", "Group into a block", "Ctrl+G", editor.group, lambda: hidden() and not editor.block)
        define("ungroup", "Ungroup", "Ctrl+Shift+G", editor.ungroup, lambda: editor.block)
        define(
            "fold",
            "Fold or open the block",
            "O",
            self._fold,
            lambda: editor.block,
        )
        define("keep", "Keep for other projects", "", partial(keep_block, editor), lambda: editor.block)
        define("note", "Add a note", "N", self._add_note)
        define("tidy", "Tidy the layout", "T", self._tidy)
        define("all", "Select all", "Ctrl+A", lambda: self._document.select(editor.network.ids))
        define("none", "Select nothing", "Esc", self._escape)
        define("fit", "Fit in view", "F", view.fit)
        define("in", "Zoom in", "+; =; Ctrl++; Ctrl+=", lambda: view.zoom_to(view.zoom * _ZOOM_STEP))
        define("out", "Zoom out", "-; Ctrl+-", lambda: view.zoom_to(view.zoom / _ZOOM_STEP))
        define("menu", "Menu", "Shift+F10", lambda: self._open(self._fill_for_selection))
        for key, way in _ARROWS.items():
            define(f"go {key}", f"Select {key.lower()}", key, partial(self._walk, way, False))
            define(f"extend {key}", f"Also select {key.lower()}", f"Shift+{key}", partial(self._walk, way, True))
            define(f"nudge {key}", f"Move {key.lower()}", f"Ctrl+{key}", partial(self._nudge, way))

    def offers(self, name: str) -> bool:
        """Whether a command has anything to work on."""
        return bool(self._document.project and self._possible[name]())

    def open_context_menu(self, position: QPoint | None) -> None:
        """For what is at a position in the view or, from the keyboard, for the selection."""
        view, scene = self._view, self._view.drawing
        if position is None:
            self._open(self._fill_for_selection)
            return
        point = view.mapToScene(position)
        if self._document.project is None:
            return
        note, id, block = scene.note_at(point), scene.card_at(point), scene.frame_at(point)
        link = scene.wire_near(point, WIRE_REACH) if id is None and note is None else None
        if id not in self._editor.chosen_cards:
            self._editor.choose([id] if id is not None else block.layers if block and not link else [])
        scene.light(link, note)
        place = None if self._document.selection else (point.x(), point.y())
        self._open(lambda menu: self._fill_for_selection(menu, place), view.mapToGlobal(position))

    def fill_pictures(self, menu: QMenu) -> None:
        if self._document.project:
            self._picture().add_actions(menu, self._view)

    def _picture(self) -> Picture:
        document, project, snapshot = self._document, self._editor.project, self._document.trainer.latest
        return network_picture(
            project.network,
            self._editor.ends,
            f"{document.name} network",
            places=self._view.drawing.places,
            matrices=thumbnails(snapshot.graph, snapshot.weights) if snapshot else None,
            columns=len(project.design.inputs),
            unfolded=project.unfolded,
            notes=project.notes,
        )

    def _define(
        self, name: str, text: str, keys: str, do: Callable[[], object], possible: Callable[[], object] = lambda: True
    ) -> None:
        action = self.actions[name] = QAction(text, self)
        self._possible[name] = possible
        action.setShortcuts([QKeySequence(key) for key in keys.split("; ")])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self._document.project and do())
        self._view.addAction(action)

    def _delete(self) -> None:
        scene = self._view.drawing
        if scene.lit_note is not None:
            self._editor.write_note(scene.lit_note, "", QPointF(), scene.places)
        elif scene.lit:
            self._editor.unlink(scene.lit, scene.places)
        else:
            self._editor.remove()

    def _fold(self) -> None:
        if block := self._editor.block:
            self._editor.fold(block)

    def _add_note(self, place: Place | None = None) -> None:
        """Given no place, under the selected card or the first."""
        card = self._view.drawing.cards[(self._editor.chosen_cards or [INPUT])[-1]]
        self._view.note_wanted.emit(None, QPointF(*place) if place else card.box.bottomLeft() + QPointF(0, theme.L))

    def _go_to_settings(self) -> None:
        for inspector in self._view.window().findChildren(Inspector):
            inspector.take_keyboard()

    def _tidy(self) -> None:
        self._editor.tidy()
        self._view.fit()

    def _escape(self) -> None:
        if self._view.gesture:
            self._view.set_gesture(None)
        else:
            self._view.drawing.light(None)
            self._document.select([])

    def _walk(self, way: tuple[int, int], extend: bool) -> None:
        """Sideways goes through every layer in the order of the data's flow; up and down, to the nearest card."""
        selection, places = self._editor.chosen_cards, self._view.drawing.places
        if not selection:
            self._document.select([INPUT])
            return
        here, (x, y) = selection[-1], places[selection[-1]]
        if way[0]:
            order = reading_order(self._editor.folding.cards)
            there = order[min(max(order.index(here) + way[0], 0), len(order) - 1)]
        else:
            beyond = [(abs(u - x) + abs(v - y), id) for id, (u, v) in places.items() if (v - y) * way[1] > 0]
            there = min(beyond, default=(0, here))[1]
        self._editor.choose([*(id for id in selection if extend and id != there), there])

    def _nudge(self, way: tuple[int, int]) -> None:
        ids, places = self._editor.chosen_cards, self._view.drawing.places
        if ids:
            moved = {id: (places[id][0] + way[0] * _NUDGE, places[id][1] + way[1] * _NUDGE) for id in ids}
            self._view.following = False
            self._editor.move(ids, places | moved, merge=("nudge", *ids))

    def _open(self, fill: Callable[[QMenu], object], at: QPoint | None = None) -> None:
        if self._document.project is None:
            return
        view, selection = self._view, self._editor.chosen_cards
        if at is None:
            card = view.drawing.cards[selection[-1]] if selection else None
            at = view.mapToGlobal(view.mapFromScene(card.box.bottomLeft()) if card else view.rect().center())
        popup(view, at, fill)

    def _fill_for_selection(self, menu: QMenu, place: Place | None = None) -> None:
        selection, link = self._editor.chosen_cards, self._view.drawing.lit
        if self._view.drawing.lit_note is not None:
            self._list(menu, ["delete"])
            return
        problems = worst_problems(self._document.analysis)
        problem = next((problems[id] for id in self._document.selection if id in problems), None)
        if problem and problem.fix:
            menu.addAction(theme.icon("wrench"), literal(problem.fix.label), partial(self._editor.mend, problem.fix))
            menu.addSeparator()
        self._fill_layers(menu.addMenu("Insert a layer" if link else "Add a layer"), link, place)
        if len(selection) == 1:
            for title, fill in (("Connect to", self._fill_targets), ("Disconnect", self._fill_wires)):
                fill(inner := menu.addMenu(title))
                inner.setEnabled(not inner.isEmpty())
        elif not (selection or link):
            menu.addAction("Add a note", partial(self._add_note, place))
        for names in (
            ["rename", "group", "fold", "ungroup", "keep"],
            ["duplicate", "cut", "copy", "paste"],
            ["delete"],
        ):
            self._list(menu, names)
        if not (selection or link):
            self._list(menu, ["all", "tidy", "fit"])
            menu.addSeparator()
            self.fill_pictures(menu)

    def _list(self, menu: QMenu, names: Iterable[str]) -> None:
        menu.addSeparator()
        menu.addActions([self.actions[name] for name in names if self.offers(name)])

    def _fill_layers(self, menu: QMenu, link: Link | None = None, place: Place | None = None) -> None:
        into = self._view.drawing.frame_at(QPointF(*place)) if link and place else None
        for kind in self._editor.kinds:
            icon = theme.icon(f"mdi6.{kind.icon}", kind.family)
            menu.addAction(icon, kind.title, partial(self._editor.add, kind, link, place, into))

    def _fill_targets(self, menu: QMenu) -> None:
        network, places = self._editor.folding.cards, self._view.drawing.places
        for source in self._editor.chosen_cards[-1:]:
            for node, _ in network.in_order():
                if not network.refusal(source, node.id):
                    menu.addAction(literal(node.name), partial(self._editor.link, source, node.id, places))

    def _fill_wires(self, menu: QMenu) -> None:
        network, places = self._editor.folding.cards, self._view.drawing.places
        for id in self._editor.chosen_cards[-1:]:
            for source, target in network.links:
                if id in (source, target):
                    words = f"From {network[source].name}" if target == id else f"To {network[target].name}"
                    menu.addAction(literal(words), partial(self._editor.unlink, (source, target), places))
