import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuraldensity.companion.datafiles import DataError, Format, read_file

CLEAN = "Name,Length,Mass\nann,1.5,1200\nbob,2.25,900\ncy,-3,15000\n"
NUMBERS = [[1.5, 1200], [2.25, 900], [-3, 15000]]


def read(text, columns=(), name="a.csv", **options):
    content = text if isinstance(text, bytes) else text.encode()
    return read_file(name, content, Format(**options)).select(columns)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n,,\n"),
        "Survey of 2024\n\n" + CLEAN,
        "Survey,,\nPrinted,2024,\n" + CLEAN,
        "Lengths, masses, and names\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("ann", '"smith, ann"'),
    ],
)
def test_untidy_files_give_the_clean_files_numbers(text):
    assert read(text).values.to_numpy().tolist() == NUMBERS
    assert list(read(text, [" mass ", "LENGTH"]).values) == ["Mass", "Length"]


@pytest.mark.parametrize("top", ["", "x\n", "My title, at last\n\nx\n", "NA\n"])
def test_a_bare_column_keeps_its_first_value(top):
    assert read(f"{top}1.5\n2\n.5\n").values.iloc[:, 0].tolist() == [1.5, 2, 0.5]


@pytest.mark.parametrize(("suffix", "writer"), [("xlsx", "to_excel"), ("parquet", "to_parquet")])
def test_excel_and_parquet(suffix, writer):
    buffer = io.BytesIO()
    getattr(pd.read_csv(io.StringIO(CLEAN)), writer)(buffer, index=False)
    for decimal in ".,":
        found = read(buffer.getvalue(), name=f"a.{suffix}", decimal=decimal)
        assert found.values.to_numpy().tolist() == NUMBERS
    with pytest.raises(DataError, match="cannot be read"):
        read(buffer.getvalue()[:200], name=f"a.{suffix}")


@pytest.mark.parametrize(
    ("cell", "option", "settled", "value"),
    [
        ("1,5", "--decimal ,", {"decimal": ","}, 1.5),
        ("1,500", "--thousands ,", {"thousands": ","}, 1500),
        ("1.500,5", "--thousands '.' --decimal ','", {"thousands": ".", "decimal": ","}, 1500.5),
        ("1\u00a0500", "--thousands ' '", {"thousands": " "}, 1500),
        ("12 kg", "--unit='kg'", {"unit": ["kg"]}, 12),
        ("$12", "--unit='$'", {"unit": ["$"]}, 12),
        ("?", "--missing='?'", {"missing": ["?"]}, 7),
        ("inf", "--missing='inf'", {"missing": ["inf"]}, 7),
    ],
)
@pytest.mark.parametrize("layout", ["id;x\na;5\nb;{}\nc;7\n", "x\n5\n{}\n7\n"])
def test_an_ambiguous_cell_is_named_with_the_option_for_it(layout, cell, option, settled, value):
    with pytest.raises(DataError) as refusal:
        read(layout.format(cell))
    assert f"Column 'x', row 3: {cell!r}" in str(refusal.value)
    assert option in str(refusal.value)
    assert read(layout.format(cell), **settled).values["x"].iloc[1] == value


def test_lines_that_could_be_one_column_or_two_are_not_guessed():
    with pytest.raises(DataError, match="--delimiter ,"):
        read("1,5\n2,25\n")
    assert read("1,5\n2,25\n", delimiter=",").values.shape == (2, 2)
    assert read("a,b\n1,5\n2,25\n").values.shape == (2, 2)


def test_whatever_is_left_out_is_reported():
    found = read("Title\n" + CLEAN + "\ndi,NA,3\ned,,\n")
    assert list(found.values.index) == [3, 4, 5]
    assert found.notes == [
        "3 of 5 rows are used, in 'Length', 'Mass'.",
        "Rows left out for missing values: 2 (2 in 'Length', 1 in 'Mass').",
        "Columns that do not hold numbers: 'Name'.",
        "Row 1 was read as a title: 'Title'.",
        "Blank rows passed over: 1.",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("", [], "no rows"),
        ("a,b\n", [], "No column of numbers"),
        ("a,b\nx,y\n", [], "No column of numbers"),
        (CLEAN, ["height"], "no column 'height'.*'Length'"),
        ("ab,AB\n1.0,2\n", ["Ab"], "Several columns match"),
        ("é\n1\n".encode("cp1252"), [], "--encoding"),
        ("a,b\n1.5,2\n3.5,4,5\n6.5,7\n8.5,9\n", ["b"], "Row 3 has more cells"),
        ("x\n#DIV/0!\n1\n2\n3\n", [], "Column 'x', row 2: '#DIV/0!'"),
    ],
)
def test_refusals_name_the_cause(text, columns, message):
    with pytest.raises(DataError, match=message):
        read(text, columns)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=20),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_written_numbers_come_back_exactly(numbers, delimiter, header):
    frame = pd.DataFrame({"a": numbers, "b": numbers[::-1]})
    found = read(frame.to_csv(sep=delimiter, header=header, index=False))
    np.testing.assert_array_equal(found.values, frame)


def test_a_row_of_totals_is_left_out_and_reported_but_a_chance_sum_stays():
    dataset = read_file("a.csv", b"who,x\na,1\nb,2\nTotal,3\n").select()
    assert dataset.values["x"].tolist() == [1, 2] and "Row 4 was left out" in dataset.notes[-1]
    assert len(read_file("a.csv", b"x\n1\n2\n3\n").select().values) == 3


def test_a_named_column_with_no_rows_is_refused():
    with pytest.raises(DataError, match="No row has a value"):
        read_file("a.csv", b"x,y\n").select(["x"])
