"""The promises again, for root and for an ordinary user, from a checkout and from a wheel."""

import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import ROOT, grades, make_venv, run

NOBODY = 65534
IS_ROOT = os.geteuid() == 0


def as_user(user):
    return (
        {"user": NOBODY, "group": NOBODY, "extra_groups": []} if user == "user" and IS_ROOT else {}
    )


@pytest.fixture(scope="module")
def place():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        ignored = shutil.ignore_patterns(".*", "__pycache__", "out")
        shutil.copytree(ROOT, Path(folder, "checkout"), ignore=ignored)
        yield Path(folder)


@pytest.fixture(scope="module")
def python():
    """One that an ordinary user can run, which root's own may not be."""
    for candidate in [os.path.realpath(sys.executable), "/usr/bin/python3"]:
        try:
            run(candidate, "-c", "import tomllib", **as_user("user"))
        except (OSError, AssertionError):
            continue
        return candidate
    pytest.skip("no Python 3.11 or later here can be run by an ordinary user")


@pytest.fixture
def programs(request, place, python):
    return installed(request.param, place, python)


@functools.cache
def installed(form, place, python):
    source = ["--editable", place / "checkout"]
    if form == "wheel":
        uv = Path(sys.executable).with_name("uv")
        run(uv, "build", "--quiet", "--wheel", "--out-dir", place / "dist", place / "checkout")
        source = list((place / "dist").glob("*.whl"))
    return make_venv(place / f"{form}-venv", "--compile-bytecode", *source, "pytest", python=python)


@pytest.fixture
def person(request, place):
    if request.param == "root" and not IS_ROOT:
        pytest.skip("the tests are not running as root")
    home = Path(tempfile.mkdtemp(dir=place))
    if as_user(request.param):
        os.chown(home, NOBODY, NOBODY)
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "USER": request.param}
    return {"cwd": home, "env": env, **as_user(request.param)}


@pytest.mark.parametrize(
    ("programs", "person"),  # whoever runs the tests has tried the checkout already
    [("checkout", "user"), ("wheel", "root"), ("wheel", "user")],
    indirect=True,
)
def test_promises(programs, person):
    home = person["cwd"]
    shutil.copy(ROOT / "tests/test_promises.py", home)
    output = run(programs / "pytest", "-q", f"--basetemp={home}/tmp", **person)
    assert " passed" in output and "skipped" not in output


@pytest.mark.parametrize("programs", ["checkout", "wheel"], indirect=True)
def test_the_demo_runs_for_an_ordinary_user(programs, place):
    home = Path(tempfile.mkdtemp(dir=place))
    home.chmod(0o777)
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    output = run(programs / "gnnlab", "demo", cwd=home, env=env, **as_user("user"))
    assert ("site-packages" in output) == ("wheel" in str(programs))
    assert f"Report: {home}/gnnlab-demo/index.html" in output
    rows = grades(home / "gnnlab-demo")
    assert len(rows) == 30
    assert rows["student-on-colab"]["auto_score"] == rows["student-on-colab"]["auto_max"]
    assert {row["status"] for row in rows.values()} == {"graded", "unreadable", "ambiguous"}
