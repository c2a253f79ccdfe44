"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from annstudio.cli import main
from annstudio.shipped import DOCS, RESOURCES, SAMPLES


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLES, tmp_path / "samples")
    return tmp_path


def test_the_commands_succeed(folder):
    for line in "".join(blocks("cli-and-api.md", "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line


def test_the_python_examples_run(folder, capsys):
    tables, forecast, unusual = blocks("cli-and-api.md", "python")
    exec(tables, {})
    assert float(capsys.readouterr().out.split()[-1]) > 0.9
    for example, printed in ((forecast, "2019-12-01"), (unusual, "unusualness")):
        exec(example, {})
        assert printed in capsys.readouterr().out


def test_the_example_layer_encoding_and_task_work_from_a_file_each(folder):
    """In another process, on a copy of the package to which only those three files are added."""
    package = shutil.copytree(DOCS.parent / "annstudio", folder / "annstudio")
    shutil.copytree(RESOURCES, folder / "resources")
    for source in blocks("architecture.md", "python"):
        (package.parent / re.match(r"# (\S+)", source)[1]).write_text(source, encoding="utf-8")
    paths = os.pathsep.join(map(str, (folder, DOCS.parent)))
    subprocess.run([sys.executable, "-m", "tests.extended"], check=True, env=os.environ | {"PYTHONPATH": paths})


@pytest.mark.parametrize("page", [*sorted(DOCS.glob("*.md")), DOCS.parent / "README.md"], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
