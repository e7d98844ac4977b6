"""The page in a real browser, worked by keyboard alone."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import redraft
from redraft.cli import main
from redraft.reviewing.decisions import read_decisions

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the review page is not tested: install chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_page(browser, write):
    """Reviews files. The test fails if the page logs an error or asks for anything besides itself."""
    context = browser.new_context()
    trouble = []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("console", lambda message: trouble.append(message.text))
    context.on("request", lambda request: request.url.endswith("/review.html") or trouble.append(request.url))

    def open_page(files):
        write(files)
        assert main(["review", "model", *files, "-o", "review.html"]) == 0
        page = context.new_page()
        page.goto(Path("review.html").resolve().as_uri())
        return page

    yield open_page
    context.close()
    assert not trouble


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def retype(page, text):
    press(page, "e")
    page.keyboard.type(text)
    press(page, "Enter")


def download(page):
    with page.expect_download() as event:
        press(page, "d")
    event.value.save_as(event.value.suggested_filename)
    return read_decisions("review.jsonl")


def test_review_reload_download_and_apply(open_page):
    page = open_page({"a.txt": "😀 tbe cot sat\nlie arid tbe rnan\n", "b.csv": "text\na lie\nlie ran\n"})
    expect(page.locator(".row del")).to_have_text(["cot", "lie", "rnan", "tbe"])
    retype(page, "dark coat")
    press(page, "ArrowRight ArrowDown r ArrowLeft a")  # Every "lie" but the second.
    press(page, "r u")  # "rnan" is left to the slider after all.
    press(page, "n a")  # The near miss.
    page.reload()
    expect(page.locator("#tally")).to_have_text("5 of 8 decided")

    rows = download(page)
    assert [(row.new, row.decision, row.by_slider, row.proposed) for row in rows] == [
        ("the", "accept", True, None),
        ("dark coat", "accept", False, "cat"),
        ("he", "accept", False, None),
        ("and", "accept", False, None),
        ("the", "accept", True, None),
        ("man", "accept", True, None),
        ("he", "reject", False, None),
        ("he", "accept", False, None),
    ]
    assert (rows[2].before, rows[2].after) == ("😀 tbe cot sat\n", " arid tbe rnan")
    assert (rows[7].before, rows[7].after) == ("", " ran")
    assert main(["apply", "review.jsonl", "a.txt", "b.csv", "-o", "out"]) == 0
    assert Path("out/a.txt").read_text() == "😀 the dark coat sat\nhe and the man\n"
    assert Path("out/b.csv").read_text() == "text\na lie\nhe ran\n"


def test_the_slider_starts_as_correct_does_and_decides_only_the_rest(open_page):
    page = open_page({"a.txt": "arid cot lie tbe"})
    assert [row.decision for row in download(page)] == ["reject", "accept", "accept", "accept"]
    press(page, "a" + " +" * 11)
    page.reload()
    assert [row.decision for row in download(page)] == ["reject", "accept", "reject", "accept"]
    page.locator("#slider").press("End")
    assert [row.decision for row in download(page)] == ["reject", "accept", "reject", "reject"]


def test_context_is_200_code_points_of_the_original(open_page):
    text = "😀a\n" * 150 + "tbe" + "é𝒜" * 120 + "rnan" + "b" * 500 + "lie"
    rows = download(open_page({"a.txt": text}))
    assert len(rows) == 3
    for row in rows:
        before, after = text.split(row.old)
        assert (row.before, row.after) == (before[-200:], after[:200])


def test_text_stays_text(editor, open_page):
    markup = "</script><!--<script><img src=x>{{ 1 }}&amp;"
    editor.table = {markup: (markup + "<b>", 0.9)}
    page = open_page({"<i>.txt": f"{markup} \u2028 <h2>"})
    expect(page.locator("#headline del")).to_have_text(markup)
    retype(page, "<img src=y>")
    expect(page.locator("img, h2, i")).to_have_count(0)
    download(page)
    redraft.apply("review.jsonl", "<i>.txt", "out.txt")
    assert Path("out.txt").read_text() == "<img src=y> \u2028 <h2>"


def test_right_to_left_text_reads_from_the_right(editor, open_page):
    editor.table = {"שלוס": ("שלום", 0.9)}
    page = open_page({"a.txt": "A1 אמר שלוס לכולם"})
    lefts = [page.locator(f".row {part}").bounding_box()["x"] for part in (".after", "ins", "del", ".before")]
    assert lefts == sorted(lefts)
    page.locator("#list").dispatch_event("keydown", {"key": "ש", "code": "KeyA"})
    expect(page.locator("#tally")).to_have_text("1 of 1 decided")


def test_retyping_can_be_cancelled_and_the_old_text_rejects(open_page):
    page = open_page({"a.txt": "cot lie"})
    press(page, "e a r Escape ArrowDown")
    retype(page, "lie")
    assert [(row.new, row.decision, row.by_slider) for row in download(page)] == [
        ("cat", "accept", True),
        ("he", "reject", False),
    ]


def test_tabs_share_the_decisions_of_a_page_and_other_pages_do_not(open_page):
    first, second = open_page({"a.txt": "cot lie"}), open_page({"a.txt": "cot lie"})
    press(second, "a")
    expect(first.locator("#tally")).to_have_text("1 of 2 decided")
    expect(open_page({"a.txt": "lie cot"}).locator("#tally")).to_have_text("0 of 2 decided")


def test_a_browser_that_cannot_save_says_so(open_page):
    page = open_page({"a.txt": "cot"})
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    press(page, "r")
    expect(page.get_by_role("alert")).to_be_visible()
    assert download(page)[0].decision == "reject"


def test_a_page_with_no_edits_says_so(open_page):
    page = open_page({"a.txt": "fine"})
    press(page, "a e u c n ArrowRight End")
    expect(page.locator("#empty")).to_be_visible()
    assert download(page) == []
