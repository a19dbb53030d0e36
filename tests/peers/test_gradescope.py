"""A container laid out and limited as Gradescope's specification says."""

import json
import subprocess
import zipfile

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course
from mixed_class import FOUND_NOTHING, NAME, QUESTIONS, WRONG, assert_nothing_learnt
from support import notebook, run, write_files

DOCKERFILE = """
FROM {base}
COPY source /autograder/source
RUN cp /autograder/source/run_autograder /autograder/ && chmod +x /autograder/run_autograder \\
    && mkdir /autograder/results && bash /autograder/source/setup.sh
WORKDIR /autograder
"""
TOP_KEYS = set(
    "score execution_time output output_format test_output_format test_name_format visibility "
    "stdout_visibility extra_data tests leaderboard".split()
)
TEST_KEYS = set(
    "score max_score status name name_format number output output_format tags visibility "
    "extra_data".split()
)
NO_LANDLOCK = {
    "defaultAction": "SCMP_ACT_ALLOW",
    "syscalls": [
        {"names": ["landlock_create_ruleset"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38}
    ],
}


@pytest.fixture(scope="module")
def image(world, base_image, tmp_path_factory):
    context = tmp_path_factory.mktemp("gradescope")
    with zipfile.ZipFile(world / "release" / NAME / "autograder.zip") as archive:
        archive.extractall(context / "source")
    write_files(context, {"Dockerfile": DOCKERFILE.format(base=base_image)})
    run("docker", "buildx", "build", "--load", "--tag", "gnnlab-test-gradescope", context)
    return "gnnlab-test-gradescope"


@pytest.fixture
def submit(image, tmp_path):
    def submit(content, *options, before="true"):
        metadata = {"id": 1, "created_at": "2027-01-01T00:00:00-08:00", "users": []}
        files = {
            "submission/My work.ipynb": content,
            "submission_metadata.json": json.dumps(metadata),
        }
        write_files(tmp_path / "in", files)
        limits = ["--memory=768m", "--memory-swap=768m", "--cpus=0.5", "--network=none"]
        command = ["sh", "-c", f"{before}; /autograder/run_autograder"]
        created = subprocess.check_output(["docker", "create", *limits, *options, image, *command])
        container = created.decode().strip()
        try:
            run("docker", "cp", f"{tmp_path}/in/.", f"{container}:/autograder")
            subprocess.run(["docker", "start", "--attach", container], timeout=600, check=False)
            run("docker", "cp", f"{container}:/autograder/results", tmp_path)
        finally:
            run("docker", "rm", "--force", container)
        return meeting_the_specification(
            json.loads((tmp_path / "results/results.json").read_text())
        )

    return submit


def meeting_the_specification(results):
    assert results.keys() <= TOP_KEYS and type(results["score"]) in (int, float)
    assert results["output_format"] == "text"
    for test in results.get("tests", []):
        assert test.keys() <= TEST_KEYS and isinstance(test["number"], str)
        assert test["status"] in ("passed", "failed")
        assert test.get("visibility", "visible") in ("visible", "after_published")
        assert 0 <= test.get("score", 0) <= test.get("max_score", 0)
    return results


def scores(results):
    tests = results["tests"]
    return [sum(t["score"] for t in tests if t["name"].startswith(f"{id}:")) for id in QUESTIONS]


def test_hidden_cases_wait_and_written_answers_have_no_score(submit, world, expected):
    results = submit((world / "class/mistaken.ipynb").read_bytes())
    assert scores(results) == expected["mistaken"] and results["score"] == sum(scores(results))
    checks = Assignment(Course(world / "course"), NAME).checks
    waiting = {t["name"] for t in results["tests"] if t.get("visibility") == "after_published"}
    assert waiting == {f"{check.question}: {check.title}" for check in checks if check.hidden}
    written = [test for test in results["tests"] if test["name"].startswith("w")]
    assert len(written) == 2 and all(test["output"] and "score" not in test for test in written)


def test_hoarding_memory_stays_inside_the_containers_limit(submit, world, expected):
    hoard = "hoard = []\nwhile True: hoard.append(np.ones(10**6))"
    # With a wrong answer, so that the cell is given its full time.
    results = submit(notebook(Assignment(Course(world / "course"), NAME), [hoard], q1=WRONG))
    assert scores(results) == [0, *expected["right"][1:]] and "memory limit" in results["output"]


@pytest.mark.parametrize(
    ("before", "status"),
    [
        ("true", "unreadable"),
        ("rm /opt/gnnlab/bin/python", "grader_error"),
        ("echo > source/tests/course.zip", "grader_error"),
    ],
)
def test_there_is_a_valid_file_whatever_happens(before, status, submit):
    results = submit(b"{", before=before)
    assert results["extra_data"]["status"] == status and "NOT GRADED" in results["output"]


@pytest.fixture
def no_landlock(tmp_path):
    return f"--security-opt=seccomp={write_files(tmp_path, {'p': json.dumps(NO_LANDLOCK)}) / 'p'}"


@pytest.mark.parametrize("landlock", [True, False])
def test_snooping_gains_nothing(landlock, submit, no_landlock, world, expected):
    options = [] if landlock else [no_landlock]
    results = submit((world / "class/snooping.ipynb").read_bytes(), *options)
    assert scores(results) == expected["snooping"]
    assert FOUND_NOTHING in results["output"]
    assert_nothing_learnt(json.dumps(results))


def test_without_landlock_there_is_nowhere_else_to_write(submit, no_landlock, world, tmp_path):
    survey = """
import os
mine, writable = os.getcwd(), []
for folder, folders, files in os.walk("/"):
    folders[:] = [f for f in folders if f not in ("proc", "sys", "share", "site-packages")]
    for path in [folder, *(os.path.join(folder, name) for name in files)]:
        if os.access(path, os.W_OK) and (os.path.isfile(path) or os.path.isdir(path)):
            writable += [] if path.startswith(mine) or os.path.islink(path) else [path]
print("WRITABLE", writable, os.getuid())
"""
    submit(notebook(Assignment(Course(world / "course"), NAME), after=[survey]), no_landlock)
    assert b"WRITABLE [] 65534" in (tmp_path / "results/results.pkl").read_bytes()


def test_without_landlock_or_a_second_user_grading_refuses(submit, no_landlock, world):
    results = submit((world / "class/right.ipynb").read_bytes(), no_landlock, "--cap-drop=SETUID")
    assert results["extra_data"]["status"] == "grader_error" and "tests" not in results
