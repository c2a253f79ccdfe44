"""The selected layer's settings or, with none selected, a list of all the layers."""

from contextlib import suppress
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStackedLayout, QTreeWidget, QTreeWidgetItem, QWidget

from annstudio.data.reading.cells import quoted
from annstudio.engine.activations import FUNCTIONS
from annstudio.errors import StudioError
from annstudio.network.folding import folding
from annstudio.network.layers import Augment, Embedding, Input, Layer, Output, SelectColumns
from annstudio.project.starting import from_run
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import reading_order
from annstudio.ui.canvas.bend import Bend
from annstudio.ui.canvas.block_sheet import BlockSheet
from annstudio.ui.canvas.category_map import CategoryMap
from annstudio.ui.canvas.column_ticks import ColumnTicks
from annstudio.ui.canvas.editor import LONGEST_NAME, Editor
from annstudio.ui.canvas.faces import Face, faces, on_cards, with_word_weights
from annstudio.ui.canvas.preview import AugmentPreview
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Box, Button, Glyph, Label, Panel, column, counted, row, scrolling, tip
from annstudio.ui.widgets.forms import Form
from annstudio.ui.widgets.painting import RIGHT

Row = tuple[tuple[int, ...], Face]  # the layers that it selects

_ILLUSTRATED = (Augment, Embedding, SelectColumns)  # what is shown with their settings explains, and must stay in view
_MARGIN = (theme.L, theme.M)
_WINDOW = (
    "A window of past values, with what a first guess makes of their seasons, and any other columns. The network "
    "learns to correct that guess. The window’s length is on the Data page, under More about the forecast."
)


class Inspector(Panel):
    def __init__(self, document: Document) -> None:
        self._document, self._editor = document, Editor(document)
        self.overview, self.sheet = Overview(document), Sheet(self._editor)
        self._sides = QStackedLayout()
        self._came_from: QWidget | None = None
        self.block = BlockSheet(self._editor)
        super().__init__(column(self.block, self._sides, gap=0, grow=self._sides))
        self._sides.addWidget(self.overview)
        self._sides.addWidget(scrolling(column(self.sheet)))
        self.setAccessibleName("Inspector")
        document.changed.connect(self._refresh)
        document.selection_changed.connect(self._refresh)
        document.trainer.state_changed.connect(self._count_words)

    def take_keyboard(self) -> None:
        """Goes to the first setting. Escape leads back to where the keyboard was."""
        self._came_from = self.window().focusWidget()
        fields = self.sheet.form.editors.values() if self.sheet.form else ()
        first = next(iter(fields), self.sheet.name) if self.sheet.isVisible() else self.overview.list
        first = self.block.form.editors["repeats"] if self._editor.whole_block else first
        first.setFocus(Qt.FocusReason.TabFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._came_from:
            self._came_from.setFocus()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _count_words(self) -> None:
        if (ends := self._editor.ends) and ends.texts:
            self._refresh()

    def _refresh(self) -> None:
        document = self._document
        if not (self.isVisible() and document.project):
            return
        editor, network = self._editor, document.project.network
        single, block = len(document.selection) == 1, editor.whole_block
        shown = faces(network, document.analysis, editor.ends)
        shown = with_word_weights(shown, run.model if (run := document.trainer.shown_run) else None)
        self.block.fill()
        if single:
            self.sheet.fill(editor.selection[0], shown[editor.selection[0]])
        elif document.selection:
            listed = set(block.ids if block else document.selection)
            self.overview.fill([((id,), shown[id]) for id in reading_order(network) if id in listed], not block)
        else:
            folded = folding(network, frozenset())
            shown = on_cards(shown, folded)
            self.overview.fill([(tuple(folded.layers([id])), shown[id]) for id in reading_order(folded.cards)])
        self._sides.setCurrentIndex(single)


class Sheet(Box):
    """One layer. Its form comes from the layer's fields."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._id = editor, 0
        self._forms: dict[type[Layer], Form] = {}
        self.form: Form | None = None
        self._glyph, self.name = Glyph("share-network", size=28, badge=True), QLineEdit(maxLength=LONGEST_NAME)
        self.name.setFont(theme.font("heading"))
        self.name.setAccessibleName("Layer name")
        self.delete = Button("Delete this layer (Del)", editor.remove, "icon", "trash")
        self._help, self._facts = Label("", "small", "muted", wrap=True), Label("", "small", wrap=True)
        self._place, self.bend, self.preview = column(), Bend(), AugmentPreview(editor.document)
        self.ticks, self.map = ColumnTicks(), CategoryMap(editor.document)
        header = row(self._glyph, self.name, self.delete, grow=self.name)
        parts = header, self._help, self.preview, self.map, self._place, self.ticks, self._facts
        super().__init__(column(*parts, None, margin=_MARGIN))
        self.name.editingFinished.connect(self._rename)
        self.ticks.edited.connect(lambda layer: editor.change(self._id, layer, "columns"))

    def fill(self, id: int, face: Face) -> None:
        self._id, layer, kind = id, self._editor.network[id].layer, face.kind
        if kind not in self._forms:
            self._forms[kind] = Form(layer, explain=kind not in _ILLUSTRATED)
            self._forms[kind].edited.connect(self._change)
            self._place.addWidget(self._forms[kind])
            self._tab_to(self._forms[kind])
        self.form = self._forms[kind]
        ends = self._editor.ends
        idle = kind is Input and ends and (ends.given or ends.input_shape).kind != "features"  # it is all for tables
        for form in self._forms.values():
            form.setVisible(form is self.form and bool(form.editors) and not idle)
        self.form.set_settings(layer)
        self._glyph.set_icon(f"mdi6.{kind.icon}", kind.family)
        self.name.setText(face.name)
        self.name.setCursorPosition(0)
        self.delete.setVisible(bool(self._editor.hidden_selection))
        self._help.setText(_WINDOW if face.kind is Input and self._editor.document.panel else kind.help)
        facts = (face.size and f"Output size {face.size}", face.weights and counted(face.weights, "weight"))
        self._facts.setText(" · ".join(fact for fact in facts if fact))
        self.preview.show_layer(layer)
        self.ticks.show_layer(layer, ends)
        self.map.show_layer(id)
        function = self._function(layer)
        if self.bend.parent() is not self.form:  # under the activation, and above any further settings
            self.form.shown.insertWidget(self.form.shown.count() - bool(self.form.more), self.bend)
        self.bend.setVisible(function in FUNCTIONS)
        if function in FUNCTIONS:
            self.bend.set_function(function)

    def _tab_to(self, form: Form) -> None:
        """Qt would put the fields of a form that is made late at the end of the whole window's order."""
        stops = [child for child in form.findChildren(QWidget) if child.focusPolicy() & Qt.FocusPolicy.TabFocus]
        stops = [stop for stop in stops if not stop.focusProxy() and stop.window() is self.window()]
        for first, second in pairwise([self.delete, *stops]):
            self.setTabOrder(first, second)

    def _function(self, layer: Layer) -> str:
        if isinstance(layer, Output) and (ends := self._editor.ends):
            with suppress(StudioError):  # the canvas says why it does not suit the data
                return layer.function(ends)
        return getattr(layer, "activation", "")

    def _is_current(self) -> bool:
        """A field that loses the keyboard reports its text, even when its layer has just gone."""
        project = self._editor.document.project
        return project is not None and self._id in self._editor.network.ids

    def _change(self, layer: Layer) -> None:
        if self._is_current() and self.form and type(layer) is type(self._editor.network[self._id].layer):
            document, run = self._editor.document, self._editor.document.trainer.shown_run
            self._editor.change(self._id, layer, self.form.last_edited)
            froze = self.form.last_edited == "frozen" and getattr(layer, "frozen", False)
            if run and froze and not (run.design.forecast or run.design.clock):  # those have learned every row
                name = document.title_of(run)  # what is frozen is the weights that the card shows
                document.edit_slowly(f"Start from {name}", lambda project: from_run(project, run, name))

    def _rename(self) -> None:
        if self._is_current() and self.name.isModified():
            self._editor.rename(self._id, self.name.text())
            self.name.setText(self._editor.network[self._id].name)


class Overview(Box):
    """Every layer in order, which is also how a screen reader goes through the network."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._shown: list[Row] = []
        self._title, self._note = Label("Network", "heading"), Label("", "small", "muted", wrap=True)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # the number at the end tells layers apart
        self.list.setObjectName("tight")
        self.list.setHeaderLabels(["Layer", "Output", "Weights"])
        self.list.setAccessibleName("Layers of the network")
        self.list.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.list.setFont(theme.font("small", tabular=True))
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place in (1, 2):
            self.list.headerItem().setTextAlignment(place, RIGHT)
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.ResizeToContents)
        header.setResizeContentsPrecision(0)
        words = column(self._title, self._note, gap=2, margin=(theme.S, 0))
        super().__init__(column(words, self.list, gap=0, margin=(theme.S, theme.M, theme.S, 0), grow=self.list))
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)

    def fill(self, rows: list[Row], titled: bool = True) -> None:
        selection = self._document.selection
        for label in (self._title, self._note):
            label.setVisible(titled)
        self._title.setText(f"{counted(len(selection), 'layer')} selected" if selection else "Network")
        fitted = self._document.preprocessing
        aim = f"It predicts {quoted(fitted.task.targets, 3)}.\n" if fitted and fitted.encoder.columns else ""
        aim = f"It gives {fitted.task.head.gives} (an autoencoder).\n" if fitted and not fitted.task.targets else aim
        self._note.setText("Copy, move or delete them together." if selection else f"{aim}Select a layer to change it.")
        while self._shown[len(rows) :]:
            self._shown.pop()
            self.list.takeTopLevelItem(len(self._shown))
        for number, (id, face) in enumerate(rows):
            if self._shown[number : number + 1] != [(id, face)]:
                _fill_row(self.list.topLevelItem(number) or QTreeWidgetItem(self.list), face)
        self._shown = rows
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """The sizes, which the cards show too, give way to the names."""
        widths = [self.list.sizeHintForColumn(place) for place in range(3)]
        widths[1] = max((self.list.fontMetrics().horizontalAdvance(face.size) for _, face in self._shown), default=0)
        needed = widths[0] + sum(max(width, 58) for width in widths[1:])
        self.list.setColumnHidden(1, needed > self.width() - 2 * theme.S - 10)

    def _choose(self, item: QTreeWidgetItem) -> None:
        self._document.select(self._shown[self.list.indexOfTopLevelItem(item)][0])


def _fill_row(item: QTreeWidgetItem, face: Face) -> None:
    item.setIcon(0, theme.icon(face.icon, face.kind.family))
    item.setText(0, face.name + f" × {face.repeats}" * (face.repeats > 1))
    item.setToolTip(0, tip(face.spoken))
    item.setData(0, Qt.ItemDataRole.AccessibleTextRole, face.spoken)
    for place, text in enumerate((face.size.replace(" ", ""), f"{face.weights:,}" if face.weights else ""), 1):
        item.setText(place, text)
        item.setTextAlignment(place, RIGHT)
