import ast
import importlib
import inspect
from pathlib import Path

from PySide6.QtGui import QFontDatabase

from annstudio import ui
from annstudio.network.layers import PALETTE, Input, Output
from annstudio.ui import theme

TAKERS = {"icon": 0, "set_icon": 0, "paint_icon": 1, "set_face": 1, "Glyph": 0}  # where the name is, if not "icon"


def names_in(file):
    """Every string that the file hands to a function or class as an icon's name."""
    module = importlib.import_module(".".join(file.relative_to(Path(ui.__file__).parents[2]).with_suffix("").parts))
    for call in ast.walk(ast.parse(file.read_text("utf-8"))):
        if not isinstance(call, ast.Call):
            continue
        called = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        place, known = TAKERS.get(called), getattr(module, called, None)
        if getattr(known, "__module__", "").startswith("annstudio") and callable(known):
            function = known.__init__ if inspect.isclass(known) else known
            parameters = [name for name in inspect.signature(function).parameters if name != "self"]
            place = parameters.index("icon") if "icon" in parameters else place
        given = [word.value for word in call.keywords if word.arg == "icon"]
        for value in given + ([] if place is None else call.args[place : place + 1]):
            for each in (value.body, value.orelse) if isinstance(value, ast.IfExp) else (value,):
                if isinstance(each, ast.Constant) and each.value:
                    yield each.value


def exists(name):
    try:
        return not theme.icon(name).isNull()
    except KeyError:
        return False


def test_every_icon_that_is_named_exists():
    from annstudio.data.encodings import ENCODINGS
    from annstudio.ui.pages.results.verdict import GRADES
    from annstudio.ui.shell.welcome import _SAMPLE_FACES
    from annstudio.ui.widgets.notices import _ICONS

    names = {name for file in Path(ui.__file__).parent.rglob("*.py") for name in names_in(file)}
    names |= {f"mdi6.{kind.icon}" for kind in (*PALETTE, Input, Output)} | {f"{name}-fill" for name in _ICONS.values()}
    names |= {
        *(kind.icon for kind in ENCODINGS.values()),
        *(name for name, _ in (*GRADES.values(), *_SAMPLE_FACES.values())),
    }
    assert len(names) > 60
    assert not exists("no-such-icon")
    assert [name for name in names if not exists(name)] == []


def test_only_the_two_icon_fonts_are_loaded():
    """QtAwesome loads the others at the moment when, on Windows, it installs them all."""
    assert exists("play") and exists("mdi6.plus")
    loaded = {family for number in range(20) for family in QFontDatabase.applicationFontFamilies(number)}
    assert {family for family in loaded if not family.startswith("Inter")} == {"Phosphor", "Material Design Icons"}
