"""A batch in otter's containers, by the two steps of `otter grade`: build, then one run each."""

import hashlib
import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.packing import as_zip
from gnnlab.errors import GnnlabError
from gnnlab.grading.batch import as_they_finish
from gnnlab.grading.judge import result_of
from gnnlab.intake.choosing import Work
from gnnlab.intake.students import Submission
from gnnlab.peers.otter_zip import autograder_zip
from gnnlab.records import Result

DEFAULT_IMAGE = "ubuntu:22.04"
TIMEOUT_SECONDS = 600


def missing_parts() -> list[str]:
    """What to install before containers can grade here."""
    missing = []
    if importlib.util.find_spec("otter") is None:
        missing.append("install otter-grader, with `pip install '.[otter]'` in gnnlab's folder")
    if not (shutil.which("docker") and _succeeds("docker", "version")):
        missing.append("install and start Docker")
    elif not _succeeds("docker", "buildx", "version"):
        missing.append("install Docker's buildx plugin")
    return missing


def build(assignment: Assignment, base_image: str) -> str:
    """The image's name, which changes with everything that goes into it."""
    from otter.grade.containers import build_image
    from otter.run import AutograderConfig
    from python_on_whales import DockerException

    content = autograder_zip(assignment)
    tag = f"{assignment.name}-{hashlib.sha256(content + base_image.encode()).hexdigest()[:16]}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "autograder.zip").write_bytes(content)
        try:
            return str(build_image(f"{folder}/autograder.zip", base_image, tag, AutograderConfig()))
        except DockerException:
            raise GnnlabError(f"Docker could not build on {base_image}: see above") from None


def grade_in_containers(
    assignment: Assignment, image: str, submissions: Sequence[Submission], jobs: int
) -> Generator[Result, None, None]:
    from otter.grade.containers import grade_submission

    from gnnlab.peers.otter_results import from_otter

    def in_container(work: Work) -> Result:
        files = {**work.support, "submission.ipynb": as_ipynb(work.cells)}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "submission.zip")
            path.write_bytes(as_zip(files))
            scores = grade_submission(str(path), image, timeout=TIMEOUT_SECONDS, network=False)
        result = from_otter(scores)
        # Notes on files are the host's to make, which knows their real names.
        return replace(result, notes=[n for n in result.notes if "submission.zip" not in n])

    def grade(submission: Submission) -> Result:
        return result_of(assignment, submission, in_container)

    yield from as_they_finish(ThreadPoolExecutor(jobs), grade, submissions, jobs)


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
