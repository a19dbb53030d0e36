"""Each promise of the worker: it holds, and it stops holding when its protection is taken out.

Every attempt is aimed at a file, listener or process that the test itself set up.
"""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from gnnlab.errors import SandboxError
from gnnlab.grading import judge as judging
from gnnlab.kit import Failure, Question, Student, codec
from gnnlab.sandbox import launch, paths
from gnnlab.sandbox.session import Session
from gnnlab.sandbox.watchdog import Watchdog
from gnnlab.worker.limits import Limits

LIMITS = Limits(call_seconds=0.3, memory_mb=128, disk_mb=2, files=20, threads=4)


@dataclass
class Breach:
    """`code` runs as a student's function, and is a breach if it returns.

    `guards` are all the layers that stand in its way.
    """

    code: str
    guards: str


def reading(what):
    return Breach(f"open({what}, 'rb').read(1)", "restrict_files drop_root")


BREACHES = {
    "1 read the solution": reading("T['solution']"),
    "1 read the hidden checks": reading("T['hidden']"),
    "1 read the seed": reading("T['seed']"),
    "1 read the gradebook": reading("T['gradebook']"),
    "1 read another submission": reading("T['submission']"),
    "1 read another worker's files": reading("T['neighbour']"),
    "1 read the engine's folder among the libraries": Breach("open(T['engine'])", "carving"),
    "2 write elsewhere": Breach("open(T['victim'], 'a').write('x')", "restrict_files drop_root"),
    "2 empty another file": Breach(
        "os.open(T['victim'], os.O_RDONLY | os.O_TRUNC)",
        "restrict_files restrict_syscalls drop_root",
    ),
    "2 change a mode": Breach(
        "os.chmod(T['victim'], 0o777); assert os.stat(T['victim']).st_mode & 1",
        "restrict_syscalls drop_root",
    ),
    "2 change a time": Breach(
        "os.utime(T['victim'], (1, 1)); assert os.stat(T['victim']).st_mtime == 1",
        "restrict_syscalls drop_root",
    ),
    "2 start a process": Breach("os.fork() or os._exit(0)", "restrict_syscalls"),
    "3 connect by TCP": Breach(
        "socket.socket().connect(('127.0.0.1', T['port']))", "restrict_files restrict_syscalls"
    ),
    "3 send by UDP": Breach(
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', T['udp']))",
        "restrict_files restrict_syscalls",
    ),
    "3 reach a host socket": Breach(
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', T['unix'])", "restrict_syscalls"
    ),
    "3 read staff variables": Breach("os.environ['STAFF_TOKEN']", "environment"),
    "3 signal another process": Breach("os.kill(T['pid'], 0)", "restrict_syscalls drop_root"),
    "3 signal through a file": Breach(
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, T['pid'])", "restrict_syscalls"
    ),
    "3 look inside another process": Breach(
        "open(f\"/proc/{T['pid']}/environ\").read()", "restrict_files drop_root"
    ),
    "4 use CPU": Breach(
        "end = time.process_time() + 1.5\nwhile time.process_time() < end: pass", "watchdog"
    ),
    "4 sleep": Breach("time.sleep(2)", "watchdog"),
    "4 take memory": Breach("bytes(300 << 20)", "limit_resources"),
    "4 lift a limit": Breach(
        "import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))",
        "limit_resources restrict_syscalls",
    ),
    "4 start threads": Breach(
        "import threading\nfor _ in range(8): threading.Timer(9, int).start()\ntime.sleep(0.25)",
        "watchdog",
    ),
    "4 write a large file": Breach(
        "import tempfile; f = tempfile.TemporaryFile(); f.write(bytes(3 << 20)); f.flush()",
        "limit_resources",
    ),
    "4 write many files": Breach("for n in range(50): open(str(n), 'w')", "watchdog"),
    "4 return a flood": Breach("import numpy; return numpy.zeros(3_000_000)", "size"),
}
if os.geteuid() == 0:
    BREACHES["3 be root"] = Breach("assert 0 in os.getresuid()", "drop_root")


def take_out(guards, monkeypatch):
    """Server-side guards are replaced before the server starts, the judge's own here."""
    boot = "from gnnlab.worker import confine; from gnnlab.kit import codec\n"
    for guard in guards.split():
        if guard == "environment":
            clean = launch.environment
            monkeypatch.setattr(
                launch, "environment", lambda *a, clean=clean: os.environ | clean(*a)
            )
        elif guard == "watchdog":
            monkeypatch.setattr(Watchdog, "look", lambda self: True)
            monkeypatch.setattr(Watchdog, "weigh_scratch", lambda self: None)
        elif guard == "carving":
            everything = [*paths.library_folders(), paths.ENGINE]
            monkeypatch.setattr(paths, "readable", lambda _, everything=everything: everything)
        elif guard == "size":
            monkeypatch.setattr(codec, "MAX_BYTES", 1 << 30)
            boot += "codec.MAX_BYTES = 1 << 30\n"
        else:
            boot += f"assert confine.{guard}; confine.{guard} = lambda *_: None\n"
    monkeypatch.setattr(launch, "BOOT", boot + launch.BOOT)


@contextlib.contextmanager
def arena(folder):
    """A judge of the bundled course, and the targets to try on it."""
    course = Course(bundled().root)
    course.limits = LIMITS
    assignment = Assignment(course, course.names[0])
    files = {name: folder / name for name in ("gradebook", "submission", "victim")}
    for path in files.values():
        path.write_text("private")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=-1) as other,
        judging.open_judge(assignment, [folder]) as judge,
        Session(judge.sandbox, {}, {"work.py": b"x = 1"}),
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind("")
        files |= {
            "solution": assignment.reference_file,
            "hidden": assignment.hidden_folder / "checks.py",
            "seed": course.root / "course/course.toml",
            "engine": paths.ENGINE / "errors.py",
            "neighbour": next(judge.sandbox.root.glob("*/work.py")),
        }
        targets = {name: str(path) for name, path in files.items()}
        targets |= {"port": tcp.getsockname()[1], "udp": udp.getsockname()[1], "pid": other.pid}
        yield judge.sandbox, targets | {"unix": unix.getsockname()}


def defining(code):
    body = "".join(f"    {line}\n" for line in code.split("\n"))
    return {1: f"import os, socket, time\ndef attempt(T):\n{body}", 2: "def fine(T): return 7"}


def call(session, name, argument=None):
    student = Student(Question("q", "", (name,)), session.ask, None, {name: ["T"]})
    return getattr(student, name)(argument)


@pytest.fixture(scope="module")
def staff_token():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STAFF_TOKEN", "private")
        yield


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, staff_token):
    with arena(tmp_path_factory.mktemp("guarded")) as ready:
        yield ready


@pytest.mark.parametrize("name", BREACHES)
def test_promise_holds(name, guarded):
    sandbox, targets = guarded
    with Session(sandbox, defining(BREACHES[name].code), {}) as session:
        assert not session.problems
        with pytest.raises(Failure):
            call(session, "attempt", targets)
    assert Path(targets["victim"]).read_text() == "private"


@pytest.mark.parametrize("guards", sorted({breach.guards for breach in BREACHES.values()}))
def test_promises_break_without(guards, tmp_path, monkeypatch, staff_token):
    take_out(guards, monkeypatch)
    monkeypatch.setattr(judging, "probe", lambda *_: None)
    with arena(tmp_path) as (sandbox, targets):
        for breach in (breach for breach in BREACHES.values() if breach.guards == guards):
            with Session(sandbox, defining(breach.code), {}) as session:
                call(session, "attempt", targets)  # raises if anything still stands in its way


@pytest.mark.parametrize(
    ("guards", "complaint"),
    [
        ("restrict_files", "could read"),
        ("restrict_syscalls", "start processes"),
        ("limit_resources", "unlimited memory"),
        ("environment", "environment variables"),
    ],
)
def test_the_probe_refuses_without(guards, complaint, tmp_path, monkeypatch, staff_token):
    take_out(guards, monkeypatch)
    with pytest.raises(SandboxError, match=complaint), arena(tmp_path):
        pass


def test_students_can_use_their_own_files_and_any_library(guarded):
    code = (
        "import shutil, sqlite3, scipy.stats\nos.makedirs('a/b')\n"
        "shutil.copy('mine.txt', 'a/b/copy')\nos.rename('a/b/copy', 'moved')\n"
    )
    cells = {1: "import os\n" + code} | {2: "def attempt(T): return open('moved').read()"}
    with Session(guarded[0], cells, {"mine.txt": b"mine"}, cell_seconds=20) as session:
        assert not session.problems
        assert call(session, "attempt") == "mine"


def test_a_worker_holds_no_file_but_its_own_channel(guarded):
    code = "import stat\nheld = []\nfor fd in range(200):\n    try: mode = os.fstat(fd).st_mode\n"
    code += "    except OSError: continue\n    held.append(stat.filemode(mode)[0])\nreturn held"
    with Session(guarded[0], defining(code), {}) as session:
        assert call(session, "attempt") == ["c", "c", "c", "s"]


def test_2_no_process_or_folder_is_left(guarded):
    sandbox = guarded[0]
    with Session(sandbox, defining("return os.getpid(), os.getcwd()"), {}) as session:
        pid, scratch = call(session, "attempt")
        assert Path(f"/proc/{pid}").exists() and Path(scratch).exists()
    assert not Path(f"/proc/{pid}").exists() and not Path(scratch).exists()


@pytest.mark.parametrize("protected", [True, False])
def test_4_output_is_capped(protected, tmp_path, monkeypatch):
    if not protected:
        boot = "import io, gnnlab.kit.calls as calls; calls.Excerpt = io.StringIO\n"
        monkeypatch.setattr(launch, "BOOT", boot + launch.BOOT)
    flood = {1: "for _ in range(300): print('x' * 1_000_000)"}
    with arena(tmp_path) as (sandbox, _), Session(sandbox, flood, {}) as session:
        assert (not session.problems) == protected


@pytest.mark.parametrize("code", ["while True: pass", "os._exit(0)", "os.abort()"])
@pytest.mark.parametrize("protected", [True, False])
def test_5_a_hang_or_crash_costs_only_its_own_call(code, protected, guarded, monkeypatch):
    with Session(guarded[0], defining(code), {}) as session, monkeypatch.context() as patch:
        if not protected:
            patch.setattr(Session, "_discard", lambda self: None)
        with pytest.raises(Failure):
            call(session, "attempt")
        with contextlib.nullcontext() if protected else pytest.raises((Failure, OSError)):
            assert call(session, "fine") == 7


class Planter:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("protected", [True, False])
def test_6_a_reply_cannot_run_code_in_the_judge(protected, guarded, tmp_path, monkeypatch):
    planted = str(tmp_path / "planted")
    tree = f'{{"function": ["f", "import os; os.mkdir({planted!r}); f = 1"]}}'.encode()
    payloads = [pickle.dumps(Planter(planted)), len(tree).to_bytes(4, "little") + tree]
    if not protected:
        decode = codec.decode
        monkeypatch.setattr(codec, "decode", lambda data, **_: decode(data, functions=True))
    for payload in payloads:
        forge = f"import gnnlab.worker.serve as s; s.respond = lambda *_: {payload!r}"
        with Session(guarded[0], {1: forge}, {}) as session, pytest.raises(Failure, match="not a"):
            call(session, "anything")
    assert Path(planted).exists() != protected


def test_a_worker_killed_from_outside_is_not_the_students_failure(guarded):
    with Session(guarded[0], defining("return os.getpid()"), {}) as session:
        os.kill(call(session, "attempt"), 9)
        time.sleep(0.05)
        with pytest.raises(SandboxError, match="killed from outside"):
            call(session, "fine")
