import io
import multiprocessing
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lms_samples as samples
from gnnlab.errors import GnnlabError, Unreadable
from gnnlab.intake.files import fingerprint, on_disk, read_files
from gnnlab.lms import download as module
from gnnlab.lms.download import take_in
from gnnlab.lms.times import read_time
from lms_samples import SYSTEMS, TIME, download, gradebook, write

ANN, BO, CY = samples.people(3)
TWIN = replace(ANN, number=9)
WORK = {ANN: "ann", BO: "bo"}


def read(submission):
    return {str(name): data.decode() for name, data in read_files(submission.paths).items()}


def by_student(intake):
    return {each.student: each for each in intake.submissions}


def contents(intake):
    return {each.student: sorted(read(each).values()) for each in intake.submissions}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def take(tmp_path):
    """Takes in a zip of these files, with a roster of these rows."""

    def take(files, rows=None, *more, name="download.zip", **options):
        roster = rows and samples.save(rows, tmp_path / "roster.csv")
        return take_in([write(files, tmp_path / name), *more], roster, **options)

    return take


def with_column(rows, title, cells):
    """`cells` gives the new cell of each row that holds the key."""
    added = [next((cells[cell] for cell in row if cell in cells), "") for row in rows[1:]]
    return [[*row, cell] for row, cell in zip(rows, [title, *added], strict=True)]


@pytest.mark.parametrize("name", ["download.zip", "unpacked"])
@pytest.mark.parametrize("system", [*SYSTEMS, "nbgrader"])
def test_each_download_is_recognised(system, name, tmp_path):
    work = {ANN: {"hw.ipynb": "ann", "helper.py": "help"}, BO: {"a.zip": zipped({"b.ipynb": "bo"})}}
    path = download(system, work, tmp_path / name)
    roster = gradebook(system, [ANN, BO, CY], tmp_path / "roster.csv")
    alone, listed = (take_in([path], each, assignment="03-gcn") for each in (None, roster))
    assert (alone.layout, alone.notes, listed.notes) == (system, [], [])
    assert {each.student: read(each) for each in alone.submissions} == {
        ANN.student(system): {"hw.ipynb": "ann", "helper.py": "help"},
        BO.student(system): {"a.zip/b.ipynb": "bo"},
    }
    present = [each for each in listed.submissions if each.paths]
    assert [each.paths for each in present] == [each.paths for each in alone.submissions]
    assert [each.student for each in present] == [each.student for each in alone.submissions]
    [absent] = [each for each in listed.submissions if not each.paths]
    assert CY.first in absent.name and ANN.first in present[0].name
    assert not any(each.doubt for each in listed.submissions)
    times = {"Canvas": None, "Gradescope": TIME.replace(tzinfo=UTC)}
    assert present[0].receipt.time == (times | {"nbgrader": times["Gradescope"]}).get(system, TIME)
    assert all(real.is_relative_to(path) and real.exists() for real in on_disk(present[0].paths))


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_simple_roster_and_someone_who_is_not_on_it(system, take):
    rows = [["student", "name"], ["a1", f"{ANN.last}, {ANN.first}"], ["c3", CY.name]]
    intake = take(samples.entries(system, WORK), rows)
    assert contents(intake) == {ANN.student(system): ["ann"], BO.student(system): ["bo"], "c3": []}
    assert by_student(intake)[ANN.student(system)].receipt.ids["student"] == "a1"
    assert BO.student(system) in intake.notes[0]


def test_canvas_names(take):
    intake = take(
        {
            "doe_jane_LATE_1234_98765_hw (1)-1.ipynb": "late",
            "doe_jane_LATE_1234_98766_helper-2.py": "module",
            "例一_1235_98767_20240123_hw.ipynb": "numbered file",
            "team_3_1236_98768_hw.ipynb": "numbered name",
            "roe_1237_text.html": "",
            "notes.txt": "",
        }
    )
    found = by_student(intake)
    assert read(found["1234"]) == {"hw (1)-1.ipynb": "late", "helper.py": "module"}
    assert read(found["1235"]) == {"20240123_hw.ipynb": "numbered file"}
    assert [each.receipt.late for each in intake.submissions] == [True, False, False, False]
    assert found["1234"].receipt.feedback == "doe_jane_LATE_1234_98765_feedback"
    assert found["1236"].receipt.feedback == "team_n3_1236_98768_feedback"
    assert "1237.ipynb" in found["1237"].doubt
    assert [file.rpartition("/")[2] for file, _ in intake.unused] == [
        "notes.txt",
        "roe_1237_text.html",
    ]


def test_a_file_given_apart_settles_a_text_entry(take, tmp_path):
    extra = write({"1237.ipynb": "sent"}, tmp_path) / "1237.ipynb"
    [found] = take({"roe_1237_link.html": ""}, None, extra).submissions
    assert (read(found), found.doubt) == ({"1237.ipynb": "sent"}, "")
    assert found.receipt.ids == {"canvas": "1237"}


def test_canvas_numbers_that_only_the_roster_can_tell_apart(take):
    files, rows = {"team_3_1000_98765_hw.ipynb": "x"}, samples.rows("Canvas", [ANN, BO])
    assert "3 or 1000" in take(files).submissions[0].doubt
    intake = take(files, rows)
    assert "column `group`" in by_student(intake)["1001"].doubt and intake.notes
    intake = take(files, with_column(rows, "group", {"1000": "Team_3", "1001": "Team_3"}))
    assert contents(intake) == {"1000": ["x"], "1001": ["x"]}
    assert {(each.receipt.group, each.doubt) for each in intake.submissions} == {("Team_3", "")}
    intake = take(files, with_column(rows, "group", {"1001": "Team_3"}))
    assert "do not fit" in by_student(intake)["1001"].doubt


def test_anonymous_canvas_does_not_make_the_class_missing(take):
    files = {"LATE_anon_aB3xZ_98765_hw.ipynb": "x", "anon_12345_98766_hw.ipynb": "y"}
    found = by_student(take(files, samples.rows("Canvas", [ANN])))
    assert found["anon_aB3xZ"].receipt.late and not found["anon_12345"].receipt.ids
    assert "anonymous" in found["1000"].doubt


def test_dated_names_are_not_canvas(take):
    files = {"ann_2024_1105_hw.ipynb": "", "bo_2024_1106_hw.ipynb": ""}
    assert take(files, name="folder").layout == "a folder of files"


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
@pytest.mark.parametrize("name", ["{}", "user1_{}", "Teilnehmerin"])
def test_moodle_forms(joint, name, take):
    files = {
        f"{name.format(each.name)}_{each.ids['moodle']}_assignsubmission_file{joint}a_b.ipynb": text
        for each, text in WORK.items()
    }
    files[f"{name.format(ANN.name)}_4000_assignsubmission_onlinetext{joint}text.html"] = ""
    intake = take(files, samples.rows("Moodle", [ANN, BO]))
    assert [read(each) for each in intake.submissions] == [{"a_b.ipynb": t} for t in WORK.values()]
    assert [(each.name, each.doubt) for each in intake.submissions] == [
        (ANN.name, ""),
        (BO.name, ""),
    ]
    assert intake.submissions[0].receipt.feedback.endswith(f"_file{joint}feedback")
    assert len(intake.unused) == 1


def test_a_moodle_groups_number_is_not_a_participants(take):
    files = {
        "Red_4002_assignsubmission_file/a": "red",
        "Default group_assignsubmission_file/a": "d",
    }
    assert "another name" in by_student(take(files, samples.rows("Moodle", [CY])))["4002"].doubt
    groups = {ANN: "Red", BO: "Red", CY: "Default group"}
    intake = take(files, samples.rows("Moodle", [replace(p, group=g) for p, g in groups.items()]))
    assert contents(intake) == {"4000": ["red"], "4001": ["red"], "4002": ["d"]}
    assert "_4001_assignsubmission_file" in intake.submissions[1].receipt.feedback


def test_a_sites_own_pattern(take):
    pattern = r"(?P<username>\w+)--(?P<file>.+)"
    [found] = take({"ann--a.py": "x", "other": ""}, pattern=pattern).submissions
    assert (found.receipt.ids, read(found)) == ({"username": "ann"}, {"a.py": "x"})
    with pytest.raises(GnnlabError, match="needs a group"):
        take({"a": ""}, pattern="(?P<name>.*)")


@pytest.mark.parametrize("system", ["Blackboard", "Brightspace"])
def test_the_latest_attempt_counts(system, take):
    morning, noon = (replace(ANN, time=datetime(2024, 3, 1, hour, 5)) for hour in (9, 12))
    intake = take(samples.entries(system, {noon: "old", ANN: "new", morning: "older"}))
    assert contents(intake) == {ANN.student(system): ["new"]}
    assert [why for _, why in intake.unused].count("an earlier attempt") == 2


def test_attempts_whose_times_cannot_be_read(take):
    intake = take({f"35-46 - A B - 0{day}.03.2024 1400 - a.ipynb": str(day) for day in (1, 2)})
    assert "cannot be compared" in intake.submissions[0].doubt and "time" in intake.notes[0]


def test_blackboard_usernames_without_receipts(take):
    files = {f"HW_1_{user}_attempt_2024-03-01-10-00-00_a.py": user for user in ("j_doe", "roe")}
    intake = take(files, [["Username"], ["doe"], ["roe"]])
    assert contents(intake) == {"j_doe": ["j_doe"], "roe": ["roe"], "doe": []}


@pytest.mark.parametrize("work", [{ANN: "ann"}, {ANN: "ann", TWIN: "twin"}])
def test_two_people_with_one_name(work, take):
    files, rows = samples.entries("Brightspace", work), samples.rows("Brightspace", [ANN, TWIN])
    doubted = take(files, rows).submissions
    assert len(doubted) == len(work) + 2
    assert all("column `brightspace`" in each.doubt for each in doubted)
    assert doubted[-1].paths == () and "sid" not in doubted[0].receipt.ids
    settled = take(files, with_column(rows, "brightspace", {"#in_v0": "35000"})).submissions
    assert [(each.receipt.ids["sid"], each.doubt) for each in settled] == [
        ("000700", ""),
        ("000709", ""),
    ]


def test_a_namesake_who_is_not_on_the_roster(take):
    intake = take(samples.entries("Canvas", {TWIN: "twin"}), samples.rows("Canvas", [ANN]))
    assert contents(intake) == {"1000": [], "1009": ["twin"]}
    files = samples.entries("Brightspace", {ANN: "ann", TWIN: "twin"})
    assert all(each.doubt for each in take(files, samples.rows("Brightspace", [ANN])).submissions)


def test_gradescope_groups_and_no_submitters(take):
    metadata = samples.gradescope_record(1, [ANN, BO]) + samples.gradescope_record(2, [])
    files = {
        "submission_1/a": "both",
        "submission_2/a": "staff",
        "submission_metadata.yml": metadata,
    }
    intake = take(files)
    assert contents(intake) == {"000700": ["both"], "000701": ["both"], "submission_2": ["staff"]}
    assert [each.receipt.group for each in intake.submissions] == [*["submission_1"] * 2, ""]
    mistyped = take(files | {"submission_metadata.yml": metadata.replace("000701", "000700")})
    assert set(contents(mistyped)) == {ANN.ids["email"], BO.ids["email"], "submission_2"}
    with pytest.raises(GnnlabError, match="damaged"):
        take(files | {"submission_metadata.yml": "[a"})


def test_nbgrader_times_and_other_assignments(take):
    files = {"a/hw/x": "a", "a/hw/timestamp.txt": "soon", "b/hw/x": "b", "c/other/x": "c"}
    intake = take(files, name="submitted", assignment="hw")
    assert contents(intake) == {"a": ["a"], "b": ["b"]} and len(intake.unused) == 2
    assert [bool(each.doubt) for each in intake.submissions] == [True, False]


def test_a_students_own_timestamp_is_not_believed(take):
    files = {"bo/hw/x.ipynb": "", "bo/hw/timestamp.txt": "2020-01-01 00:00:00 UTC"}
    [found] = take(files, name="ann.zip", assignment="hw").submissions
    assert (found.student, found.receipt.time) == ("ann", None)


@pytest.mark.parametrize(
    ("names", "roster", "students", "is_noted"),
    [
        ("hw.ipynb helper.py data/x.csv", "", "work", False),
        ("hw.ipynb final.ipynb draft.ipynb", "", "work", True),
        ("ann.ipynb bo.ipynb", "", "work", True),
        ("ann.ipynb bo.ipynb", "ann", "ann bo", False),
        ("ann.ipynb bo.ipynb cy.ipynb", "work", "work", False),
        ("all/ann/a.ipynb all/bo/a.ipynb all/cy.ipynb", "", "ann bo cy", True),
    ],
)
def test_a_zip_is_a_students_or_a_classs(names, roster, students, is_noted, take):
    rows = roster and [["student"], [roster]]
    intake = take(dict.fromkeys(names.split(), ""), rows or None, name="work.zip", assignment="hw")
    assert list(by_student(intake)) == students.split()
    assert any("several notebooks" in note for note in intake.notes) == is_noted


def test_a_bad_member_refuses_its_submission_only(tmp_path):
    folder = "A{0} B_{0}_assignsubmission_file/".format
    path = write(
        {folder(1) + "a": "good", folder(2) + "../../a": "", "../a": ""}, tmp_path / "d.zip"
    )
    link = zipfile.ZipInfo(folder(3) + "a")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(link, "/elsewhere")
        archive.writestr(folder(4) + "a", "")
        archive.getinfo(folder(4) + "a").file_size = 1 << 30
    intake = take_in([path], None)
    good, *bad = intake.submissions
    assert read(good) == {"a": "good"} and len(intake.unused) == 1
    for submission, says in zip(bad, ["outside the archive", "link", "256 MB"], strict=True):
        with pytest.raises(Unreadable, match=says):
            read(submission)
    assert len({fingerprint(each.paths) for each in intake.submissions}) == 4


def test_a_fingerprint_follows_names_and_contents(tmp_path):
    def mark(files, name="d.zip"):
        [found] = take_in([download("Moodle", {ANN: files}, tmp_path / name)], None).submissions
        return fingerprint(found.paths)

    assert mark({"a": "1"}) == mark({"a": "1"}, "folder") == mark({"a": "1", ".DS_Store": ""})
    assert len({mark({"a": "1"}), mark({"a": "2"}), mark({"b": "1"}), mark({"a1": ""})}) == 4


def test_members_are_read_across_forks_and_threads(tmp_path):
    work = {each: each.name * 999 for each in samples.people(60)}
    found = take_in([download("Canvas", work, tmp_path / "d.zip")], None).submissions
    expected = [{"03-gcn.ipynb": text} for text in work.values()]
    assert pickle.loads(pickle.dumps(found)) == found
    with multiprocessing.get_context("fork").Pool(3) as processes:
        assert processes.map(read, found, chunksize=1) == expected
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(read, found)) == expected


def test_a_download_past_the_limit(take, monkeypatch):
    monkeypatch.setattr(module, "MAX_ENTRIES", 1)
    with pytest.raises(GnnlabError, match="limit of 1 entries"):
        take(samples.entries("Canvas", WORK))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Aug 28, 2019 919 PM", datetime(2019, 8, 28, 21, 19)),
        ("May 18, 2025 1224 AM", datetime(2025, 5, 18, 0, 24)),
        ("September 8, 2025 9:47 p.m.", datetime(2025, 9, 8, 21, 47)),
        ("Freitag, 1. März 2024, 14:52", TIME),
        ("viernes, 1 de marzo de 2024, 14:52", TIME),
        ("2024-03-01 09:52:00.000000000 -05:00", TIME.replace(tzinfo=UTC)),
        ("01/03/2024 14:52", None),
        ("Feb 30, 2024 100 PM", None),
        ("-", None),
    ],
)
def test_times(text, time):
    assert read_time(text) == time


PIECES = "_ _ - / 0 12 345 98765 LATE anon é .ipynb .txt text.html".split()
PIECES += ["_assignsubmission_file", "_attempt_2024-03-01-10-00-00", " - Aug 28, 2019 919 PM"]


@settings(max_examples=120)
@given(
    system=st.sampled_from([*SYSTEMS, "nbgrader"]),
    edits=st.lists(st.tuples(st.integers(0, 70), st.integers(0, 6), st.sampled_from(PIECES))),
    has_roster=st.booleans(),
)
def test_every_file_is_accounted_for_once(system, edits, has_roster, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    files = samples.entries(system, dict.fromkeys([ANN, BO, CY, TWIN], ""))
    for number, (place, cut, piece) in enumerate(edits):
        name = list(files)[-number % len(files)]
        files.setdefault(name[:place] + piece + name[place + cut :], "")
    # Hidden files need not be listed, and one name cannot be both a file and a folder.
    names = [n for n in files if "/." not in f"/{n}" and "//" not in f"/{n}/"]
    names = [n for n in names if not any(other.startswith(f"{n}/") for other in names)]
    path = write({name: files[name] for name in names}, folder / "fuzz.zip")
    roster = gradebook(system, [ANN, BO, TWIN], folder / "fuzz.csv") if has_roster else None
    intake = take_in([path], roster, assignment="03-gcn")
    places = [str(path) for each in intake.submissions for path in each.paths]
    places += [file for file, _ in intake.unused]
    for name in names:
        assert sum(f"{path}/{name}/".startswith(f"{place}/") for place in places) == 1, name
    assert len(by_student(intake)) == len(intake.submissions)
