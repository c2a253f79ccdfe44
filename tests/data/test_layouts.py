"""Where the table lies among details, totals and stray marks."""

import pandas as pd
import pytest

from annstudio.data.reading import plain_frame, read_pasted, reread
from annstudio.errors import StudioError

ROWS = [[("oak", "ash", "elm")[n % 3], 1 + n % 9, round(1.5 + n * 37 % 290 / 10, 1)] for n in range(60)]
NAMES = ["kind", "units", "mass"]


def lines(*rows, separator=","):
    return "".join((row if isinstance(row, str) else separator.join(map(str, row))) + "\n" for row in rows)


def check(text, names=NAMES, rows=ROWS, doubts=0):
    table = read_pasted(text)
    pd.testing.assert_frame_equal(plain_frame(table), pd.DataFrame(rows, columns=names), check_dtype=False)
    assert len(table.reading.doubts()) == doubts
    return table


@pytest.mark.parametrize(
    "above",
    [
        ["Provider,Station,Town,Latitude,Height", "Metbase,7741,-,51.2,88"],
        ["Site,Logger,Owner", "Exton,7741,Ann"],
        ["Site,Logger,Owner", ""],
        ["Checked on:,,3 May"],
        ["Trees, by kind, in May", "as weighed by hand"],
    ],
)
def test_details_above_the_names(above):
    check(lines(*above, NAMES, *ROWS))


@pytest.mark.parametrize(
    "under",
    [["d,c,c", ",,class"], ["oak ash elm,continuous,continuous", "meta,,"], ["string,int,float"], [",count,kg"]],
)
def test_more_rows_of_header(under):
    check(lines(NAMES, *under, *ROWS))


@pytest.mark.parametrize("under", [["d\td", "\tclass"], ["discrete\tdiscrete", ""], ["string\tstring"]])
def test_rows_of_types_above_nothing_but_text(under):
    rows = [[kind, "yes" if units > 4 else "no"] for kind, units, _ in ROWS]
    check(lines(["kind", "tall"], *under, *rows, separator="\t"), ["kind", "tall"], rows)


def test_oranges_flags_are_not_part_of_the_names():
    check(lines("cD#kind,units,C#mass", *ROWS))
    check(lines("kind,C# years,mass", *ROWS), ["kind", "C# years", "mass"])


def test_lines_of_settings_above_a_table_without_names():
    settings = ["PERIODS,summer,hot,dry,windy", "GROUND,3,0.5,6.5,4.4", "HOLIDAYS,no", "NOTE,old", "SOURCE,by hand"]
    rows = [row + row[1:2] for row in ROWS]
    check(lines(*settings, *rows), [f"column {n}" for n in range(1, 5)], rows, doubts=1)


def test_a_date_stamp_below_the_table_is_left_out():
    rows = [row + row[1:] for row in ROWS]
    check(lines([*NAMES, "a", "b"], *rows, "", "Printed by Ann", "2024-01-18"), [*NAMES, "a", "b"], rows)


def test_two_rows_that_could_be_the_names_are_a_question():
    table = check(lines(NAMES, "Which tree?,How many?,How heavy?", *ROWS), doubts=1)
    (second,) = (other for other in table.reading.doubts()[0].alternatives if other.label.startswith("Row 2"))
    settled = reread(table, second.choices)
    assert list(settled.frame) == ["Which tree?", "How many?", "How heavy?"] and not settled.reading.doubts()


@pytest.mark.parametrize(
    ("above", "names"),
    [
        (",May,,June,", ["kind", "May units", "May mass", "June units", "June mass"]),
        (",May,May,June,June", ["kind", "May units", "May mass", "June units", "June mass"]),
        ("Checked on:,,,3 May,", ["kind", "units", "mass", "units (2)", "mass (2)"]),
    ],
)
def test_groups_tell_repeated_names_apart_and_notes_do_not(above, names):
    rows = [row + row[1:] for row in ROWS]
    check(lines(above, NAMES + NAMES[1:], *rows), names, rows)


@pytest.mark.parametrize("name", ["mass, kg", "mass (dry,kg)"])
def test_a_name_that_holds_the_separator(name):
    rows = [row[::-1] for row in ROWS]
    check(lines([name, "units", "kind"], *rows), [name, "units", "kind"], rows)


def test_more_names_than_cells_are_a_question_and_an_empty_column_is_not():
    (doubt,) = read_pasted(lines("kind,units,mass,kg", *ROWS)).reading.doubts()
    assert "4 column names" in doubt.text
    assert not read_pasted(lines("kind,units,mass,note", *([*row, ""] for row in ROWS))).reading.doubts()


@pytest.mark.parametrize("separator", "\t;|")
@pytest.mark.parametrize("comma", [", ", ","])
def test_commas_inside_the_cells_of_another_separator(separator, comma):
    rows = [[f"Roe{comma}A{n}", f"Mill Lane {n}{comma}Exton{comma}UK", 20 + n % 40] for n in range(60)]
    check(lines(["name", "address", "age"], *rows, separator=separator), ["name", "address", "age"], rows)


@pytest.mark.parametrize(("mark", "count"), [('"', 59), *((mark, 60) for mark in ('"', '""""', "〃", "-”-", "Do."))])
def test_ditto_marks_repeat_the_cell_above(mark, count):
    rows = sorted(ROWS)[:count]
    written = [[mark if n and row[0] == rows[n - 1][0] else row[0], *row[1:]] for n, row in enumerate(rows)]
    check(lines(NAMES, *written), rows=rows)


def test_stray_quotes_do_not_swallow_rows_silently():
    with pytest.raises(StudioError, match="row 2"):
        read_pasted(lines(NAMES, '"Big oak,1,2', *ROWS, '"Old ash,3,4', *ROWS))
    (doubt,) = read_pasted(lines(NAMES, *ROWS * 6, '",1,2', '",3,4', *ROWS)).reading.doubts()
    assert "row 362" in doubt.text
    (doubt,) = read_pasted(lines(NAMES, *ROWS, '"Big oak,1,2', '"Old ash,3,4', *ROWS)).reading.doubts()
    assert "row 62" in doubt.text


def test_cells_of_several_lines_are_not_stray_quotes():
    rows = [[f"{n} Mill Lane, Exton, Devon\nUK", *row[1:]] for n, row in enumerate(ROWS)]
    check(pd.DataFrame(rows, columns=NAMES).to_csv(index=False), rows=rows)


@pytest.mark.parametrize("label", ["{} Total", "Total {}", "Subtotal", "{} Ergebnis", "Sum of {}", "", "{} Average"])
@pytest.mark.parametrize("first", [False, True])
def test_subtotals(label, first):
    frame, written = pd.DataFrame(sorted(ROWS), columns=NAMES), []
    for kind, part in frame.groupby("kind"):
        total = [label.format(kind), *part[NAMES[1:]].agg("mean" if "Average" in label else "sum").round(2)]
        written += [total, *part.to_numpy()] if first else [*part.to_numpy(), total]
    check(lines(NAMES, *written, ["Grand Total", *frame[NAMES[1:]].sum()]), rows=sorted(ROWS))


@pytest.mark.parametrize("title", ["Total Eclipse", "Mean Streets", "Sum of All Fears", "Recall Total"])
@pytest.mark.parametrize("place", [30, 60])
def test_an_ordinary_row_named_like_a_total_is_data(title, place):
    rows = [[f"Play {n}", *row[1:]] for n, row in enumerate(ROWS)]
    rows.insert(place, [title, 4, 12.5])
    check(lines(NAMES, *rows), rows=rows)


def test_a_title_like_a_total_may_share_a_value_with_the_row_above():
    rows = [["Play", 1990, 3.5], ["Total Recall", 1990, 7.5], *([f"Play {n}", 1991 + n, 2.5 * n] for n in range(20))]
    check(lines(NAMES, *rows), rows=rows)


def test_sparse_last_rows_are_not_notes():
    full = [[f"Place {n}", "state", n, n % 7, n % 5, n % 4, n % 3, 1, 2, f"P{n}"] for n in range(30)]
    text = lines(list("abcdefghij"), *full, "Far islands,mail code,,,,,,,,FI", "Source: Ann, Bo, and others")
    assert read_pasted(text).frame["a"].iloc[-1] == "Far islands"


def test_limits_may_be_names_or_the_first_values():
    check(lines("kind,<18,>65", *ROWS), ["kind", "<18", ">65"])
    table = read_pasted(lines(NAMES, "yew,<1,<0.3", *ROWS))
    assert list(table.frame) == NAMES and len(table.frame) == 61


def test_a_total_that_does_not_add_up_is_a_question():
    check(lines(NAMES, *ROWS, "Total in store,700,2000"), doubts=1)


def test_a_first_row_of_usual_numbers_is_data_and_one_of_others_is_names():
    rows = [["yew", 3, 7.5], *ROWS]
    check(lines(*rows), ["column 1", "column 2", "column 3"], rows, doubts=1)
    check(lines("kind,450,620", *ROWS), ["kind", "450", "620"])
    check(lines(*ROWS), ["column 1", "column 2", "column 3"])


@pytest.mark.parametrize("filler", [";;;;,,,", ",,,", ";;;"])
def test_lines_of_separators_are_not_rows(filler):
    padded = [[*row, "", "," * (n % 3)] for n, row in enumerate(ROWS)]
    check(lines([*NAMES, "", ",,,"], *padded, *[filler] * 12, separator=";"))


@pytest.mark.parametrize(
    ("above", "doubts"),
    [
        ([*(f"Setting {n},{3 * n}" for n in range(12)), ""], 0),
        (["[Header]", "Logger,X1,v2", "Date,2020-01-01,12:00", "[Data]"], 0),
        (["a,b,c", *(f"x{n},{n},{n * n}" for n in range(5)), ""], 1),
    ],
)
def test_a_small_table_above_the_main_one(above, doubts):
    check(lines(*above, NAMES, *ROWS), doubts=doubts)


@pytest.mark.parametrize("numbers", ["(1),(2),(3)", "1,2,3"])
def test_a_row_that_numbers_the_columns(numbers):
    check(lines(NAMES, numbers, *ROWS))


def test_names_that_the_next_row_completes():
    check(lines("Site:,units,mass", "kind,,", *ROWS), doubts=1)


@pytest.mark.parametrize(("label", "doubts"), [("Razem", 0), ("All", 1), ("North", 1)])
def test_sums_are_found_whatever_their_label(label, doubts):
    def summed(rows):
        return [*rows, [label, sum(row[1] for row in rows), round(sum(row[2] for row in rows), 1)]]

    check(lines(NAMES, *summed(ROWS[:25]), *summed(ROWS[25:])), doubts=doubts)


@pytest.mark.parametrize("separator", ":~^")
def test_rare_separators(separator):
    check(lines(NAMES, *ROWS, separator=separator))


def test_rows_that_excel_saved_as_one_cell_each():
    check(lines(*(f'"{line}"' for line in lines(NAMES, *ROWS).split())))


def test_lined_up_columns_under_prose_with_names_on_two_lines():
    prose = ["The trees of one wood, as they were weighed in the spring of that year.", ""] * 30
    rows = [f"{kind}      {units}       {mass:4}" for kind, units, mass in ROWS]
    table = read_pasted(lines(*prose, "Tree     Unit    Dry", "kind     count   mass", "", *rows))
    assert list(table.frame) == ["Tree kind", "Unit count", "Dry mass"]
    assert table.frame.to_numpy().tolist() == ROWS


def test_a_mark_that_may_be_a_value_is_asked_about():
    rows = [[("cm", "″")[n % 2], *row[1:]] for n, row in enumerate(ROWS)]
    table = check(lines(NAMES, *rows), rows=rows, doubts=1)
    assert set(reread(table, table.reading.doubts()[0].alternatives[0].choices).frame.kind) == {"cm"}
    check(lines(NAMES, *ROWS[:2], ["Ditto", 1, 2]), rows=[*ROWS[:2], ["Ditto", 1, 2]])


@pytest.mark.parametrize(
    ("first", "second", "doubts"),
    [
        (["North,,"], ["South,,"], 0),
        (["2019"], ["2020"], 0),
        ([",North,"], [",South,"], 0),
        (["Europe", "North"], ["", "South"], 0),
        ([], ["Felled:"], 0),
        ([], ["yew"], 1),
    ],
)
def test_the_headings_of_sections_are_not_rows(first, second, doubts):
    check(lines(NAMES, *first, *ROWS[:30], *second, *ROWS[30:]), doubts=doubts)


def test_headings_in_a_column_of_their_own_become_its_values():
    rows = [["North" if n < 30 else "South", *row] for n, row in enumerate(ROWS)]
    bare = [["", *row] for row in ROWS]
    check(lines(["wood", *NAMES], "North", *bare[:30], "South", *bare[30:]), ["wood", *NAMES], rows)


def test_a_row_with_nothing_but_its_label_is_data_among_others_with_gaps():
    rows = [
        [f"tree {n}", units if n % 5 else None, mass if n % 25 else None] for n, (_, units, mass) in enumerate(ROWS)
    ]
    check(lines(NAMES, *rows[1:]).replace("None", ""), rows=rows[1:])


@pytest.mark.parametrize("separator", "¦，；│\x01")
def test_separators_of_other_scripts_and_programs(separator):
    text = lines("Trees", NAMES, *ROWS, [f'"a{separator}b"', 1, 2], separator=separator)
    inside = {"，": ",", "；": ";"}.get(separator, separator)
    check(text, rows=[*ROWS, [f"a{inside}b", 1, 2]])


def test_a_comma_in_every_sentence_is_no_separator():
    assert read_pasted(lines("评论", *(f"很好，第{n}次买" for n in range(20)))).frame.shape == (20, 1)


@pytest.mark.parametrize("form", ["%b-%y", "%Y-%m-%d", "%m/%d/%y", "%Y%m%d"])
@pytest.mark.parametrize(("above", "count"), [([], 1), (["Sales by month", ""], 20)])
def test_dates_above_amounts_are_names(form, above, count):
    names = ["shop", *pd.date_range("2021", periods=6, freq="ME").strftime(form)]
    rows = [[f"shop {n}", *range(n, n + 42, 7)] for n in range(count)]
    check(lines(*above, names, *rows), names, rows)


def test_amounts_of_eight_digits_are_no_dates():
    rows = [["a", 19987071, 20595360], ["b", 172006362, 174504898], ["c", 1272915272, 1280428583]]
    check(lines(["land", "1999", "2000"], *rows), ["land", "1999", "2000"], rows)
