import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from annstudio.data.dialects import COMMAS, SEMICOLONS
from annstudio.data.new_rows import align
from annstudio.data.sheets import write_table
from annstudio.data.style import Style
from annstudio.data.table import ColumnFormat, Origin
from annstudio.errors import StudioError
from annstudio.model.answer_sheet import save_answers

FRAME = pd.DataFrame({"=name": ["=1+1", "-3", None], "n": [-1.5, None, 2]})


def written(frame, suffix):
    file = io.BytesIO()
    write_table(frame, file, suffix)
    return file


def test_formulas_stay_text():
    assert written(FRAME, ".csv").getvalue().decode("utf-8-sig").split() == ["'=name,n", "'=1+1,-1.5", "-3,", ",2.0"]
    sheet = openpyxl.load_workbook(written(FRAME, ".xlsx")).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (-1.5, "n")]


def test_too_many_rows_for_excel():
    with pytest.raises(StudioError, match="csv"):
        written(pd.DataFrame({"n": range(2**20)}), ".xlsx")


GIVEN = {
    ",": 'name,size,share,price,day\n"=1+1",1.50,7.5%,"1,200.25",2024-03-01\n"a;b, c",-2.125,12%,80,2024-04-13\n',
    ";": 'name;size;share;price;day\n=1+1;1,50;7,5%;1.200,25;2024-03-01\n"a;b, c";-2,125;12%;80;2024-04-13\n',
}


def test_a_spreadsheet_of_each_region_opens_its_own_csv(tmp_path, office):
    answers = {"mixed": pd.Series([0.5, 3], dtype=object), "answer": [1.25, 1e-7], "rate": [0.125, 0.5]}
    for dialect, language in ((SEMICOLONS, 1031), (COMMAS, 1033)):  # German, and English
        paths = [tmp_path / f"{language} from {ord(separator)}.csv" for separator in GIVEN]
        for path, text in zip(paths, GIVEN.values(), strict=True):
            sheet = align(Origin(text=text), [("size", "number", ColumnFormat())]).original.assign(**answers)
            save_answers(sheet, path, styles={"rate": Style(percent=True)}, dialect=dialect)
        options = f"--infilter=CSV:{ord(dialect.separator)},34,76,1,,{language},false,true"
        office(options, "--convert-to", "xlsx", "--outdir", tmp_path, *paths)
        for path in paths:
            assert list(openpyxl.load_workbook(path.with_suffix(".xlsx")).active.values)[1:] == [
                ("'=1+1", 1.5, 0.075, 1200.25, datetime(2024, 3, 1), 0.5, 1.25, 0.125),
                ("a;b, c", -2.125, 0.12, 80, datetime(2024, 4, 13), 3, 1e-7, 0.5),
            ]


def test_a_column_whose_mark_is_not_known_is_saved_as_it_came(tmp_path):
    sheet = align(Origin(text="n\tstock\n1\t1.251\n2\t3.125\n"), [("n", "number", ColumnFormat())]).original
    save_answers(sheet, tmp_path / "saved.csv", dialect=SEMICOLONS)
    assert (tmp_path / "saved.csv").read_text("utf-8-sig").split() == ["n;stock", "1;1.251", "2;3.125"]
