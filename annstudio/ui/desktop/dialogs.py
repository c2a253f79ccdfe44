"""The few things that need a dialog: choosing a file, and a question before work is lost."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from annstudio.data.reading import SUFFIXES
from annstudio.ui.desktop import preferences

Answer = QMessageBox.StandardButton
TABLES = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".zip"))

_inputs: set[Path] = set()


def protect(path: Path) -> None:
    """Marks a file or folder as the person's own data, which no output may replace."""
    _inputs.add(path)


def file_to_open(parent: QWidget, title: str, kinds: str = f"Tables ({TABLES})") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _folder(), f"{kinds};;All files (*)")
    if (path := _chosen(name)) and path.suffix.lower() not in (".annproj", ".annmodel", ".annlesson"):
        protect(path)
    return path


def files_to_open(parent: QWidget, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _folder(), f"{kinds};;All files (*)")
    return [path for name in names[:1] if (path := _chosen(name))] + [Path(name) for name in names[1:]]


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, _folder()))


def file_to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` describes each suffix, as in {".png": "PNG picture"}. The path that comes back has one of them."""
    suffixes = {f"{words} (*{suffix})": suffix for suffix, words in kinds.items()}
    start = Path(_folder(), re.sub(r'[\\/:*?"<>|]', "-", name) + next(iter(kinds)))
    typed, kind = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(suffixes))
    if not (chosen := _chosen(typed)):
        return None
    path = chosen if chosen.suffix.lower() in kinds else Path(typed + suffixes.get(kind, start.suffix))
    if not os.path.exists(path):  # noqa: PTH110 (unlike Path's, it never raises)
        return path
    if _is_input(path):
        ask(parent, f"“{path.name}” holds your own data.", "Nothing was saved. Choose another name.", Answer.Ok)
        return None
    # The dialog asked about replacing only the name that was typed.
    agreed = path == chosen or ask(parent, f"Replace “{path.name}”?", "", Answer.Yes | Answer.Cancel) == Answer.Yes
    return path if agreed else None


def _is_input(path: Path) -> bool:
    """A folder of pictures protects the pictures in it, but not a project or model that is kept beside them."""
    places = [path, *(path.resolve().parents if path.suffix.lower() == ".png" else ())]
    return any(place.samefile(given) for given in _inputs if os.path.exists(given) for place in places)  # noqa: PTH110


def ask(parent: QWidget, question: str, detail: str, answers: Answer) -> Answer:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "ANN Studio", f"{question}\n\n{detail}".strip(), answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(Answer.Save if answers & Answer.Save else Answer.Cancel)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def _folder() -> str:
    return str(preferences.store().value("folder", str(Path.home())))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    preferences.store().setValue("folder", str(Path(name).parent))
    return Path(name)
