"""Downloads with a folder for each submission, and what is known of it in a file apart."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import Any

from gnnlab.errors import GnnlabError
from gnnlab.intake.files import Member, printable
from gnnlab.lms.entries import Upload, contents, is_folder, text
from gnnlab.lms.matching import ANY, Person
from gnnlab.lms.times import read_time

# These are most of the file, and parsing them would take most of the time.
_RESULTS = re.compile(r"""(?m)^  :(?:results|history):.*\n(?:(?!  :|[^\s'"]).*\n)*""")


def gradescope(entries: Sequence[Member], roster: Sequence[Person]) -> Iterator[Upload]:
    index = next((entry for entry in entries if entry.name == "submission_metadata.yml"), None)
    if index is None:
        return
    records = _metadata(index)
    accounts = {
        (p.ids.get("sid"), p.ids.get("email")) for each, _ in records.values() for p in each
    }
    sharing = Counter(sid for sid, _ in accounts)
    yield Upload(index, "", Person("", {}), skip="Gradescope's list of submitters")
    for entry in entries:
        if entry.name not in records:
            continue
        submitters, stamp = records[entry.name]
        for person in submitters or [Person("", {})]:
            ids = {k: v for k, v in person.ids.items() if k != "sid" or sharing[v] == 1}
            owner = Person(person.name, ids, printable(entry.name) if submitters[1:] else "")
            student = next(iter(ids.values()), printable(entry.name))
            yield Upload(entry, student, owner, contents(entry), stamp, read_time(stamp))


def _metadata(index: Member) -> dict[str, tuple[list[Person], str]]:
    import yaml

    try:
        # This loader leaves every value as text, so a student id keeps its zeros.
        records = yaml.load(_RESULTS.sub("", text(index)), yaml.CBaseLoader)
        return {
            key: (list(map(_submitter, _given(each, ":submitters"))), each.get(":created_at", ""))
            for key, each in records.items()
        }
    except (yaml.YAMLError, AttributeError, TypeError):
        raise GnnlabError(f"{index} is damaged: export the submissions again") from None


def _submitter(record: dict[str, str]) -> Person:
    ids = {kind: printable(v) for kind in ("sid", "email") if (v := _given(record, f":{kind}"))}
    return Person(printable(_given(record, ":name")), ids)


def _given(record: dict[str, Any], key: str) -> Any:
    return "" if record.get(key) in (None, "null", "~") else record[key]


def nbgrader(entries: Sequence[Member], assignment: str, is_submitted: bool) -> Iterator[Upload]:
    """`is_submitted` says that the entries are in a folder of nbgrader's name for it."""
    students = {entry: contents(entry) for entry in entries if is_folder(entry)}
    work = {
        each: contents(each) for inner in students.values() for each in inner if is_folder(each)
    }
    is_named = is_submitted and any(folder.name == assignment for folder in work)
    marked = {
        folder
        for folder, files in work.items()
        if is_named or any(file.name == "timestamp.txt" for file in files)
    }
    # One student's own timestamp.txt must not be believed.
    count = sum(not marked.isdisjoint(inner) for inner in students.values())
    if 2 * count <= len(entries) or (count == 1 and not is_submitted):
        return
    names = sorted({folder.name for folder in marked})
    if assignment not in names and (assignment or len(names) > 1):
        raise GnnlabError(f"nbgrader's folder has no `{assignment}`, only {', '.join(names)}")
    for entry, inner in students.items():
        student = printable(entry.name)
        owner = Person("", {ANY: student})
        for folder in inner:
            if folder not in work or folder.name != (assignment or names[0]):
                yield Upload(entry, "", owner, [folder], skip="not this assignment's folder")
                continue
            stamp, files = "", [file for file in work[folder] if file.name != "timestamp.txt"]
            for file in set(work[folder]) - set(files):
                stamp = text(file).strip()
                yield Upload(entry, "", owner, [file], skip="nbgrader's record of the time")
            time = read_time(stamp)
            time = time and time.replace(tzinfo=time.tzinfo or UTC)
            doubt = f"the time in {folder}/timestamp.txt cannot be read. Correct or empty that file"
            doubt = doubt if stamp and not time else ""
            yield Upload(entry, student, owner, files, time=time, doubt=doubt)
