import codecs
import csv
import io
import zipfile

import openpyxl
import pytest

import lms_samples as samples
from gnnlab.errors import GnnlabError
from gnnlab.lms.download import take_in
from gnnlab.lms.filling import feedback_archive, fill
from gnnlab.lms.gradebooks import read_roster
from gnnlab.records import Grade, Receipt
from lms_samples import SYSTEMS, download, gradebook

CLASS = ANN, BO, CY, DI = samples.people(4)
OURS = {"assignment": "03-gcn", "title": "Graph convolution", "out_of": 10}
ROSTER = "student,name\n007,Invented Zoë\nbo,Invented Bo\n"
GERMAN = (
    "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert "
    "werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar\r\n"
    'Teilnehmer/in4000;Zoëa Invented;a@example.edu;Abgegeben;{};10,00;Ja;"Freitag, 1. März 2024, '
    '14:52";-;"zwei\nZeilen; ""so"""\r\n'
    "Teilnehmer/in4001;Zoëb Invented;b@example.edu;Abgegeben;;10,00;Nein;-;-;\r\nSumme;;;;;20,00"
)


def grade(student, score, name="", **ids):
    return Grade(student, name, Receipt(ids), score, "" if score is not None else "unreadable")


@pytest.fixture
def file(tmp_path):
    def file(data):
        (tmp_path / "table").write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "table"

    return file


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Class")
    for row in rows:
        sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("has_roster", [False, True])
@pytest.mark.parametrize("system", [*SYSTEMS, "nbgrader"])
def test_from_the_download_to_the_import_file(system, has_roster, tmp_path):
    template = gradebook(system, CLASS[::-1], tmp_path / "grades.csv")
    path = download(system, dict.fromkeys([ANN, BO, CY], ""), tmp_path / "d.zip")
    intake = take_in([path], template if has_roster else None, assignment="03-gcn")
    scores = {ANN.student(system): 8.25, BO.student(system): 0}
    grades = [
        Grade(s.student, s.name, s.receipt, scores.get(s.student)) for s in intake.submissions
    ]
    filled = fill(template, grades, **OURS)
    assert samples.filled(system, filled.content, CLASS) == {ANN: "8.25", BO: "0", CY: "", DI: ""}
    assert filled.written == 2 and sum("got no grade" in note for note in filled.notes) == 2
    assert fill(template, [], **OURS).content == template.read_bytes()


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
    ],
)
@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("student,name,03-gcn\n007,Zoë,{}\nbo,Bo,3", "", "8.5"),
        ('Grades\r\n\r\nstudent;name;03-gcn\r\n;;\r\n7;"Zoë; A";{}\r\n', "", "8,5"),
        ("student;Quiz;03-gcn\r007;4.5;{}\r", "2", "8.5"),
        ('student,Quiz,03-gcn,x\n007,"4,5",{},"a\r\n""b"", c"\n', "", '"8,5"'),
        ('"student"\t"03-gcn"\t"x"\n"007"\t{}\t""\n', '""', '"8.5"'),
        ("student,03-gcn\n7.0,{}\n", "", "8.5"),
        ("student,name,03-gcn\n007{}\n", "", ",,8.5"),
    ],
)
def test_only_the_cell_changes(text, before, after, encode, file):
    filled = fill(file(encode(text.format(before))), [grade("007", 8.5)], **OURS)
    assert filled.content == encode(text.format(after))


def test_a_translated_worksheet(file):
    grades = [grade("", 8.5, ANN.name, moodle="4000"), grade("", 1, BO.name, moodle="4001")]
    filled = fill(file(GERMAN.format("")), grades, **OURS)
    assert filled.content.decode() == GERMAN.format("8,5") and "locked" in filled.notes[0]
    first = read_roster(file(GERMAN.format("")))[0]
    assert (first.ids, first.time) == ({"moodle": "4000", "email": "a@example.edu"}, samples.TIME)


def test_a_workbook(file):
    rows = [["Grades"], [], ["SID", "Name", "03-gcn", "Twice"], [7, "Zoë", None, "=C4*2"]]
    filled = fill(file(workbook(rows)), [grade("a", 8.5, sid="007")], **OURS)
    book = openpyxl.load_workbook(io.BytesIO(filled.content))
    assert list(book["Class"].values)[3] == (7, "Zoë", 8.5, "=C4*2") and len(book.worksheets) == 2


@pytest.mark.parametrize(
    ("rows", "grades", "says"),
    [
        ("1,A,EX", [grade("1", 5)], "excused"),
        ("1,A,3", [grade("1", None)], "unreadable (it stays 3)"),
        ("1,A,", [grade("2", 5)], "2 matches no row"),
        ("1,A,", [grade("1", 5), grade("01", 6)], "fits 1 and 01"),
        ("1,A,", [grade("1", 5), grade("x", None, sid="1")], "fits 1 and x"),
        ("1,A,\n1,B,", [grade("1", 5)], "fits A (1) and B (1)"),
        ("01,A,\n001,B,", [grade("1", 5)], "fits A (01) and B (001)"),
        ("1,A,", [grade("2", 5, "A", sid="2")], "matches no row"),
        ("1,A,\n2,A,", [grade("9", 5, "A", brightspace="9")], "not unique"),
        (
            "1,A,",
            [grade(n, s, "A", brightspace=n) for n, s in [("8", 5), ("9", None)]],
            "not unique",
        ),
        ("9,A,", [grade("9", 5, "B", brightspace="9")], "matches no row"),
    ],
)
def test_a_doubtful_grade_is_reported_and_not_written(rows, grades, says, file):
    template = file(f"sid,name,03-gcn\n{rows}\n")
    filled = fill(template, grades, **OURS)
    assert filled.content == template.read_bytes() and says in "\n".join(filled.notes)


def test_having_been_absent_does_not_block_a_grade(file):
    grades = [grade("1", None, "A", sid="1"), grade("9", 5, "A", sid="1", brightspace="9")]
    assert fill(file("sid,name,03-gcn\n1,A,\n"), grades, **OURS).content.endswith(b"A,5\n")


@pytest.mark.parametrize(
    ("system", "given", "written", "says"),
    [
        ("Moodle", grade("4000", 5, "Team 3", moodle="4000"), 0, "another name"),
        ("Moodle", grade("4000", 11, moodle="4000"), 0, "would skip 11"),
        ("Canvas", grade("1000", 5, "team3", canvas="1000"), 1, "group work"),
        ("Brightspace", grade("in_v0", 5), 1, "publishes"),
    ],
)
def test_each_systems_traps(system, given, written, says, tmp_path):
    filled = fill(gradebook(system, CLASS, tmp_path / "g.csv"), [given], **OURS)
    assert filled.written == written and says in "\n".join(filled.notes)


@pytest.mark.parametrize(
    ("header", "column", "chosen"),
    [
        ("HW 13: GCN,HW 3: GCN", None, "HW 3: GCN"),
        ("Quiz,Lab: graph convolution", None, "Lab: graph convolution"),
        ("Section,Score", None, "Score"),
        ("03-gcn,03-gcn again", "03-GCN", "03-gcn"),
        ("03-gcn,03-gcn again", None, None),
        ("Quiz,Lab", "Exam", None),
        ("Section,Year", None, None),
    ],
)
def test_the_column_is_picked_or_asked_for(header, column, chosen, file):
    template = file(f"student,{header}\na,1,2\n")
    if chosen:
        assert fill(template, [], **OURS, column=column).column == chosen
    else:
        with pytest.raises(GnnlabError, match=f"(?s)--column.*{header.split(',')[1]}"):
            fill(template, [], **OURS, column=column)


@pytest.mark.parametrize("system", SYSTEMS)
def test_another_maximum_needs_scale(system, tmp_path):
    template = gradebook(system, [ANN], tmp_path / "g.csv", out_of=25)
    grades = [grade("a", 8.5, **ANN.ids)]
    with pytest.raises(GnnlabError, match="--scale"):
        fill(template, grades, **OURS)
    content = fill(template, grades, **OURS, scale=True).content
    assert samples.filled(system, content, [ANN]) == {ANN: "21.25"}


@pytest.mark.parametrize(
    ("tag", "says"),
    [("0 Score", "Set its points"), ("1,000", "two ways"), ("10 Percentage", "takes no points")],
)
def test_a_column_that_cannot_be_scaled_to(tag, says, file):
    with pytest.raises(GnnlabError, match=says):
        fill(file(f'Username,"HW [Total Pts: {tag}] |6"\na,\n'), [], **OURS, scale=True)


@pytest.mark.parametrize(
    "data",
    [
        ROSTER.encode("utf-8-sig"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        ROSTER.replace(",", ";").replace("\n", "\r\n"),
        "Class list\n\n" + ROSTER.replace("student,name", " Student , NAME") + ",\n",
        workbook(csv.reader(ROSTER.splitlines())),
    ],
    ids=range(5),
)
def test_rosters_as_spreadsheets_save_them(data, file):
    roster = {person.ids["student"]: person.name for person in read_roster(file(data))}
    assert roster == {"007": "Invented Zoë", "bo": "Invented Bo"}


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: "a,b\n1,2\n", "no column"),
        (lambda: "student,name\n", "nobody"),
        (lambda: "number,name\n1,A\n", "no id"),
        (lambda: ROSTER.encode("cp1252"), "UTF-8"),
        (lambda: ROSTER + "BO,", "twice"),
        (lambda: ROSTER + "cy,Invented, Cy", "row 4 has more cells"),
        (lambda: ROSTER + 'cy,"Invented\ndi,Di\n', "quotation mark"),
        (lambda: workbook([])[:900], "not an .xlsx"),
        (lambda: bytes(21 << 20), "limit of 20 MB"),
    ],
)
def test_a_doubtful_roster_is_refused(make, says, file):
    with pytest.raises(GnnlabError, match=says):
        read_roster(file(make()))


@pytest.mark.parametrize(
    ("system", "name"),
    [
        ("Canvas", "inventedzoëa_1000_980000_feedback.html"),
        ("Moodle", "Zoëa Invented_4000_assignsubmission_file/feedback.html"),
    ],
)
def test_the_feedback_archive(system, name, tmp_path):
    [found] = take_in([download(system, {ANN: ""}, tmp_path / "d.zip")], None).submissions
    content = feedback_archive([(found.receipt, "<p>é"), (Receipt(), "absent")])
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert archive.namelist() == [name] and archive.read(name).decode() == "<p>é"
    with pytest.raises(GnnlabError, match="Canvas or Moodle"):
        feedback_archive([(Receipt(), "")])
