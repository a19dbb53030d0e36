"""From uploads and a roster to one submission for each person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gnnlab.intake.students import Submission
from gnnlab.lms.entries import Upload
from gnnlab.lms.matching import (
    ANY,
    NO_MEMBERS,
    Match,
    Person,
    folded,
    look_like_groups,
    match,
    squashed,
)
from gnnlab.records import Receipt


def assign(
    uploads: Iterable[Upload], roster: Sequence[Person]
) -> tuple[list[Submission], list[str]]:
    """The submissions, with those of absent people, and notes for the TA."""
    by_student = defaultdict(list)
    for upload in _for_members(uploads, roster):
        by_student[upload.student].append(upload)
    # A stem says least, so an LMS's word for the same student comes first.
    for own in by_student.values():
        own.sort(key=lambda upload: ANY in upload.owner.ids)
    students = sorted(by_student, key=lambda student: ANY in by_student[student][0].owner.ids)
    claims = [by_student[student][0].owner for student in students]
    claims = [claim if claim.ids else Person("", {}) for claim in claims]
    placed: dict[Person, list[Upload]] = defaultdict(list)
    doubts: dict[Person, str] = {}
    submissions, strangers = [], []
    for student, found in zip(students, match(claims, roster), strict=True):
        if found.people and not found.doubt:
            placed[found.people[0]] += by_student[student]
            continue
        doubts |= dict.fromkeys(found.people, found.doubt)
        strangers += [] if found.people else [student]
        submissions.append(_submission(by_student[student], found))
    submissions += [_submission(own, Match([person])) for person, own in placed.items()]

    notes = [*dict.fromkeys(u.unowned for own in by_student.values() for u in own if u.unowned)]
    if look_like_groups([(own[0].owner, person) for person, own in placed.items()]):
        notes.append(NO_MEMBERS)
    unlisted = sum("moodle" in by_student[student][0].owner.ids for student in strangers)
    if roster and 2 * unlisted > len(students):
        notes.append(f"the worksheet is another assignment's, or {NO_MEMBERS}")
    absent = {p: doubts.get(p) or "; ".join(notes) for p in roster if p not in placed}
    kinds = Counter(
        kind for p, own in placed.items() for kind, v in p.ids.items() if v == own[0].student
    )
    submissions += _absent(absent, max(kinds, key=kinds.__getitem__, default=""), submissions)
    if roster and strangers:
        notes.append(f"not on the roster, and graded all the same: {', '.join(strangers)}")
    undated = {u.student for own in by_student.values() for u in own if u.attempt and not u.time}
    undated |= {own[0].student for p, own in placed.items() if "moodle" in p.ids and not p.time}
    if undated:
        notes.append(f"the LMS's time could not be read for {', '.join(sorted(undated))}")
    return sorted(submissions, key=lambda submission: submission.student), notes


def _for_members(uploads: Iterable[Upload], roster: Sequence[Person]) -> Iterator[Upload]:
    """An upload that is named for one of the roster's groups becomes one for each member."""
    groups = defaultdict(list)
    for person in roster:
        groups[squashed(person.group)].append(person)
    groups.pop("", None)
    taken = {value for person in roster for value in person.ids.values()}
    for upload in uploads:
        name = upload.owner.name or ("" if upload.student in taken else upload.student)
        if not groups or not (members := groups.get(squashed(name))):
            yield upload
            continue
        kind, sender = next(iter(upload.owner.ids), ""), upload.owner.ids.get("canvas")
        listed = {member.ids.get("canvas", sender) for member in members}
        if len({folded(member.group) for member in members}) > 1 or (
            sender and sender not in listed
        ):
            doubt = f"the roster's groups do not fit {upload.entry}. Correct its `group` column"
            upload = replace(upload, doubt=doubt)
        for member in members:
            feedback = upload.feedback if sender and member.ids.get("canvas") == sender else ""
            if "moodle" in member.ids and kind in ("moodle", ""):
                feedback = f"Participant_{member.ids['moodle']}_assignsubmission_file_/feedback"
            yield replace(upload, student=member.key(kind), owner=member, feedback=feedback)


def _submission(uploads: list[Upload], found: Match) -> Submission:
    first = uploads[0]
    person = Person("", {}) if found.doubt or not found.people else found.people[0]
    current, doubt = _current(uploads)
    ids = {kind: value for kind, value in first.owner.ids.items() if kind != ANY}
    receipt = Receipt(
        ids=person.ids | ids,
        time=next((upload.time for upload in current if upload.time), person.time),
        late=any(upload.late for upload in current),
        group=next((upload.owner.group for upload in current), ""),
        feedback=next((upload.feedback for upload in current if upload.feedback), ""),
    )
    student = first.student
    if not ids:
        student = next((v for v in person.ids.values() if folded(v) == folded(student)), student)
    files = dict.fromkeys(file for upload in current for file in upload.files)
    paths = tuple(f.path if f.inside is None and f.name == f.path.name else f for f in files)
    doubt = found.doubt or next((upload.doubt for upload in uploads if upload.doubt), doubt)
    return Submission(student, paths, person.name or first.owner.name, receipt, doubt)


def _current(uploads: list[Upload]) -> tuple[list[Upload], str]:
    """The uploads that count, and any doubt of that."""
    work = [upload for upload in uploads if upload.files]
    if not work:
        return [], (
            f"no file was handed in, only {uploads[0].entry}. If that leads to a notebook, save "
            f"it as {uploads[0].student}.ipynb and give it as a further path"
        )
    attempts = {upload.attempt: upload.time for upload in work if upload.attempt}
    times = [time.timestamp() for time in attempts.values() if time]
    if len(attempts) > 1 and len(times) < len(attempts):
        return work, (
            f"the times {' and '.join(attempts)} cannot be compared. Unpack the download, and "
            "remove the attempts that do not count"
        )
    latest = max(times, default=0)
    return [u for u in work if not (u.attempt and u.time and u.time.timestamp() < latest)], ""


def _absent(doubts: dict[Person, str], kind: str, present: list[Submission]) -> list[Submission]:
    taken, absent = {each.student: each.doubt for each in present}, []
    for person, doubt in doubts.items():
        student = person.key(kind)
        if doubt and taken.get(student) == doubt:
            continue  # that submission's row already says it
        while student in taken:
            student += " (roster)"
        taken[student] = ""
        absent.append(Submission(student, (), person.name, Receipt(person.ids), doubt))
    return absent
