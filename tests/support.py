"""What several test files share."""

import contextlib
import csv
import functools
import http.server
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from html.parser import HTMLParser
from pathlib import Path

import pytest

from gnnlab.authoring import handout
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.kit.cells import Cell

ROOT = Path(__file__).parents[1]
GNNLAB = Path(sys.executable).with_name("gnnlab")
ASSIGNMENTS = bundled().runnable
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LAB_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--IdentityProvider.token=test",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.news_url=None",
]


def run(*command, status=0, env=None, **options):
    done = subprocess.run(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | (env or {}),
        **options,
    )
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


def gnnlab(*arguments, **options):
    return run(GNNLAB, *arguments, **options)


def make_venv(path, *packages, python=sys.executable):
    uv = Path(sys.executable).with_name("uv")
    run(uv, "venv", "--quiet", "--python", python, path)
    run(uv, "pip", "install", "--quiet", "--link-mode=copy", "--python", path, *packages)
    return path / "bin"


def linear_algebra_course(folder):
    shutil.copytree(ROOT / "tests" / "algebra", folder)
    handout.sync(Assignment(Course(folder), "01-vectors"))
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def notebook(assignment, before=(), after=(), **answers):
    """The solution as a file, with some answers replaced and some code cells added."""
    cells = filled(assignment, right_answers(assignment) | answers)
    added = [[Cell(True, source) for source in sources] for sources in (before, after)]
    return handout.as_ipynb([*added[0], *cells, *added[1]])


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@contextlib.contextmanager
def serving(folder):
    """The address of a web server, on this machine, for the folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


@contextlib.contextmanager
def jupyterlab(folder, **env):
    """The address of a JupyterLab on this machine, whose token is `test`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyterlab", f"--port={port}", *LAB_OPTIONS]
    with subprocess.Popen(command, cwd=folder, env=os.environ | env) as server:
        try:
            for _ in range(300):
                with (
                    contextlib.suppress(OSError),
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/api"),
                ):
                    break
                time.sleep(0.3)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return path or pytest.skip("to run the browser tests, install Chromium")


@contextlib.contextmanager
def chromium_page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        try:
            yield browser.new_page(viewport={"width": 1300, "height": 1100})
        finally:
            browser.close()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


class Page(HTMLParser):
    """A page's text, tags and attribute names, as a browser would find them."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), set()
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data
