"""The words that push each answer."""

from PySide6.QtWidgets import QGridLayout

from annstudio.data.encodings.text import Text
from annstudio.insight.words import Side, sides, strongest
from annstudio.model.model import Model
from annstudio.ui import theme
from annstudio.ui.pages.results.section import Figure
from annstudio.ui.widgets import Box, Choice, Label, clear, column
from annstudio.ui.widgets.bars import Bar, Bars

CAPTION = "The words and phrases with the largest weights in the Words layer. They show what it learned, not causes."
_USELESS = "Its words tell no more about the answer than luck would, so the model does not use them, nor keep any."
_MOST_SIDES, _ACROSS, _MOST_WORDS = 6, 3, 10


def tint_of(side: Side) -> theme.Tint:
    return side.label if side.label is not None else "accent" if side.sign > 0 else "muted"


def word_bars(text: Text, side: Side, most: int = _MOST_WORDS) -> list[Bar]:
    return [Bar(word, push, f"{push:.1f}", tint_of(side)) for word, push in strongest(text, side, most).items()]


def all_sides(model: Model) -> list[Side]:
    """What pushes away from one of several classes is what pushes towards the others."""
    both = [side for score in range(model.task.outputs) for side in sides(model.task, score)]
    return [side for side in both if side.label is not None or both[2 * side.score].label is None]


class PushingWords(Box):
    def __init__(self) -> None:
        self.text, self.which = Choice(name="Text column", widest=200), Choice(name="Answer", widest=260)
        self._grid = QGridLayout()
        self._grid.setSpacing(theme.XL)
        self.bars: dict[str, Bars] = {}
        self._figure = Figure("Words that push the answer", "", self._grid, controls=[self.text, self.which])
        super().__init__(column(self._figure))
        self._model: Model | None = None
        self.text.edited.connect(self._draw)
        self.which.edited.connect(self._draw)

    def set_model(self, model: Model | None) -> None:
        texts = model.encoder.texts if model else []
        self.setVisible(bool(texts))
        if not (model and texts) or (self._model and self._model.weights is model.weights):
            return
        self._model = model
        self.text.set_choices({text.name: text.name for text in sorted(texts, key=lambda text: not text.vocabulary)})
        self.text.setVisible(len(texts) > 1)
        self.which.set_choices(dict(enumerate(model.task.head.names)))
        self._draw()

    def show_text(self, name: str) -> None:
        self.text.set_value(name)
        self._draw()

    def _draw(self) -> None:
        assert self._model
        text = next(text for text in self._model.encoder.texts if text.name == self.text.value())
        shown = all_sides(self._model) if text.vocabulary else []
        self.which.setVisible(len(shown) > _MOST_SIDES)
        shown = list(sides(self._model.task, self.which.value())) if len(shown) > _MOST_SIDES else shown
        self._figure.title.setText(f"Words in “{text.name}” that push the answer")
        self._figure.caption.setText(CAPTION if shown else _USELESS)
        clear(self._grid)
        self.bars, across = {}, 2 if len(shown) in (2, 4) else _ACROSS
        for place, side in enumerate(shown):
            self.bars[side.title] = bars = Bars(side.title)
            bars.measure = "Weight"
            bars.set_bars(word_bars(text, side, _MOST_WORDS if len(shown) <= across else 6))
            panel = Box(column(Label(side.title, "strong", wrap=True), bars, None, gap=theme.XS))
            self._grid.addWidget(panel, *divmod(place, across))
        for place in range(_ACROSS):
            self._grid.setColumnStretch(place, place < across)
