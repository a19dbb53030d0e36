import csv
import http.client
from urllib.parse import urlsplit

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnlab.review.markdown import as_html
from small_class import MARKUP
from support import Page, chromium_page, edit, grades


def test_a_ta_marks_by_keyboard_overrides_regrades_and_exports(week):
    with week.review() as address, chromium_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def press_and_go(*keys):
            for key in keys[:-1]:
                page.keyboard.press(key)
            with page.expect_navigation():
                page.keyboard.press(keys[-1])

        page.goto(address)
        press_and_go("1")
        commented = False
        for _ in range(10):
            text = page.inner_text(".answer")
            assert "s1" not in page.inner_text("body") and not page.evaluate("window.ran")
            if "bold" in text:
                assert page.locator(".answer msup").is_visible() and "<script>" in text
            if "Blank" in text:
                press_and_go("0", "Enter")
            elif "Reason 1." in text or "Reason 2." in text:
                press_and_go("f", "Enter")
            elif commented:
                press_and_go("1", "q", "Enter")
            else:
                page.keyboard.press("c")
                page.keyboard.type("Say why it fails.")
                press_and_go("Escape", "1", "Enter")
                commented = True
        assert "10 of 10, done" in page.inner_text("body")

        press_and_go("s")
        press_and_go("/", *"markup", "Enter")
        press_and_go("1")
        assert "Scales long vectors" in page.inner_text("body") and not page.evaluate("window.ran")
        page.locator("form:has([value=q2]) [name=points]").focus()
        press_and_go(*"1,5", "Tab", *"Close.", "Enter")
        assert all(url.startswith(address) for url in requests)
    assert grades(week.out)["twin"]["total"] == "7.5"

    edit(week.course / "hidden_tests/01-vectors/checks.py", "size=9", "size=10")
    assert "not run again" not in week.grade()
    students = ["s1", "s2", "s3", "twin", "markup", "wrong", "blank2", "damaged"]
    (week.folder / "lms.csv").write_text("student,01-vectors\n" + ",\n".join([*students, ""]))
    week.export("--into", week.folder / "lms.csv", "--out", week.folder / "upload.csv")
    rows = list(csv.reader((week.folder / "upload.csv").read_text().splitlines()))[1:]
    assert [float(x) if x else x for _, x in rows] == [7.5, 7.5, 7, 7.5, 6, 4.5, 5.5, ""]
    feedback = Page((week.out / "feedback/markup.html").read_text())
    assert all(x in feedback.text for x in ("Say why it fails.", "Close.", "Mentions direction"))
    assert not feedback.tags & {"script", "img"}


def test_only_this_machine_with_the_address_gets_in(week):
    with week.review() as address:
        url = urlsplit(address)

        def status(method, path, **headers):
            connection = http.client.HTTPConnection(url.netloc)
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request(method, path, "item=1", form | headers)
            return connection.getresponse().status

        listening = [c.laddr.ip for c in psutil.net_connections() if c.laddr.port == url.port]
        assert set(listening) == {"127.0.0.1"}
        answer = url.path + week.page_of("s1")[1:]
        assert status("GET", answer) == 200
        assert status("GET", "/") == status("POST", week.page_of("s1")) == 403
        assert status("GET", answer, Host="rebound.example") == 400
        assert status("POST", answer, Origin="http://127.0.0.1:9") == 403
        assert status("POST", answer, **{"Sec-Fetch-Site": "cross-site"}) == 403
        assert week.standing("s1").unmarked
        assert status("POST", answer, Origin=f"http://{url.netloc}") == 303


def test_two_markers_get_different_answers_and_never_overwrite(week):
    one, other = week.browser(), week.browser()
    assert one.get("/mark/w1/").location != other.get("/mark/w1/").location
    week.mark("s1", 1)
    assert "Somebody else marked this" in week.mark("twin", 2, status=409)
    assert week.standing("twin").scores["w1"] == 1.5
    week.mark("twin", 2, version=1)
    assert week.standing("s1").scores["w1"] == 0.5
    week.override("s1", "q1", points="1")
    assert "somebody else" in week.override("s1", "q1", points="2", status=400)


def test_an_empty_mark_needs_saying_so(week):
    assert "Nothing is ticked" in week.mark("s1", status=409)


def test_a_rubric_edit_applies_to_all_that_are_marked(week):
    week.mark("s1", 1, 2)
    week.mark("s2", 2)
    form = {"points-1": "1", "text-1": "Direction", "points-3": "-0,5", "text-3": "Untrue"}
    assert week.browser().post("/rubric/w1", data=form | {"version": 1}).status_code == 303
    assert week.browser().post("/rubric/w1", data=form | {"version": 1}).status_code == 400
    week.mark("s3", 3)
    assert [week.standing(s).scores["w1"] for s in ("s1", "twin", "s2", "s3")] == [1, 1, 0, 0]


def test_a_change_to_the_rubric_file_moves_no_mark_unseen(week):
    week.mark_all()
    edit(
        week.course / "hidden_tests/01-vectors/rubrics.toml", "[{", '[{ points = 0, text = "A" }, {'
    )
    assert "rubrics.toml changed" in week.grade()
    assert week.standing("s1").scores["w1"] == 2
    assert "rubrics.toml changed" in week.export("--out", week.folder / "t.csv", status=1)


@pytest.mark.parametrize("form", [{"points": x} for x in ("nan", "-1", "3.5", "", "inf")])
def test_an_impossible_override_is_refused(form, week):
    assert "from 0 to 3" in week.override("s1", "q1", status=400, **form)


def test_staff_see_hidden_inputs_and_can_score_an_unreadable_file(week):
    assert "shape (7,)" in week.browser().get("/student?id=wrong").text
    assert "shape (7,)" not in (week.out / "feedback/wrong.html").read_text()
    assert "needs a reason" in week.override("damaged", "total", 400, points="4", reason=" ")
    week.override("damaged", "total", points="4")
    assert week.standing("damaged").grade.score == 4


PIECES = [*MARKUP.split(), "$", "$$", "{", "}", "\\text{", "\n", "\\begin{align}", "\\end{align}"]
PIECES += ["\\style{background:url(x)}{x}", "\\class{a}{b}", '\\color{"><a>}{x}', "&#60;b&#62;"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_markup_stays_text(text):
    page = Page(as_html(text))
    assert not page.tags & {"a", "b", "img", "script", "style"}
    assert not page.attributes & {"href", "src", "style", "class", "onerror"}


@pytest.mark.parametrize("text", ["$a<b$", "$$a<b$$", "\\begin{align}a&<b\\end{align}"])
def test_maths_is_typeset_whole(text):
    page = Page(as_html(text))
    assert "math" in page.tags and "a<b" in page.text


@pytest.mark.parametrize("maths", ["{" * 9000, r"\def\a{\a\a}\a"], ids=["deep", "endless"])
def test_maths_that_cannot_be_typeset_is_shown_as_typed(maths):
    assert maths in Page(as_html(f"${maths}$")).text
