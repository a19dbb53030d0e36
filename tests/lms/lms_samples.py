"""Each system's download and gradebook export, for invented people."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

SYSTEMS = ["Canvas", "Moodle", "Blackboard", "Brightspace", "Gradescope"]
TIME = datetime(2024, 3, 1, 14, 52)


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    number: int
    time: datetime = TIME
    late: bool = False
    group: str = ""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def ids(self):
        return {
            "canvas": str(1000 + self.number),
            "moodle": str(4000 + self.number),
            "brightspace": str(35000 + self.number),
            "username": f"in_v{self.number}",
            "sid": f"{700 + self.number:06}",
            "email": f"invented{self.number}@example.edu",
        }

    def student(self, system):
        """What gnnlab calls them when they are in that system's download."""
        kinds = {"Blackboard": "username", "Gradescope": "sid", "nbgrader": "username"}
        return self.ids[kinds.get(system, system.lower())]


def people(count):
    def letters(number):
        return "".join("abcdefghij"[int(digit)] for digit in str(number))

    return [Person(f"Zoë{letters(number)}", "Invented", number) for number in range(count)]


def download(system, work, path, title="03-gcn"):
    """Writes a zip, or a folder if `path` has no .zip. See `entries` for `work`."""
    return write(entries(system, work, title), path)


def entries(system, work, title="03-gcn"):
    """`work` gives each person's notebook, or else their files by name."""
    found, metadata = {}, ""
    for person, files in work.items():
        files = files if isinstance(files, dict) else {f"{title}.ipynb": files}
        ids, time = person.ids, person.time
        for index, (name, content) in enumerate(files.items()):
            found[_path(system, person, title, index, name)] = content
        if system == "Blackboard":
            receipt = f"Name: {person.name} ({ids['username']})\nAssignment: {title}\n"
            found[_path(system, person, title, 0, "")[:-1] + ".txt"] = receipt
        if system == "nbgrader":
            found[_path(system, person, title, 0, "timestamp.txt")] = f"{time:%F %T.%f} UTC"
        metadata += gradescope_record(9000 + person.number, [person])
    if system == "Gradescope":
        found["assignment_77_export/submission_metadata.yml"] = "---\n" + metadata
    return found


def _path(system, person, title, index, name):
    ids, time = person.ids, person.time
    match system:
        case "Canvas":
            sortable = re.sub(r"\W", "", person.last + person.first).lower()
            attachment = 980000 + 10 * person.number + index
            return f"{sortable}{'_LATE' * person.late}_{ids['canvas']}_{attachment}_{name}"
        case "Moodle":
            return f"{person.name}_{ids['moodle']}_assignsubmission_file/{name}"
        case "Blackboard":
            return f"{title}_{ids['username']}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{name}"
        case "Brightspace":
            stamp = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
            return f"{ids['brightspace']}-46000 - {person.name} - {stamp}/{name}"
        case "Gradescope":
            return f"assignment_77_export/submission_{9000 + person.number}/{name}"
        case "nbgrader":
            return f"submitted/{ids['username']}/{title}/{name}"


def gradescope_record(number, submitters):
    listed = "".join(
        f"  - :name: {each.name}\n    :sid: '{each.ids['sid']}'\n    :email: {each.ids['email']}\n"
        for each in submitters
    )
    time = submitters[0].time if submitters else TIME
    return (
        f"submission_{number}:\n  :submitters:\n{listed}  :created_at: {time:%F %T}.000000000 Z\n"
        "  :score: 0.0\n  :status: processed\n  :results:\n    score: 0.0\n    tests: []\n"
        "  :history:\n  - :id: 1\n    :created_at: 2031-01-01 00:00:00.000000000 Z\n"
        "    :submitters: []\n"
    )


def write(files, path):
    path = Path(path)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def gradebook(system, enrolled, path, title="03-gcn", out_of=10):
    """Writes the export, with an empty column for `title`. Blackboard's is UTF-16 with tabs."""
    table = rows(system, enrolled, title, out_of)
    if system == "Blackboard":
        return save(table, path, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)
    return save(table, path)


def rows(system, enrolled, title="03-gcn", out_of=10):
    """The export's cells. All but Moodle's have an earlier assignment, with 4.50 for everyone."""
    match system:
        case "Canvas":
            identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
            return [
                [*identity, "Quiz (554)", f"{title} (555)", "Current Score"],
                [*[""] * 6, "Manual Posting", ""],
                ["    Points Possible", *[""] * 4, "5.00", f"{out_of:.2f}", "(read only)"],
                *(
                    [f"{p.last}, {p.first}", *_ids(p, "canvas sid username"), "A", "4.50", "", "90"]
                    for p in enrolled
                ),
                ["Student, Test", "99999", "", "abc123", "A", "", "", ""],
            ]
        case "Moodle":
            header = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can"
            header += (
                " be changed,Last modified (submission),Last modified (grade),Feedback comments"
            )
            table = [header.split(",")] + [
                [
                    *(f"Participant {p.ids['moodle']}", p.name, p.ids["email"], "Submitted"),
                    *(p.group, "", f"{out_of:.2f}", "Yes"),
                    *(f"{p.time:%A}, {p.time.day} {p.time:%B %Y, %I:%M %p}", "-", ""),
                ]
                for p in enrolled
            ]
            grouped = any(p.group for p in enrolled)
            return table if grouped else [row[:4] + row[5:] for row in table]
        case "Blackboard":
            quiz, ours = "Quiz [Total Pts: 5 Score] |660000", f"[Total Pts: {out_of:g} Score]"
            return [
                ["Last Name", "First Name", "Username", quiz, f"{title} {ours} |660001"],
                *([p.last, p.first, p.ids["username"], "4.50", ""] for p in enrolled),
            ]
        case "Brightspace":
            quiz = "Quiz Points Grade <Numeric MaxPoints:5>"
            ours = f"{title} Points Grade <Numeric MaxPoints:{out_of:g} Weight:10 Category:Labs>"
            identity = ["OrgDefinedId", "Username", "Last Name", "First Name"]
            return [
                [*identity, quiz, ours, "End-of-Line Indicator"],
                *(
                    [*(f"#{i}" for i in _ids(p, "sid username")), p.last, p.first, "4.50", "", "#"]
                    for p in enrolled
                ),
            ]
        case "Gradescope":
            return [
                [
                    "Name",
                    "SID",
                    "Email",
                    "Quiz",
                    "Quiz - Max Points",
                    title,
                    f"{title} - Max Points",
                ],
                *(
                    [p.name, *_ids(p, "sid email"), "4.50", "5.0", "", f"{out_of:.1f}"]
                    for p in enrolled
                ),
            ]
        case "nbgrader":
            return [
                ["student", "name", title],
                *([p.ids["username"], p.name, ""] for p in enrolled),
            ]


def _ids(person, kinds):
    return [person.ids[kind] for kind in kinds.split()]


def save(table, path, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(table)
    Path(path).write_bytes(text.getvalue().encode(encoding))
    return Path(path)


def filled(system, content, enrolled, title="03-gcn"):
    """Each person's cell in a file that `gradebook` wrote and gnnlab filled."""
    text = content.decode("utf-16" if system == "Blackboard" else "utf-8")
    header, *table = csv.reader(
        io.StringIO(text), delimiter="\t" if system == "Blackboard" else ","
    )
    column = next(i for i, each in enumerate(header) if each == "Grade" or each.startswith(title))
    cells = {cell.lstrip("#"): row[column] for row in table for cell in row}
    return {p: cells.get(p.ids["username"], cells.get(p.ids["email"])) for p in enrolled}
