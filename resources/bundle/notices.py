"""Gathers the licences that a bundle must carry, going by the files that went into it."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

_HERE = Path(__file__).parent
_ROOT = _HERE.parent.parent
_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|sboms/.*\.json$", re.IGNORECASE)
_PYTHON_LICENCES = [Path(sysconfig.get_path("stdlib")) / "LICENSE.txt", *Path(sys.base_prefix).glob("LICENSE*.txt")]


def gather_licences(sources: list[str], folder: Path) -> Path:
    """Fills `folder` with the licence of everything that one of the `sources` belongs to."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_HERE / "licences", folder)
    shutil.copy(_ROOT / "LICENSE", folder / "ANN-Studio.txt")
    shutil.copy(_ROOT / "resources" / "fonts" / "LICENSE.txt", folder / "Inter.txt")
    shutil.copy(_ROOT / "samples" / "README.md", folder / "samples.md")
    shutil.copy(next(file for file in _PYTHON_LICENCES if file.exists()), folder / "Python.txt")
    files = {Path(source).resolve() for source in sources}
    for package in metadata.distributions():
        owned = {Path(file.locate()).resolve() for file in package.files or []}
        if package.name != "annstudio" and owned & files:
            _copy_package_licences(package, folder / "packages" / f"{package.name}-{package.version}")
        files -= owned
    if sys.platform == "linux":
        libraries = [file for file in files if file.name.startswith("lib") and ".so" in file.suffixes]
        _copy_system_licences([file for file in libraries if "python" not in file.name], folder / "system")
    return folder


def _copy_package_licences(package: metadata.Distribution, folder: Path) -> None:
    """Its description too, since that names the authors, the licence and where the source is."""
    for file in package.files or []:
        if file.name == "METADATA" or (_NOTICE.search(file.as_posix()) and file.suffix not in (".py", ".pyc")):
            copy = folder.joinpath(*file.parts[1:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.locate(), copy)


def _copy_system_licences(libraries: list[Path], folder: Path) -> None:
    """Asks Debian's package records, and stops the build at a library that they do not know."""
    owners = subprocess.check_output(["dpkg-query", "--search", *(f"*/{file.name}" for file in libraries)], text=True)
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")  # the notices refer to these
    for package in {line.partition(":")[0] for line in owners.splitlines()}:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
