"""A small file stays small, and a parser that fails takes nothing with it."""

import gzip
import os
import subprocess
import sys

import pandas as pd
import psutil
import pytest
import xlsxwriter

from annstudio import StudioError, limits
from annstudio.data.reading import read
from annstudio.progress import Cancelled
from tests.data.test_formats import write_ods


@pytest.fixture
def book(tmp_path):
    pd.DataFrame({"a": [1, 2], "b": [3, 5]}).to_excel(tmp_path / "book.xlsx", index=False)
    return tmp_path / "book.xlsx"


@pytest.fixture
def parser(monkeypatch):
    """Puts some code in the parser's place, and gives the list of the processes that run it."""

    def replace(code):
        def start(module):
            started.append(
                subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            return started[-1]

        started = []
        monkeypatch.setattr("annstudio.subprocesses.started", start)
        return started

    return replace


def test_a_parser_that_dies_is_a_refusal(book, parser):
    parser("import os; os._exit(134)")
    with pytest.raises(StudioError, match="damaged"):
        read(book)


def test_cancel_ends_a_parser_that_never_answers(book, parser):
    def cancel(done, doing):
        if started:
            raise Cancelled

    started = parser("import threading; threading.Event().wait()")
    with pytest.raises(Cancelled):
        read(book, progress=cancel)
    assert not psutil.pid_exists(started[0].pid)


def test_a_row_repeated_a_million_times_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "memory_from", lambda size: 100 * 2**20)
    cell = f'<table:table-cell office:value-type="string"><text:p>{"long " * 200}</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    with pytest.raises(StudioError, match="far more cells"):
        read(write_ods(tmp_path / "small.ods", row))


def test_a_stray_cell_in_the_last_row_is_left_out(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["a", "b", "c"], *([n, n % 7, n % 5] for n in range(50))]):
            sheet.write_row(number, 0, row)
        sheet.write("B1048576", 1)
    table = read(tmp_path / "far.xlsx")
    assert table.frame.shape == (50, 3)
    assert any("Row 1048576" in decision.text for decision in table.reading.decisions)


def test_many_names_over_short_rows_are_refused(tmp_path):
    (tmp_path / "wide.csv").write_text(",".join(f"c{n}" for n in range(15_000)) + "\n" + "1,2\n" * 16_000)
    with pytest.raises(StudioError, match="15,000 columns"):
        read(tmp_path / "wide.csv")


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(tmp_path):
    (tmp_path / "small.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 5_000_000))
    with pytest.raises(StudioError, match="unpacks to more than"):
        read(tmp_path / "small.csv.gz")


def test_an_unguarded_script_runs_once_and_loads_no_parsers_library(book):
    libraries = {"arff", "lxml", "pi_heif", "pyreadstat", "python_calamine"}
    code = f"import sys, annstudio\nprint(annstudio.read_table('book.xlsx').shape, {libraries} & set(sys.modules))"
    (script := book.parent / "scripts" / "mine.py").parent.mkdir()
    script.write_text(code)
    book.with_name("python_calamine.py").write_text("raise SystemExit")  # what lies beside the data is not run
    settings = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    assert (
        subprocess.check_output([sys.executable, script], cwd=book.parent, env=settings, text=True) == "(2, 2) set()\n"
    )


def test_the_parsers_process_starts_without_numpy():
    code = "import sys, annstudio.data.reading.parsers.serving, annstudio.data.reading.parsers.workbook as w"
    assert (
        subprocess.check_output([sys.executable, "-c", f"{code}; print('numpy' in sys.modules)"], text=True)
        == "False\n"
    )
