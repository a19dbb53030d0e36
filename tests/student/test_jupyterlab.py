"""A student's evening, in real JupyterLab and Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from gnnlab.authoring.course import bundled
from support import chromium_page, gnnlab, grades, jupyterlab, write_files

NAME = "01-laplacians"
SETTINGS = {
    "@jupyterlab/notebook-extension/tracker.jupyterlab-settings": '{"windowingMode": "none"}',
    "@jupyterlab/apputils-extension/notification.jupyterlab-settings": '{"fetchNews": "false"}',
}


@pytest.fixture
def page(released, tmp_path):
    folder = shutil.copytree(released / NAME / "student", tmp_path / "work")
    settings = str(write_files(tmp_path, SETTINGS))
    expect.set_options(timeout=90_000)
    with (
        chromium_page() as page,
        jupyterlab(folder, HOME=str(tmp_path), JUPYTERLAB_SETTINGS_DIR=settings) as address,
    ):
        page.goto(f"{address}/lab/tree/{NAME}.ipynb?token=test")
        yield page


def menu(page, *labels):
    page.locator(".lm-MenuBar-itemLabel").get_by_text(labels[0], exact=True).click()
    for label in labels[1:]:
        page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).click()


def cell(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text))


def run_cell(page, text, typed=None):
    cell(page, text).locator(".cm-content").click()
    if typed:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(f"{text}\n{typed}")
    page.keyboard.press("Control+Enter")
    return cell(page, text).locator(".jp-OutputArea")


def test_from_the_blank_handout_to_a_grade(page, tmp_path):
    expect(page.get_by_text("| Idle")).to_be_visible()
    menu(page, "Run", "Run All Cells")
    expect(cell(page, "grader.export()")).to_contain_text("Hand in /")
    expect(cell(page, "grader.check_all()")).to_contain_text("0 of 8 questions pass")
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    run_cell(page, "# Answer to q4", "def laplacian(A):\n    return A - np.diag(A.sum(axis=1))")
    shown = run_cell(page, 'grader.check("q4")')
    expect(shown).to_contain_text("Hint: The signs are flipped.")
    expect(shown.get_by_role("img", name="The input graph")).to_be_visible()
    ink = "node => getComputedStyle(node.querySelector('svg text')).fill"
    light = shown.evaluate(ink)
    page.screenshot(path=tmp_path / "light.png")
    menu(page, "Settings", "Theme", "JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    expect(shown.locator("svg text").first).not_to_have_css("fill", light)
    page.screenshot(path=tmp_path / "dark.png")

    run_cell(page, "# Answer to q4", "def laplacian(A):\n    return np.diag(A.sum(axis=1)) - A")
    expect(run_cell(page, 'grader.check("q4")')).to_contain_text("Hidden ones decide 2 points more")
    expect(run_cell(page, "grader.export()")).to_contain_text("not the one in the saved file")
    with page.expect_response(lambda r: r.request.method == "PUT" and "/contents/" in r.url):
        page.keyboard.press("Control+s")
    shown = run_cell(page, "grader.export()")
    expect(shown).to_contain_text("1 of 8 questions pass")
    page.screenshot(path=tmp_path / "export.png")

    [exported] = re.findall(r"Hand in (/.*\.ipynb)", shown.inner_text())
    gnnlab("grade", NAME, exported, "--out", tmp_path / "out", "--course", bundled().root)
    row = grades(tmp_path / "out")[NAME]
    assert (row["q4"], row["auto_score"]) == ("3", "3")
