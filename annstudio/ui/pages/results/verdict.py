"""Is it any good? The score, the verdict, and the simpler ways to answer that it has to beat."""

from collections.abc import Callable

from annstudio.model.model import Model
from annstudio.ui import theme
from annstudio.ui.kinds import TASK_VIEWS
from annstudio.ui.pages.results.drawings import MEASURES, comparison_bars
from annstudio.ui.widgets import Box, Button, Card, Divider, Glyph, Label, column, row
from annstudio.ui.widgets.bars import Bars
from annstudio.ui.widgets.sharing import FigureButton

GRADES = {
    "good": ("check-circle-fill", "good"),
    "mixed": ("warning-fill", "warning"),
    "poor": ("x-circle-fill", "danger"),
}


class Verdict(Card):
    def __init__(self, show_remedies: Callable[[], object]) -> None:
        self.remedies = Button("How to get a better score", show_remedies, "link", "question")
        self.headline, self.text = Label(style="title"), Label(wrap=True)
        self.cautions = Label(style="small", tint="warning", wrap=True)
        self.advice = Label(style="small", tint="muted", wrap=True)
        self._glyph, self._measure, self.bars = (
            Glyph("info", size=24),
            Label(style="caption", tint="muted"),
            Bars("Scores"),
        )
        self._measure.setIndent(theme.S)
        words = column(
            row(self._glyph, self.headline, None), self.text, self.cautions, self.advice, self.remedies, None
        )
        scores = Box(column(row(self._measure, None, FigureButton(self.bars)), self.bars, None, gap=0))
        scores.setFixedWidth(360)
        super().__init__(row(words, theme.S, Divider(upright=True), scores, gap=theme.M, margin=theme.L, grow=words))

    def set_model(self, model: Model, asked: bool) -> None:
        """With `asked`, its open questions stand beside it already."""
        findings = model.findings
        self._glyph.set_icon(*GRADES[findings.grade])
        headline = findings.headline[:1].upper() + findings.headline[1:]
        if findings.grade == "poor":
            headline = TASK_VIEWS[model.task.kind].poor.capitalize()
        self.headline.setText(headline + " on training rows" * (not findings.unseen))
        lines = (("\n" if each.key.startswith("mixed.") else " ") + str(each) for each in findings.judgement)
        self.text.setText("".join(lines).strip())  # each of several targets has a paragraph
        self.cautions.setText("\n".join(str(c) for c in findings.cautions if not (asked and c in findings.questions)))
        self.cautions.setVisible(bool(self.cautions.text()))
        self.advice.setText("\n".join(map(str, findings.advice)))
        self.advice.setVisible(bool(findings.advice))
        self.remedies.setVisible(findings.grade != "good" and bool(model.task.targets) and not findings.questions)
        self._measure.setText(MEASURES[findings.comparison.measure])
        self.bars.measure = self._measure.text()
        self.bars.set_bars(comparison_bars(model))
