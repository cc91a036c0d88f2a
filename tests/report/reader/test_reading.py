"""Files as people save them: each gives the clean file's numbers, or a message that settles it."""

import io
import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from neuraldensity.report.command import _parser
from neuraldensity.report.options import DataError, Options
from neuraldensity.report.reader.files import read_table
from neuraldensity.report.reader.selection import select

HEADER, BODY = "Name,Length,Mass\n", "ann,1.5,1200\nbob,2.25,900\ncy,-3,15000\n"
CLEAN = HEADER + BODY
NUMBERS = [[1.5, 1200], [2.25, 900], [-3, 15000]]


def read(content, name="a.csv", **given):
    options = Options(**given)
    content = content if isinstance(content, bytes) else content.encode()
    return select(name, read_table(name, content, options), options)


def notes(dataset):
    return "\n".join(dataset.notes)


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", mark) for mark in [",", ";", "\t", "|", " , ", " ", "   "]),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("ann", '"smith, ann"'),
        CLEAN.replace("ann", '"two\nlines, 3"'),
        CLEAN.replace(",", "\t").replace("ann", '"ann').replace("cy", '"cy'),
        CLEAN.replace(",", "\t").replace("bob", '"bob'),
        CLEAN.replace("bob", '"' + "a line of prose; and so on\n" * 60 + '"'),
        CLEAN.replace(",", "\t").replace("bob", "so, and so " * 80),
        "# " + CLEAN,
        "# made by a script\n#  " + CLEAN.replace(",", "  "),
        HEADER + "#1,1.5,1200\n#2,2.25,900\n#3,-3,15000\n",
        'Length Mass\n"a" 1.5 1200\n"b" 2.25 900\n"c" -3 15000\n',
        CLEAN.replace(",", ";").replace(".", ","),
        "Length;Mass\n1,5;1.200\n2,25;900\n-3;15.000\n",
        "Length;Mass\n1,5;1.200,00 €\n2,25;900,00 €\n−3;15\u00a0000,00 €\n",
        'Length,Mass\n1.5 m,"$1,200"\n2.25 m,$900\n-3 m,"$15,000"\n',
    ],
)
def test_untidy_files_give_the_clean_files_numbers(text):
    assert read(text).values.to_numpy().tolist() == NUMBERS
    assert list(read(text, columns=[" mass ", "LENGTH"]).values) == ["Mass", "Length"]


@pytest.mark.parametrize(
    ("layout", "aside"),
    [
        ("{aside}\n\n{header}{body}", "Survey of 2024"),
        ("Survey,,\n{aside},\n{header}{body}", "Printed,2024"),
        ("{aside}\n{header}{body}", ",Size,Size"),
        ("{header}{aside}\n{body}", ",(cm),(g)"),
        ("{header}{aside}\n{body}", "5s,8n,8n"),
        ("{header}{aside}\n{body}", "----,----,----"),
        ("{header}{aside}\n{body}", "#di,7.5,100"),
        ("{header}{body}{aside}\n", "# took 3.2 s"),
        ("{header}{body}{aside}\nSource: a ledger,,\n", "Total,0.25,17100"),
        ("{header}{body}\n{aside}\n", "Rows,3"),
        ("{header}{body}\nCity,Area,People\n{aside}\n", "Rome,1285,2750000"),
        ("{header}ann,1.5,1200\n{aside}\nbob,2.25,900\ncy,-3,15000\n", "Name,Length,Mass"),
        ("{header}ann,1.5,1200\n{aside}\nbob,2.25,900\ncy,-3,15000\n", "Subtotal,1.5,1200"),
        ("{header}ann,1.5,1200 {aside}\nbob,2.25,900\ncy,-3,15000\n", "# checked, twice"),
    ],
)
def test_what_is_not_the_table_is_listed_and_not_read(layout, aside):
    found = read(layout.format(header=HEADER, body=BODY, aside=aside))
    assert list(found.values) == ["Length", "Mass"]
    assert found.values.to_numpy().tolist() == NUMBERS
    assert repr(aside) in notes(found)


@pytest.mark.parametrize(
    "top", ["", "x\n", "my x\n", "A title, at last\n\nx\n", "x\n(cm)\n", "NA\n"]
)
def test_a_bare_column_keeps_its_first_value(top):
    assert read(f"{top}1.5\n2\n.5\n").values.iloc[:, 0].dropna().tolist() == [1.5, 2, 0.5]


def test_a_total_is_left_out_but_a_chance_sum_or_a_grade_stays():
    assert len(read("season,x\nwinter,10\nspring,20\nsummer,30\n").values) == 3
    assert len(read("grade,x\nAverage,1.5\nGood,2\nAverage,7\n").values) == 3
    assert len(read("who,x\nAnn,1.5\nBob,2\nMax,7\n").values) == 3
    assert len(read("who,x\nAnn,1.5\nBob,2\nMean,1.75\nMax,2\n").values) == 2
    rows = "".join(f"shop,{i}.5\n" for i in range(12))
    found = read(f"who,x\n{rows}Summe,72\n")
    assert len(found.values) == 12 and "Row 14 was left out" in notes(found)


def test_rows_with_codes_or_refusals_stay_in_the_table():
    rows = [f"{i % 22 + 1 if i < 80 else 'X'},{i}.5" for i in range(100)]
    assert len(read("\n".join(["chromosome,x", *rows])).values) == 100


@pytest.mark.parametrize(
    ("text", "first_choice", "expected"),
    [
        ("shop;x\na;1.309\nb;522\n", "--thousands .", [1309, 522]),
        ("x\n5\n1,500\n", "--thousands ,", [5, 1500]),
        ("1,5\n2,25\n", "--decimal ,", [1.5, 2.25]),
        ("x\n5\n12 kg\n7\n", "--unit kg", [5, 12, 7]),
        ("x\n5.5\n?\ninf\n7\n8\n", "--missing '?' --missing inf", [5.5, 7, 8]),
        ("a;x\n1.309;1\n522;-\n7;2 m\n8;3\n", "--thousands . --unit m --missing=-", [1, 2, 3]),
        ("land,2019,2020\na,1.5,2\nb,3,7\n", "--header 1", [2, 7]),
        ("é\n1\n2\n".encode("cp1252"), "--encoding cp1252", [1, 2]),
    ],
)
def test_one_message_names_every_option_and_following_it_works(text, first_choice, expected):
    with pytest.raises(DataError) as refusal:
        read(text)
    assert all(option in str(refusal.value) for option in re.split(" (?=--)", first_choice))
    given = vars(_parser("").parse_args(["file", *shlex.split(first_choice)]))
    del given["file"], given["out"]
    assert read(text, **given).values.iloc[:, -1].dropna().tolist() == expected


def test_the_other_readings_of_ambiguous_files():
    assert read("x\n1.309\n522\n", decimal=".").values["x"].tolist() == [1.309, 522]
    assert read("x\n1.500\n2.250\n").values["x"].tolist() == [1.5, 2.25]
    assert read("1,5\n2,25\n", delimiter=",").values.shape == (2, 2)
    assert read("a,b\n1,5\n2,25\n").values.shape == (2, 2)
    assert read(CLEAN.replace(",", "\t"), delimiter="tab").values.shape == (3, 2)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no rows"),
        ("a,b\n", {}, "no rows"),
        ("a,b\nx,y\n", {}, "No column of measurements"),
        (CLEAN, {"columns": ["height"]}, "no column 'height'.*'Length'"),
        (CLEAN, {"columns": ["Name"]}, "holds text"),
        ("ab,AB\n1.0,2\n", {"columns": ["Ab"]}, "Several columns match"),
        ("a,b\n1.5,2\n3.5,4,5\n6.5,7\n8.5,9\n", {}, "Row 3 has more cells"),
        ("a b c\n1.5 2 3\n4.5   6\n7.5 8 9\n", {}, "Row 3 has fewer cells"),
        ("x\n5 kg\n700 g\n6 kg\n", {}, "mixes 'kg', 'g'"),
        ("x\n5\n(2.5)\n6\n", {}, r"'\(2.5\)' in row 3 is not a number. Write"),
        ("1.5," * 2000 + "2", {}, "2,001 columns"),
        ("x\n4\n4\n", {"columns": ["x"]}, "constant at 4"),
        ("x,w\n1.5,1\n2.5,-1\n", {"weights": "w"}, "row 3 is negative"),
        ("x,w\n1.5,0\n2.5,0\n,1\n,2\n", {"weights": "w"}, "'x' does not vary"),
        (CLEAN, {"support": [(0, 1)] * 3}, "once for each of 'Length', 'Mass'"),
    ],
)
def test_refusals_name_the_cause(text, options, message):
    with pytest.raises(DataError, match=message):
        read(text, **options)


def as_parquet(**columns):
    buffer = io.BytesIO()
    parquet.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


def test_missing_compares_numbers_as_numbers_and_says_when_it_matches_nothing():
    found = read("x\n1.5\n-999.0\n-9.99e2\n#DIV/0!\n2\n", missing=["-999", "-1"])
    assert found.values["x"].dropna().tolist() == [1.5, 2]
    assert "--missing=-1 matched nothing" in notes(found) and "-999 matched" not in notes(found)
    narrow = np.float32([1.5, -999.9, 2])
    for stored in (narrow, narrow.astype(float)):
        found = read(as_parquet(x=stored), "a.parquet", missing=["-999.9"])
        assert found.values["x"].dropna().tolist() == [1.5, 2]


def test_parquet_columns_of_other_types_are_set_aside():
    others = {"blob": [b"\xff", b"\0"], "list": [[1], []], "flag": [True, False]}
    content = as_parquet(x=[1.5, 2.5], text=["3.5", "4"], **others)
    assert read(content, "a.parquet").values.to_numpy().tolist() == [[1.5, 3.5], [2.5, 4]]
    with pytest.raises(DataError, match="cannot be read"):
        read(content[:200], "a.parquet")


def test_a_workbooks_numbers_are_exact_and_its_unstored_formulas_are_named():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "twice", "gappy"], [1.309, "=2*A2", 1], [522, "=2*A3"], [7, "=2*A4", 3]]:
        book.active.append(row)
    book.active["C3"].number_format = "0.00"
    book.create_sheet("Other")
    book.save(buffer)
    for decimal in ("", ".", ","):
        found = read(buffer.getvalue(), "a.xlsx", decimal=decimal)
        np.testing.assert_array_equal(found.values, [[1.309, 1], [522, np.nan], [7, 3]])
    assert re.search("'twice' is set aside.*formulas with no stored value", notes(found))
    with pytest.raises(DataError, match="formulas with no stored value"):
        read(buffer.getvalue(), "a.xlsx", columns=["twice"])
    with pytest.raises(DataError, match="'Sheet', 'Other'"):
        read(buffer.getvalue(), "a.xlsx", sheet="Third")
    with pytest.raises(DataError, match="cannot be read"):
        read(buffer.getvalue()[:200], "a.xlsx")


def test_only_measurements_are_modelled_and_the_rest_get_a_reason():
    rng, n = np.random.default_rng(0), 60
    aside = {
        "row": np.arange(n),
        "order": 1000 + rng.permutation(50 * n)[:n],
        "customer_id": rng.integers(1, 40, n),
        "region": [f"{code:04}" for code in rng.integers(1, 3000, n)],
        "day": pd.date_range("2024-01-01", periods=n, freq="3D").strftime("%Y%m%d"),
        "date": pd.date_range("2024-01-01", periods=n).strftime("%d.%m.%Y"),
        "ticket": ["A/5 21", *rng.integers(1, 9999, n - 1)],
        "year": 2026,
        "empty": "",
    }
    measured = {"speed": np.sort(rng.choice(30_000, n, replace=False)), "amount": rng.random(n)}
    counted = {"items": rng.poisson(3, n), "dose": rng.choice([0.5, 1, 2], n)}
    text = pd.DataFrame(aside | measured | counted).to_csv(index=False)
    found = read(text)
    assert (found.modelled, found.counted) == (list(measured), list(counted))
    assert re.findall(r"'(\w+)' is set aside: \S", notes(found)) == list(aside)
    assert read(text, columns=["order", "items"]).modelled == ["order", "items"]


def test_a_mostly_blank_column_keeps_the_others_rows_or_says_how_to():
    text = "x,y\n" + "".join(f"{i}.5,{i / 7 if i % 5 == 0 else ''}\n" for i in range(40))
    found = read(text)
    assert found.modelled == ["x"] and found.values.count().tolist() == [40, 8]
    assert "--columns x would use 40" in notes(read(text, columns=["x", "y"]))


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=9, unique=True),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", ","), (" ", ".")]),
)
def test_written_numbers_come_back_exactly(numbers, marks):
    frame = pd.DataFrame({"a": numbers, "b": numbers[::-1]})
    text = frame.to_csv(sep=marks[0], decimal=marks[1], index=False)
    np.testing.assert_array_equal(read(text, columns=["a", "b"], decimal=marks[1]).values, frame)
