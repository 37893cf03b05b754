import csv
import io

import pytest

from engine.documents.tables import TableError, read_table, update_table, write_table

SPREADSHEET_FORMS = {
    "clean": "file,eye_id\nimg/a 1.jpg,007\nb.jpg,José\n",
    "byte order mark and crlf": "\ufefffile,eye_id\r\nimg/a 1.jpg,007\r\nb.jpg,José",
    "old mac": "file,eye_id\rimg/a 1.jpg,007\rb.jpg,José\r",
    "semicolons": "sep=;\nfile;note;eye_id\nimg/a 1.jpg;1,5, or so;007\nb.jpg;;José\n",
    "tabs": "eye_id\tfile\n007\timg/a 1.jpg\nJosé\tb.jpg\n",
    "header case and spaces": ' File , Eye ID \n img/a 1.jpg , 007 \n"b.jpg", "José"\n',
    "title and blank rows": "Clinic export, March\n\n,,\n,file,eye_id\n,img/a 1.jpg,007\n,,\n,b.jpg,José\n\n",
    "all quoted": '"file";"eye_id"\n"img/a 1.jpg" ;"007" \n"b.jpg";"José"\n',
    "backslashes": "file,eye_id\nimg\\a 1.jpg,007\n.\\b.jpg,José,,\n",
    "two exports joined": "file,eye_id\nimg/a 1.jpg,007\n\ufefffile,eye_id\nb.jpg,José\n",
}


def table(tmp_path, content):
    path = tmp_path / "labels.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ["file", "eye_id"], ["subject"])


@pytest.mark.parametrize("form", SPREADSHEET_FORMS)
def test_spreadsheet_forms_read_the_same(tmp_path, form):
    rows = [
        (row.path("file"), row["eye_id"], row["subject"]) for row in table(tmp_path, SPREADSHEET_FORMS[form])
    ]
    assert rows == [(tmp_path / "img" / "a 1.jpg", "007", ""), (tmp_path / "b.jpg", "José", "")]


def test_rows_know_their_line_and_may_be_short_or_name_absolute_paths(tmp_path):
    first, second = table(
        tmp_path, f'file,eye_id,note\n\na.jpg,1,"two\nlines"\n{tmp_path.parent / "b.jpg"}\n'
    )
    assert (first.line, second.line, second["eye_id"]) == (3, 5, "")
    assert second.path("file") == tmp_path.parent / "b.jpg"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("file;eye\na;b\n", "no column eye_id"),
        ("file,eye_id,Eye ID\na,b,c\n", "2 columns named eye_id"),
        ("file,eye_id\na.jpg,Li, Wei\n", "line 2 has more cells"),
        ('file,eye_id\na.jpg,"1\nb.jpg,2\n', "quote on line 2"),
        ('file,eye_id\na.jpg,"Al\nb.jpg,2\nc.jpg,"Bo\nd.jpg,4\n', "quote on line 2"),
        ('file,eye_id\na.jpg,"Al\nb.jpg,2\nc.jpg,Bo"\nd.jpg,4\n', "quote on line 2"),
        ('file;eye_id\n"a.jpg;1\nb.jpg";2\n', "quote on line 2"),
        ("file,eye_id\na.jpg,José\n".encode("cp1252"), "UTF-8"),
        ("file,eye_id\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_an_ambiguous_file_gets_a_message_that_names_the_cause(tmp_path, content, cause):
    with pytest.raises(TableError, match=f"labels.csv.*{cause}"):
        table(tmp_path, content)


def test_written_text_never_becomes_a_formula_and_numbers_stay_numbers():
    stream = io.StringIO()
    write_table(stream, ["a"], [["=1+1", " @SUM(A1)", "-2+3", "+1", "\tx", "007", 'a,"b"', -2.5, None]])
    stream.seek(0)
    cells = list(csv.reader(stream))[1]
    assert cells == ["'=1+1", "' @SUM(A1)", "'-2+3", "'+1", "'\tx", "007", 'a,"b"', "-2.5", ""]


def test_an_update_changes_its_own_cells_and_keeps_all_that_a_user_added(tmp_path):
    path = tmp_path / "summary.csv"
    path.write_text(
        "\ufeffStudy 4\nid;Source;flag;shift\n007;a;poor;-2,5\n008;b;;José\n;;;=SUM(D3:D4)\n", "utf-8"
    )

    rows = [{"source": "a", "length": -1.5}, {"source": "c", "flag": "=1"}]
    update_table(path, "source", ["source", "flag", "length"], rows)

    assert path.read_text("utf-8").splitlines() == [
        "\ufeffStudy 4",
        "id;Source;flag;shift;length",
        "007;a;;-2,5;-1.5",
        "008;b;;José;",
        ";;;=SUM(D3:D4);",
        ";c;'=1;;",
    ]
