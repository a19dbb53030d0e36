"""Downloads in which the names of the entries say whose they are."""

import os
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gnnlab.errors import GnnlabError
from gnnlab.intake.files import Member, printable
from gnnlab.lms.entries import Upload, contents, is_folder, text
from gnnlab.lms.matching import KINDS, Person, agree, folded
from gnnlab.lms.times import read_time

_CANVAS_ANONYMOUS = re.compile(r"((LATE_)?(anon_[^\W_]+)_)(?:\d+_(.+)|(?:text|link)\.html)")
_CANVAS_ENTRY = re.compile(r"(\w*?)_(LATE_|late_)?(\d+)_(?:text|link)\.html")
_CANVAS = re.compile(r"([^A-Z .-]*?)_(LATE_|late_)?([1-9]\d*)_([1-9]\d{2,17})_(.+)")
_MOODLE = re.compile(r"((.*?)(?:_(\d+))?_assignsubmission_([a-z0-9]+))(?:_(.*))?")
_BLACKBOARD = re.compile(r"(.+?)_attempt_(\d{4}-\d\d-\d\d)-(\d\d-\d\d-\d\d)(?:\.txt|_(.+))")
_BRIGHTSPACE = re.compile(r"(\d+)-\d+ - (.+?) ?- ((?:(?! - ).)*\d{4}(?:(?! - ).)*)(?: - (.+))?")
_NOT_A_FILE = "a text or link entry"


def _fitting(
    pattern: re.Pattern[str], entries: Sequence[Member]
) -> list[tuple[Member, re.Match[str]]]:
    return [(each, found) for each in entries if (found := pattern.fullmatch(printable(each.name)))]


def canvas(entries: Sequence[Member], roster: Sequence[Person]) -> list[Upload]:
    uploads = {}
    readings = {entry: _readings(entry, found) for entry, found in _fitting(_CANVAS, entries)}
    sure = [attachment for each in readings.values() if len(each) == 1 for attachment in each]
    usual = statistics.median(sure or [0])
    enrolled = {person.ids.get("canvas"): person for person in roster}
    for entry, each in readings.items():
        fits = [upload for upload in each.values() if upload.student in enrolled]
        named = [one for one in fits if agree(one.owner.name, enrolled[one.student].name)]
        # Attachments are numbered in order, so those of one assignment are close together.
        likely = [upload for number, upload in each.items() if usual / 2 < number < usual * 2]
        fits = named or fits or likely or list(each.values())
        uploads[entry] = fits[0]
        if len(fits) > 1:
            why = (
                f"the Canvas id in {printable(entry.name)} may be {fits[0].student} or "
                f"{fits[1].student}. Give Canvas's gradebook as --roster, or unpack the download "
                "and take the other numbers out of the name, keeping the two that Canvas added"
            )
            student, nobody = printable(entry.name), Person("", {})
            uploads[entry] = Upload(entry, student, nobody, [entry], doubt=why, unowned=why)
    for entry, found in _fitting(_CANVAS_ENTRY, entries):
        owner = Person(found[1], {"canvas": found[3]})
        uploads.setdefault(entry, Upload(entry, found[3], owner, skip=_NOT_A_FILE))
    for entry, found in _fitting(_CANVAS_ANONYMOUS, entries):
        why = "the download is anonymous. Post the grades in Canvas, and download it again"
        upload = Upload(entry, found[3], Person("", {}), late=bool(found[2]), unowned=why)
        feedback = found[0].removesuffix(found[4] or "") + "feedback"
        work = replace(upload, files=contents(entry, found[4] or ""), feedback=feedback)
        uploads[entry] = work if found[4] else replace(upload, skip=_NOT_A_FILE)
    # Names like ann_2024_1105_x.ipynb are not Canvas's, in which an id has one name.
    owners = {(upload.student, upload.owner.name) for upload in uploads.values()}
    return list(uploads.values()) if 2 * len(dict(owners)) > len(owners) else []


def _readings(entry: Member, found: re.Match[str]) -> dict[int, Upload]:
    """By attachment id. Numbers that end a name or start a file's name make more than one."""
    name, late, user, attachment, file = found.groups("")
    readings = {}
    while True:
        if len(attachment) > 2 and "0" not in (user[0], attachment[0]):
            # Canvas takes the first two numbers of a feedback file's name for the ids.
            label = re.sub(r"(?<![^_])(?=\d+(_|$))", "n", name)
            # It also numbers a file that was uploaded before, which would break its import.
            module = re.sub(r"-(\d+|[-0-9a-f]{36})(?=\.py$)", "", file)
            readings[int(attachment)] = Upload(
                entry,
                user,
                Person(name, {"canvas": user}),
                [Member(entry.path, entry.inside, module)],
                late=bool(late),
                feedback=f"{label}_{late}{user}_{attachment}_feedback",
            )
        if late or not (more := re.fullmatch(r"(\d{1,18})_(.+)", file)):
            return readings
        name, user, attachment, file = f"{name}_{user}", attachment, more[1], more[2]


def moodle(entries: Sequence[Member], roster: Sequence[Person]) -> Iterator[Upload]:
    fitting = _fitting(_MOODLE, entries)
    names = Counter(name for name, _ in {found.group(2, 3) for _, found in fitting})
    for entry, found in fitting:
        prefix, name, number, plugin, file = found.groups("")
        # Under blind marking everyone has the same one word for a name.
        blind = name == "Participant" or (len(names) == 1 < names[name] and " " not in name)
        owner = Person("" if blind else name, {"moodle": number} if number else {})
        if plugin != "file":
            yield Upload(entry, number or name, owner, skip=f"not a file upload ({plugin})")
            continue
        place = f"{found[0]}/" if is_folder(entry) else f"{prefix}_"
        feedback = f"{place.lstrip('~')}feedback" if number else ""
        yield Upload(entry, number or name, owner, contents(entry, file), feedback=feedback)


def blackboard(entries: Sequence[Member], roster: Sequence[Person]) -> Iterator[Upload]:
    """Both the title and the username may hold underscores."""
    fitting = _fitting(_BLACKBOARD, entries)
    receipts = {
        found[1]: line.groups()
        for entry, found in fitting
        if not found[4] and (line := re.match(r"[^:\n]+: (.*) \((.+)\)", text(entry)[:500]))
    }
    enrolled = {folded(value) for person in roster for value in person.ids.values()}
    shared = os.path.commonprefix([found[1] for _, found in fitting])  # noqa: RUF071
    for entry, found in fitting:
        name, username = receipts.get(found[1], ("", ""))
        if not (username and found[1].endswith(f"_{username}")):
            ends = [found[1][at + 1 :] for at, mark in enumerate(shared) if mark == "_"]
            ends = ends or [found[1].partition("_")[2] or found[1]]
            username = next((end for end in ends if folded(end) in enrolled), ends[-1])
        owner, stamp = Person(printable(name), {"username": username}), f"{found[2]} {found[3]}"
        if found[4]:
            time = read_time(f"{found[2]} {found[3].replace('-', ':')}")
            yield Upload(entry, username, owner, contents(entry, found[4]), stamp, time)
        else:
            yield Upload(entry, username, owner, skip="Blackboard's receipt")


def brightspace(entries: Sequence[Member], roster: Sequence[Person]) -> Iterator[Upload]:
    for entry, found in _fitting(_BRIGHTSPACE, entries):
        number, name, stamp, file = found.groups("")
        owner = Person(name, {"brightspace": number})
        yield Upload(entry, number, owner, contents(entry, file), stamp, read_time(stamp))


def custom(entries: Sequence[Member], pattern: str) -> Iterator[Upload]:
    """For a site that names entries in its own way."""
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise GnnlabError(f"the pattern is not a regular expression: {error}") from None
    if compiled.groupindex.keys().isdisjoint(KINDS):
        raise GnnlabError(f"the pattern needs a group (?P<id>...), with id one of {KINDS}")
    for entry, found in _fitting(compiled, entries):
        fields = found.groupdict("")
        if ids := {kind: fields[kind] for kind in KINDS if fields.get(kind)}:
            owner = Person(fields.get("name", ""), ids)
            yield Upload(entry, owner.key(""), owner, contents(entry, fields.get("file", "")))
