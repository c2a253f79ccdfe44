"""Builds the app, with its own Python, for the system that it is run on. docs/install.md gives the command."""

import shutil
import sys
from importlib import metadata
from pathlib import Path

from PIL import Image
from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE = Path(SPECPATH)
ROOT, WORK = HERE.parent.parent, Path(workpath)
sys.path.insert(0, str(HERE))

from notices import gather_licences

FILE_TYPES = {"annproj": "ANN Studio project", "annmodel": "ANN Studio model", "annlesson": "ANN Studio lesson"}
COMPILED = ["chardet", "pyreadstat"]  # which hides their imports
UNUSED_MODULES = [
    "PySide6.QtNetwork", "pyqtgraph.examples", "readline", "setuptools", "sqlite3", "tkinter",
    "hypothesis", "openpyxl", "pytest", "sklearn",  # the tests' own, which libraries import if they are there
]  # fmt: skip
UNUSED_FILES = [
    "*/translations/*", "*/egldeviceintegrations/*", "*/generic/*", "*/libqeglfs.so", "*/libqgtk3.so", "*/libqvnc.so",
    "*Qt6EglFS*", "*Qt6EglFs*", "*Qt6Network.*", "*Qt6Pdf.*", "*qpdf.*", "*qtvirtualkeyboardplugin.*",
    "codicon-*", "elusiveicons-*", "fontawesome*", "materialdesignicons5-*", "remixicon-*",
    "direct_url.json",  # names the builder's folder
]  # fmt: skip
# What Python and Qt need and a Linux desktop may lack. The rest must be the desktop's own, to suit its drivers and fonts.
CARRIED_LIBRARIES = [
    "libbz2*", "libcrypto*", "libffi*", "liblzma*", "libmpdec*", "libssl*", "libuuid*", "libxcb-*", "libxkbcommon*",
]  # fmt: skip


def draw_icon():
    """PyInstaller makes the Windows and macOS icons from this PNG."""
    reader, file = QImageReader(str(ROOT / "resources" / "icon.svg")), WORK / "annstudio.png"
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(file)):
        raise SystemExit(f"The icon could not be drawn: {reader.errorString()}")
    return file


def own_modules():
    """All of them, because pages and exports are imported by name."""
    files = (file.relative_to(ROOT).with_suffix("") for file in (ROOT / "annstudio").rglob("*.py"))
    return [".".join(file.parts).removesuffix(".__init__") for file in files if file.name != "__main__"]


def own_files():
    """Laid out as in the wheel."""
    files = [file for name in ("docs", "resources", "samples") for file in (ROOT / name).rglob("*") if file.is_file()]
    return [(str(file), str("annstudio" / file.parent.relative_to(ROOT))) for file in files if HERE not in file.parents]


def used(entries):
    return [entry for entry in entries if not any(Path(entry[0]).match(pattern) for pattern in UNUSED_FILES)]


app = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT)],
    hiddenimports=own_modules() + [module for package in COMPILED for module in collect_submodules(package)],
    datas=own_files() + collect_data_files("chardet"),
    excludes=UNUSED_MODULES,
)
if sys.platform == "linux":
    app.exclude_system_libraries(CARRIED_LIBRARIES)
app.binaries, app.datas = used(app.binaries), used(app.datas)
icon, code = draw_icon(), PYZ(app.pure)
sources = [source for _, source, kind in app.pure + app.binaries + app.datas if kind != "SYMLINK"]
licences = gather_licences(sources, WORK / "licences")


def program(name, **options):
    picture = None if sys.platform == "linux" else str(icon)  # there, the desktop entry carries the icon
    return EXE(code, app.scripts, exclude_binaries=True, name=name, icon=picture, upx=False, **options)


programs = [program("annstudio")]
if sys.platform != "linux":  # where one program cannot be both a window and a command
    programs.append(program("ANN Studio", console=False))
folder = COLLECT(*programs, app.binaries, app.datas, name="annstudio", upx=False)

if sys.platform == "darwin":
    types = [
        {"CFBundleTypeExtensions": [suffix], "CFBundleTypeName": name, "CFBundleTypeRole": "Editor"}
        for suffix, name in FILE_TYPES.items()
    ]
    BUNDLE(
        folder,
        Tree(str(licences), prefix="licences"),
        name="ANN Studio.app",
        icon=str(icon),
        bundle_identifier="org.annstudio.ANNStudio",
        version=metadata.version("annstudio"),
        info_plist={"CFBundleExecutable": "ANN Studio", "CFBundleDocumentTypes": types, "LSBackgroundOnly": False},
    )
else:
    shutil.copytree(licences, Path(folder.name) / "licences")
if sys.platform == "linux":
    shutil.copytree(HERE / "linux", folder.name, dirs_exist_ok=True)
    shutil.copy(icon, folder.name)
if sys.platform == "win32":
    Image.open(icon).save(Path(folder.name) / "annstudio.ico")  # for installer.nsi
