import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conformance.model.errors import UsageError
from conformance.source.tables import parse_number, read_table


def table_of(tmp_path, data):
    path = tmp_path / "marks.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_table(path)


@pytest.mark.parametrize(
    "text",
    [
        'name,mark\nZoé,"7,5"\n',
        "name;mark\r\nZoé;7,5\r\n",
        "name\tmark\rZoé\t7,5",
        "sep=|\nname|mark\nZoé|7,5\n",
        "\n;\nname;mark;;\n\nZoé ; 7,5;;\n;;;\n",
        "Marks, first term\n\nname;mark\nZoé;7,5\n",
        '"name";"mark"\n"Zoé"; "7,5"\n',
    ],
)
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_every_way_of_saving_gives_the_same_cells_and_is_kept(tmp_path, text, mark, encoding):
    data = (mark + text).encode(encoding)
    table = table_of(tmp_path, data)
    assert (table.header, table.rows) == (["name", "mark"], [["Zoé", "7,5"]])
    assert table.edited({}) == data


def test_an_edit_changes_one_cell_and_quotes_it_if_needed(tmp_path):
    table = table_of(tmp_path, 'a,b,c\r\n"x\ny",,"z"\r\n\r\n1,"",\n')
    assert table.lines == [2, 5]
    edited = table.edited({(0, 1): "7,5", (1, 1): "8", (1, 2): "9"})
    assert edited == b'a,b,c\r\n"x\ny","7,5","z"\r\n\r\n1,"8",9\n'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("name,mark\nZoé,7,5\n", "line 2 has 3 cell.*put quotes"),
        ("name;mark\nAl;1\nZoé\n", "line 3 has 1 cell"),
        ('name,mark\n"Zoé,7\n', "line 2: a quoted cell is not closed"),
        ("\n\n", "is empty"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        (b"a,b\n\0", "not CSV text"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(UsageError, match=cause):
        table_of(tmp_path, data)


@given(
    st.lists(st.lists(st.text('ab,;\t"\n é'), min_size=3, max_size=3), max_size=4), st.sampled_from(",;\t")
)
def test_it_reads_what_the_csv_module_writes(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["a", "b", "c"], *rows])
    table = table_of(tmp_path_factory.getbasetemp(), text.getvalue())
    trimmed = [[cell.strip() for cell in row] for row in rows]
    assert (table.delimiter, table.rows) == (delimiter, [row for row in trimmed if any(row)])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        (" 7,5\xa0", 7.5),
        ("7.25", 7.25),
        (",5", 0.5),
        ("0,125", 0.125),
        ("-1", -1),
        ("2.5E+00", 2.5),
        ("1,250E+01", 12.5),
        ("5e-01", 0.5),
    ],
)
def test_numbers(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "1,234", "1.234", "1,2.3", "nan", "inf", "1e3", "7/10", "1_0", "7 5"])
def test_what_is_ambiguous_or_no_number_is_refused(text):
    with pytest.raises(UsageError):
        parse_number(text)
