"""The exported page, used as a person uses it, in two browsers and two locales."""

import io
import json
import re
from dataclasses import replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from PIL import ExifTags, Image, PngImagePlugin

import annstudio
from annstudio.data.reading.cells import tidied
from annstudio.data.table import Origin
from annstudio.export import export
from annstudio.facts import fact
from annstudio.model.provenance import Provenance
from annstudio.pretrained.texts import features
from tests.export import browsers, cases
from tests.export.browsers import BACKSPACE, CONTROL, ENTER, PHONE, TAB
from tests.pretrained.stand_ins import write_photos
from tests.pretrained.test_texts import HARD, text_model
from tests.text import made as texts

LOCALES = pytest.mark.parametrize("locale", ["en-US", "de-DE"])
IN_ONE = pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # for what no browser does its own way
NAMES = ["dose", "grams", "cost", "day", "town"]
DOSE, GRAMS, COST, DAY, TOWN = (f"#field-{place}" for place in range(5))


@cache
def shop():
    rng = np.random.default_rng(0)
    day = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 700, 90), "D")
    dose, grams, cost = rng.uniform(0, 30, 90).round(1), rng.integers(1, 5000, 90), np.geomspace(0.5, 4000, 90)
    values = (dose, grams, cost.round(2), day, rng.choice(["Köln", "Paris"], 90))
    frame = pd.DataFrame(dict(zip(NAMES, values, strict=True))).assign(y=dose + grams / 200 + rng.normal(size=90))
    return annstudio.train(frame, "y", split="random", hidden=[4], epochs=30, members=1)


@pytest.fixture(scope="module", params=browsers.BROWSERS)
def browser(request, tmp_path_factory):
    with browsers.started(request.param, tmp_path_factory.mktemp(request.param)) as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    def opened(model, *where, **how):
        export(model, tmp_path / "page.html")
        browser.open(tmp_path / "page.html", *where, **how)
        return browser

    return opened


def answer(page):
    return json.loads(page.value("card.dataset.answers") or "null")


def assert_answers(page, model, **row):
    row = {column.name: row.get(column.name) for column in model.encoder.columns}
    cases.assert_agree({name: [value] for name, value in answer(page).items()}, model, row)


def results(page, give, what):
    page.value("results.replaceChildren()")
    give(what)
    page.wait("results.firstChild && !results.querySelector('progress')")
    return page.text("#results")


def saved(page, name="Pasted rows"):
    page.click("button", "Save answers")
    return page.downloaded(f"{name} with answers.csv").read_text("utf-8-sig")


def assert_saved(text, model, rows, separator=","):
    found = pd.read_csv(io.StringIO(text), sep=separator, dtype=str, keep_default_na=False)
    found = found[list(model.predict(rows))].map(lambda cell: cell.removeprefix("'"))
    numbers = {name: found[name].str.replace(",", ".") for name in found if separator == ";" and name != "note"}
    cases.assert_agree(found.assign(**numbers).to_dict("list"), model, rows)


@LOCALES
def test_a_number_is_read_as_it_was_meant(visit, locale):
    page = visit(shop(), locale)
    for typed, meant in (("2,5", 2.5), ("2.5", 2.5), ("1,250", 1.25)):
        page.type(DOSE, typed)
        assert_answers(page, shop(), dose=meant)
    for typed in ("1.000", "1,000"):
        page.type(GRAMS, typed)
        assert_answers(page, shop(), dose=1.25, grams=1000)
        assert page.text("#under-1") == "Read as 1000"
    for place, meant in enumerate((1.25, 1250), 2):
        page.type(COST, "1,250")
        assert answer(page) is None
        page.click(f"#under-2 button:nth-child({place})")
        assert_answers(page, shop(), dose=1.25, grams=1000, cost=meant)
    page.type(DOSE, "2,5,1")
    assert answer(page) is None
    assert "“2,5,1” is not a number" in page.text("#under-0")


@LOCALES
def test_a_date_is_asked_about_and_may_be_cleared(visit, locale):
    page = visit(shop(), locale)
    page.type(DOSE, f"7{ENTER}{TAB}{TAB}3.4.23")
    assert_answers(page, shop(), dose=7, day="2023-04-03")
    page.type(DAY, "3/4/2023")
    assert answer(page) is None
    page.click("#under-3 button", "4 Mar 2023")
    assert_answers(page, shop(), dose=7, day="2023-03-04")
    page.press(f"{CONTROL}a{BACKSPACE}")
    assert_answers(page, shop(), dose=7)
    assert "nothing is filled in for grams, cost, day and town" in page.text("#answer")


def test_examples_are_not_taken_for_entered_values(visit):
    page = visit(shop())
    assert page.value("fields.map(({ control }) => control.value)") == [""] * 5
    assert answer(page) is None
    page.click("#example")
    assert "only an example" in page.text("#answer")
    page.click(DOSE)
    page.press("3")
    assert page.value("fields[0].control.value") == "3"
    assert "not yours: grams, cost, day and town" in page.text("#answer")
    page.click("#clear")
    assert answer(page) is None


def test_after_back_and_reload_the_answer_is_for_the_values_shown(visit, tmp_path):
    page = visit(shop(), "de-DE")
    page.click("#example")
    page.type(DOSE, f"2,5{TAB * 4}P")
    state = "[fields.map(({ control }) => control.value), card.innerText, card.dataset.answers]"
    before = page.value(state)
    (tmp_path / "other.html").write_text("<p>Another page")
    page.go(tmp_path / "other.html")
    for come_back in (page.back, page.reload):
        come_back()
        page.wait("card.dataset.answers")
        assert page.value(state) == before


@pytest.mark.parametrize(("locale", "size"), [("en-US", PHONE), ("de-DE", (360, 300))])  # with its keyboard open
def test_on_a_phone_nothing_covers_the_field_or_the_notes(visit, locale, size):
    page = visit(cases.model("made columns"), locale, size)
    in_sight = """((own) => [4, own.offsetHeight - 4].every((down) => {
      const { x, y } = own.getBoundingClientRect();
      return own.contains(document.elementFromPoint(x + 20, y + down));
    }))"""
    page.click("#example")
    for place in (0, 5, 2, 3):
        page.value(f"fields[{place}].control.focus()")
        page.press(f"{CONTROL}a{'9e9' if place else '1.1.90'}")
        page.wait(
            f"[document.activeElement, fields[{place}].under, glance].every({in_sight})"
        )  # scrolling takes a frame
    assert "far outside" in page.text("#under-3")
    page.click("#glance button", "note")
    page.wait(f"{in_sight}(card.lastChild) || card.offsetHeight > innerHeight")
    assert page.value("card.scrollHeight <= card.clientHeight && document.body.scrollWidth <= innerWidth")


@IN_ONE
def test_every_kind_of_cell_can_be_typed(visit):
    model, row = cases.model("as typed"), cases.new_rows("as typed").iloc[0].to_dict() | {"day": "3.4.2022"}
    page = visit(model, "de-DE")
    page.click("#field-0")
    for column in model.encoder.columns:
        row[column.name] = column.choices[0] if column.choices else row[column.name]
        page.press(row[column.name].split()[0] if column.choices else row[column.name])
        page.press(TAB)
    assert_answers(page, model, **row)


@pytest.mark.parametrize("name", cases.NAMES)
@IN_ONE
def test_a_file_is_answered_as_the_app_answers_it(visit, name, tmp_path):
    page = visit(model := cases.model(name))
    cases.new_rows(name).to_csv(path := tmp_path / "new.csv", index=False)
    assert "rows answered" in results(page, page.choose, path)
    assert_saved(
        saved(page, "new"), model, path, ";" if page.value("results.querySelector('select').value") == "," else ","
    )


def test_free_text_is_read_as_the_app_reads_it(visit, tmp_path):
    page = visit(model := texts.model("grade"))
    page.type("#field-0", "Lovely, though BROKEN")
    assert_answers(page, model, review="Lovely, though BROKEN")
    texts.typed_rows().to_csv(path := tmp_path / "new.csv", index=False)
    assert "rows answered" in results(page, page.choose, path)
    assert_saved(saved(page, "new"), model, path)


ROWS = [["2,5", "1.000", "7,25", "13.04.2023", "Köln"], ["11", "2.500", "1.200,5", "02.05.2023", "paris "]]


def lines(separator, *rows):
    return "".join(separator.join(row) + "\r\n" for row in rows)


AS_SAVED = {
    "German Excel": lines(";", NAMES, *ROWS).encode("cp1252"),
    "Unicode text": lines("\t", NAMES, *ROWS).encode("utf-16"),
    "a report": lines(
        ";", ["sep=;"], ["Orders, May"], [], [name.upper() for name in NAMES], ["mg", "g", "€", "", ""],
        ROWS[0], [""] * 5, ROWS[1], ["13,5", "3.500", "1.207,75", "", "Total"],
    ).encode("utf-8-sig"),
    "quoted": b'note,town,day,cost,grams,dose\r"a ""b"",\nc",K\xc3\xb6ln,4/13/23,7.25,"1,000",2.5\r'
    b'5" pipe,Paris,5/2/23,"1,200.5","2,500",11',
}  # fmt: skip


def test_csv_as_people_save_it(visit, tmp_path):
    page, meant = visit(shop()), shop().predict(Origin(text=lines("\t", NAMES, *ROWS)))["predicted y"]
    for name, contents in AS_SAVED.items():
        (path := tmp_path / f"{name}.csv").write_bytes(contents)
        said = results(page, page.drop, path)
        assert "2 rows answered" in said
        assert ("left out" in said) == (name == "a report")
        found = pd.read_csv(
            io.StringIO(saved(page, name)), **({} if name == "quoted" else {"sep": ";", "decimal": ","})
        )
        np.testing.assert_allclose(found["predicted y"], meant, rtol=1e-5)
        assert found.iloc[:, -1].isna().all()


@pytest.mark.parametrize(("locale", "separator"), [("en-US", ","), ("de-DE", ";")])
def test_pasted_rows_are_saved_for_the_local_spreadsheet(visit, locale, separator):
    page = visit(shop(), locale)
    rows = [["2.5", "30", "7", "2023-04-13", "Köln", "=1+1"], ["many", "4", "", "", "Rom", cases.SCRIPT]]
    page.click(DOSE)
    said = results(page, page.paste, text := lines("\t", [*NAMES, "@who"], *rows))
    assert cases.SCRIPT in said
    assert "“many” is not a number" in said
    assert_saved(file := saved(page), shop(), Origin(text=text), separator)
    names, first, _ = (line.split(separator) for line in file.splitlines())
    assert (names[5], first[0], first[5]) == ("'@who", "2,5" if separator == ";" else "2.5", "'=1+1")


@IN_ONE
def test_what_is_in_doubt_is_said_and_can_be_settled(visit):
    page = visit(shop())
    said = results(page, page.paste, lines("\t", ["amount", *NAMES[1:]], ["2", "30", "1.250", "03/04/2023", "Köln"]))
    assert "no column “dose”" in said
    page.value("results.querySelector('select').focus()")
    page.press("a")
    page.wait("results.querySelector('table')")
    assert page.text("#results").count("This is ambiguous") == 4  # above the table, and in the row's note
    for words in ("It is 1250", "It is 3 Apr 2023"):
        page.click("button", words)
        page.wait("results.querySelector('table')")
    row = dict(zip(NAMES, [2, 30, 1250, "2023-04-03", "Köln"], strict=True))
    assert_saved(saved(page), shop(), row)


@IN_ONE
def test_what_cannot_be_read_is_named(visit, tmp_path):
    page, good = visit(shop()), ["2", "30", "7", "2023-04-13", "Köln"]
    pd.DataFrame([good]).to_excel(tmp_path / "book.xlsx")
    assert "workbook" in results(page, page.choose, tmp_path / "book.xlsx")
    for rows, words in (
        ([good], "no row of column names"),
        ([NAMES], "no rows under them"),
        ([NAMES, good, ["2,5", *good[1:]], good], "Row 3 is left out (more cells than there are column names"),
        ([NAMES, good, [*good[:4], '"Köln'], good], "quotation mark in row 3"),
        ([NAMES, [*good[:4], '"Köln'], [*good[:4], 'Köln"']], "quotation mark in row 2"),
        ([["Dose", "DOSE", *NAMES[1:]], ["1", *good]], "could each be “dose”"),
        ([NAMES, *([str(n), f"{n / 8}", *good[2:]] for n in range(1, 31))], "grams may be in other units"),
    ):
        (tmp_path / "new.csv").write_text(lines(",", *rows), "utf-8", newline="")
        assert words in results(page, page.choose, tmp_path / "new.csv")


def turned_pictures(folder, picture):
    """By every EXIF orientation in a WebP, and by EXIF and by XMP in each format."""
    for suffix, orientation in [*(("webp", n) for n in range(2, 9)), ("png", 8), ("jpg", 6)]:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        picture.save(path := folder / f"exif {orientation}.{suffix}", exif=exif, lossless=True, subsampling=0)
        yield path
    xmp, text = '<x tiff:Orientation="6"/>', PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", xmp)
    for suffix in ("webp", "png", "jpg"):
        picture.save(path := folder / f"xmp.{suffix}", xmp=xmp.encode(), pnginfo=text, lossless=True, subsampling=0)
        yield path


@pytest.mark.parametrize(("mode", "way_back"), cases.PICTURE_MODELS)
def test_pictures_are_answered_as_the_app_answers_them(visit, mode, way_back, tmp_path):
    page, paths, found = visit(model := cases.picture_model(mode, way_back)), cases.new_pictures(tmp_path), []
    picture = Image.open(paths[1])
    paths += turned_pictures(tmp_path, picture) if mode == "RGB" and not way_back else []
    picture.putalpha(picture.convert("L").point(lambda level: 255 * (level < 150)))
    picture.save(tmp_path / "clear.png")
    for path in (paths := [*paths, tmp_path / "clear.png"]):
        page.value("delete card.dataset.answers")
        (page.choose if mode == "RGB" else page.drop)(path)
        page.wait("card.dataset.answers")
        found.append(answer(page))
    cases.assert_agree(pd.DataFrame(found).to_dict("list"), model, paths, 5e-4)


def test_it_says_what_it_is_for_and_names_stay_text(visit):
    model, notes = cases.model("classes"), f"Only for adults.\n{cases.SCRIPT} $title"
    findings = structs.replace(model.findings, cautions=(fact("caution.left_out", count=1200, total=5000),))
    model = replace(model, findings=findings, provenance=Provenance(date(2024, 3, 1), "<i>.csv", notes))
    page = visit(model, "de-DE", PHONE)
    assert page.value("document.title") == "Predict kind"
    header = page.text("header")
    assert all(
        text in header for text in (notes, str(model.provenance), "<b>низкий</b>", "1\u202f200 of the 5\u202f000")
    )
    assert all(text in page.text("form") for text in (cases.SCRIPT, cases.FORMULA))
    assert page.value("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_can_load_nothing_from_outside(tmp_path):
    export(cases.model("classes"), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|\b(src|href)=|url\(", page)


@IN_ONE
@pytest.mark.parametrize("size", [(90, 70), (40, 40)])
def test_a_pretrained_network_runs_in_the_page(visit, hub, tmp_path, size):
    model = annstudio.train(write_photos(tmp_path / "photos", 21, size=size), pretrained=True, hidden=[], epochs=5)
    page = visit(model)
    page.choose(path := write_photos(tmp_path / "new", 1, 1) / "lying/0.png")
    page.wait("card.dataset.answers")
    cases.assert_agree(pd.DataFrame([answer(page)]).to_dict("list"), model, [path], 5e-3)
    assert "MobileNetV3" in page.value("document.body.innerText")


@IN_ONE
def test_a_pretrained_text_network_runs_in_the_page(visit, hub):
    page, rows = visit(model := text_model()), pd.DataFrame({"review": HARD})
    found = page.value(f"JSON.stringify({json.dumps(HARD)}.map((text) => [...e5Features(text)]))")
    np.testing.assert_allclose(json.loads(found), features([*map(tidied, HARD)]), atol=1e-5)
    page.type("#field-0", rows.review[6])
    page.wait("card.dataset.answers")
    cases.assert_agree(pd.DataFrame([answer(page)]).to_dict("list"), model, rows[6:7], 5e-4)
