"""The formats besides plain text and xlsx, and the encodings of text."""

import json
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import annstudio
from annstudio import StudioError
from annstudio.data.reading import plain_frame, read, reread
from annstudio.data.table import Choices

FRAME = pd.DataFrame({"mass": [1.125, 2.5, np.nan, 30.0] * 5, "kind": ["oak", "ash", "Rosé", "oak"] * 5})


def check(path, frame=FRAME):
    table = read(path)
    pd.testing.assert_frame_equal(plain_frame(table), frame, check_dtype=False)
    assert not table.reading.doubts()
    return table


def written(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    return path


def write_ods(path, rows):
    sheet = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        book.writestr(
            "content.xml", f"<office:document-content><office:body>{sheet}</office:body></office:document-content>"
        )
    return path


WRITERS = {
    "a.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "a.zsav": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    "a.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "old.dta": lambda path: FRAME.to_stata(path, write_index=False),
    "new.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "stata.csv": lambda path: FRAME.to_stata(path, write_index=False),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    **{f"{o}.json": lambda path, o=o: FRAME.to_json(path, orient=o) for o in ("records", "columns", "index", "split")},
    "lists.json": lambda path: written(path, json.dumps(FRAME.to_dict("list"))),
    "wrapped.json": lambda path: written(path, json.dumps({"page": 1, "found": {"rows": FRAME.to_dict("records")}})),
    **{f"a.csv.{end}": lambda path: FRAME.to_csv(path, index=False) for end in ("zip", "gz", "bz2", "xz")},
    "a.dta.gz": lambda path: FRAME.to_stata(path, write_index=False),
    "page.xls": lambda path: written(
        path, f"<html><h1>Trees</h1>{FRAME.to_html(index=False, float_format=str)}</html>"
    ),
    "bare.xls": lambda path: written(path, FRAME.to_html(index=False, float_format=str), "utf-16"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](tmp_path / name)
    check(tmp_path / name)


@pytest.mark.parametrize("name", ["a.sav", "new.dta", "records.json", "a.csv.zip", "a.csv.gz", "a.csv.xz"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(StudioError, match=r"damaged|broken"):
        read(path)


def test_value_labels_and_gap_codes(tmp_path):
    codes = pd.DataFrame({"sex": [1, 2, 9, 1], "age": [31, 999, 45, 60], "mood": [1, 2, 4, 5], "pay": [20, -1, 35, 50]})
    labels = {"sex": {1: "man", 2: "woman", 9: "no answer"}, "mood": {1: "low", 5: "high"}, "pay": {-1: "refused"}}
    gaps = {"sex": [9], "age": [{"lo": 900, "hi": 999}]}
    pyreadstat.write_sav(codes, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges=gaps)
    right = codes.assign(sex=["man", "woman", None, "man"], age=[31, None, 45, 60], pay=[20, None, 35, 50])
    check(tmp_path / "a.sav", right)


def test_statas_labels_and_dates(tmp_path):
    frame = FRAME.assign(
        day=pd.date_range("2020-01-05", periods=20), quarter=pd.date_range("1958", periods=20, freq="QS")
    )
    coded = frame.astype({"kind": "category"})
    coded.to_stata(tmp_path / "a.dta", write_index=False, version=118, convert_dates={"day": "td", "quarter": "tq"})
    check(tmp_path / "a.dta", frame)


def test_arff(tmp_path):
    head = (
        "% Beans, by hand\n@RELATION my beans\n@ATTRIBUTE\t'dry mass'\tINTEGER [0,9]\n@attribute kind{broad,'a, b'}\n"
    )
    text = head + '@attribute day date "yyyy-MM-dd"\n\n@DATA\n1.125,broad,2020-01-05\n% note\n?,\'a, b\',"2020-01-26"\n'
    days = pd.to_datetime(["2020-01-05", "2020-01-26"])
    right = pd.DataFrame({"dry mass": [1.125, None], "kind": ["broad", "a, b"], "day": days})
    check(written(tmp_path / "a.arff", text), right)
    sparse = pd.DataFrame({"dry mass": [3, 0], "kind": ["broad", "a, b"]})
    check(written(tmp_path / "b.arff", head + "@data\n{0 3}\n{1 'a, b'}\n"), sparse)
    with pytest.raises(StudioError, match="line 7"):
        read(written(tmp_path / "c.arff", head + "@data\n1,broad\n2,broad,3\n"))


def test_json_records_may_nest_and_lack_keys(tmp_path):
    text = '[{"n": 1, "at": {"x": 2.5}, "ok": true}, {"ok": false, "n": 2, "at": null}]'
    frame = plain_frame(read(written(tmp_path / "a.json", text)))
    assert frame[["n", "at.x", "ok"]].fillna(0).to_numpy().tolist() == [[1, 2.5, "true"], [2, 0, "false"]]


FARMS = pd.DataFrame({"farm": ["Oak", "Oak", "Ash"], "kg": [1.25, 2, 3]})


def test_a_web_pages_fullest_table_with_merged_cells(tmp_path):
    rows = "<tr><th>farm<th>kg<tr><td rowspan=2><b>Oak</b><td>1.25<tr><td>2<tr><td>Ash&nbsp;<td>3"
    table = read(written(tmp_path / "a.xls", f"<table><tr><td>Menu</table><table>{rows}</table>"))
    pd.testing.assert_frame_equal(plain_frame(table), FARMS, check_dtype=False)
    assert table.reading.sheets == ("Table 1", "Table 2")


def test_excels_xml(tmp_path):
    def cell(value, more=""):
        return f'<Cell {more}><Data ss:Type="{"String" if isinstance(value, str) else "Number"}">{value}</Data></Cell>'

    rows = [cell("farm") + cell("kg"), cell("Oak", 'ss:MergeDown="1"') + cell(1.25), cell(2, 'ss:Index="2"')]
    table = "".join(f"<Row>{row}</Row>" for row in [*rows, cell("Ash") + cell(3)])
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    sheet = f'<Worksheet ss:Name="Farms"><Table>{table}</Table></Worksheet>'
    text = f'<?xml version="1.0"?>\n<Workbook xmlns={space} xmlns:ss={space}>{sheet}</Workbook>'
    assert check(written(tmp_path / "a.xls", text), FARMS).reading.sheet == "Farms"


def test_merged_cells_and_long_durations_in_opendocument(tmp_path):
    text = '<table:table-cell {} office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    hours = '<table:table-cell office:value-type="time" office:time-value="PT{:02}H30M00S"/>'.format
    rows = [
        text("", "farm") + text("", "run"),
        text('table:number-rows-spanned="2"', "Oak") + hours(2),
        "<table:covered-table-cell/>" + hours(26),
        text("", "Ash") + hours(100),
    ]
    blank = '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    path = write_ods(tmp_path / "a.ods", blank + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    check(path, FARMS[["farm"]].assign(run=[2.5, 26.5, 100.5]))


def test_a_workbook_whose_zip_disagrees_with_itself_about_the_time(tmp_path):
    FRAME.to_excel(path := tmp_path / "a.xlsx", index=False)
    data = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            data[member.header_offset + 10] ^= 1
    path.write_bytes(data)
    check(path)


def test_a_zips_tables_are_its_sheets(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("README.txt", "About the trees. " * 500)
        archive.writestr("__MACOSX/._train.csv", "\0" * 5000)
        archive.writestr("train.csv", FRAME.to_csv(index=False))
        archive.writestr("test.csv", FRAME[:4].to_csv(index=False))
    table = check(tmp_path / "a.zip")
    assert len(reread(table, Choices(sheet="test.csv")).frame) == 4


def test_a_zipped_table_is_trained_on_and_new_rows_may_be_json(tmp_path):
    FRAME.to_csv(tmp_path / "a.zip", index=False)
    model = annstudio.train(tmp_path / "a.zip", "kind", epochs=1, members=1)
    assert len(model.predict(written(tmp_path / "new.json", '[{"mass": 1}, {"mass": null}, {"mass": 30}]'))) == 3


@pytest.mark.parametrize(
    ("encoding", "places"),
    [
        ("cp1252", "España"),
        ("cp1252", "Málaga Córdoba España"),
        ("cp1252", "Genève"),
        ("cp1252", "Müller"),
        ("cp1250", "Łódź Gdańsk Kraków"),
        ("cp1257", "Rīga Liepāja Jēkabpils"),
        ("cp950", "台北市 高雄市 臺中市"),
        ("cp874", "กรุงเทพ เชียงใหม่ ภูเก็ต"),
        ("mac-roman", "Genève Zürich Forêt"),
        ("cp850", "München Köln Düsseldorf"),
    ],
)
def test_the_encodings_that_excel_writes(tmp_path, encoding, places):
    frame = pd.DataFrame({"name": [*places.split(), "France", "Italia"] * 20}).assign(value=lambda f: f.index + 0.5)
    frame.to_csv(tmp_path / "a.csv", index=False, encoding=encoding)
    check(tmp_path / "a.csv", frame)


def test_letters_that_two_code_pages_explain_are_asked_about(tmp_path):
    (tmp_path / "a.csv").write_text("town,n\nGdańsk,1\nPoznań,2\n", "cp1250")
    (doubt,) = read(tmp_path / "a.csv").reading.doubts()
    assert read(tmp_path / "a.csv", doubt.alternatives[0].choices).frame.town.tolist() == ["Gdańsk", "Poznań"]


@pytest.mark.parametrize(
    "text",
    ["@relation r\n@attribute a {1,2}\n@attribute b real\n@data\n1,5,{3}\n2,7\n", "a\tb\nd\tc\n\t\n1\t5\n2\t7\n"],
)
def test_declared_categories_are_not_numbers(tmp_path, text):
    assert read(written(tmp_path / "a", text)).frame.to_numpy().tolist() == [["1", 5], ["2", 7]]


@pytest.mark.parametrize(
    "opening", ["<br>", "<font><b>Report</b></font>", "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n"]
)
def test_web_reports_that_do_not_start_as_a_page(tmp_path, opening):
    frame = FRAME.round(1)
    check(written(tmp_path / "a.xls", opening + frame.to_html(index=False)), frame)


def test_footnotes_and_hidden_text_do_not_join_a_number(tmp_path):
    rows = '<tr><td>a<td>12<sup>1</sup><tr><td>b<td><span style="display: none">007</span>7'
    assert read(written(tmp_path / "a.html", f"<table><tr><th>k<th>n{rows}")).frame.n.tolist() == ["12¹", "7"]


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1250", "Děčín"), ("cp1254", "Muğla"), ("cp1251", "м"), ("cp932", "円"), ("cp1252", "à")]
)
def test_one_short_word_cannot_prove_an_encoding(tmp_path, encoding, word):
    (tmp_path / "a.csv").write_text(f"town,n\n{word},1\nRome,2\n", encoding)
    (doubt,) = (table := read(tmp_path / "a.csv")).reading.doubts()
    offered = [read(tmp_path / "a.csv", each.choices) for each in doubt.alternatives if each.label.endswith(word)]
    assert [*offered, table][0].frame.town[0] == word
