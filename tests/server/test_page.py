"""The page, in a real browser."""

import os
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from .clients import chat

pytestmark = pytest.mark.slow

SAID = "🎉 I am Maria Lopez. Call me on 415-555-0198 about the invoice."
STYLED = "I honestly reckon the soup was super duper good, so write to tara@example.com about it."
TOKEN = "sixteen-or-more-letters"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a page, which may neither ask another site for anything nor raise an error."""
    contexts, faults = [], []

    def open_page(server, path="/", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith((server.url, "data:", "blob:")) or faults.append(asked))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.goto(server.url + path)
        if "docs" not in path:
            expect(page.locator("option[value=bank]")).to_be_attached()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def write(page, text, context=None):
    if context:
        page.get_by_label("Who is it for?").select_option(context)
    page.fill("#text", text)
    expect(page.locator("#copy")).to_be_enabled()


def select(page, words):
    page.evaluate(
        "(words) => { const box = document.getElementById('text'), at = box.value.indexOf(words);"
        "box.focus(); box.setSelectionRange(at, at + words.length); }",
        words,
    )


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_paste_review_copy_and_restore_behind_a_token(start, visit):
    page = visit(start(token=TOKEN), f"/t/{TOKEN}")
    expect(page.locator("#review-empty")).to_be_visible()
    expect(page.locator("#copy")).to_be_disabled()
    write(page, SAID, "restaurant")
    expect(page.locator("#marked .hidden")).to_have_text(["Maria Lopez"])
    expect(page.locator("#marked .kept")).to_have_text(["415-555-0198"])
    expect(page.locator("#details .soft")).to_have_text(
        ["Restaurant does not get names.", "Restaurant gets phone numbers."]
    )
    click(page, "Copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == SAID.replace("Maria Lopez", "[NAME_1]")
    write(page, "Now ask David Chen.")  # what was copied keeps its meaning
    expect(page.locator("#result")).to_have_text("Now ask [NAME_2].")
    page.fill("#reply", "Dear [NAME_1] and [NAME_2]")
    expect(page.locator("#restored")).to_have_text("Dear Maria Lopez and David Chen")


def test_a_task_narrows_what_the_recipient_gets(server, visit):
    page = visit(server)
    write(page, "I live in Denver. How do I reverse a list in Python?", "assistant")
    expect(page.locator("#result")).to_contain_text("Denver")
    page.get_by_label("What is it for?").fill("Reverse a list in Python")
    expect(page.locator("#details")).to_contain_text("The task does not need it.")
    expect(page.locator("#result")).not_to_contain_text("Denver")


def test_flipping_by_mouse_and_keyboard_lasts_until_the_recipient_changes(server, visit):
    page = visit(server)
    write(page, SAID, "restaurant")
    page.locator("#marked .kept").click()
    expect(page.locator("#result")).to_contain_text("[NAME_1]. Call me on [PHONE_1]")
    page.locator("#choose-file").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_contain_text("Maria Lopez. Call me on [PHONE_1]")
    expect(page.locator("#marked .kept")).to_be_focused()
    page.select_option("#context", "bank")
    expect(page.locator("#result")).to_contain_text("[NAME_1]. Call me on [PHONE_1]")


def test_a_missed_value_can_be_hidden_taught_and_forgotten(server, visit):
    page = visit(server)
    write(page, SAID)
    select(page, "invoi")
    page.keyboard.press("Alt+h")
    expect(page.locator("#result")).to_contain_text("about the [CUSTOM_1].")
    click(page, "Learn from my changes")
    expect(page.locator("#taught")).to_have_text("This browser will hide 1 missed detail in every text.")
    page.reload()
    write(page, "Pay the invoice.")
    expect(page.locator("#result")).to_have_text("Pay the [CUSTOM_1].")
    click(page, "Forget")
    expect(page.locator("#result")).to_have_text("Pay the invoice.")


def test_teaching_changes_the_policy_for_the_proxy_too(start, visit, provider):
    server, said = start(), "I live in Chicago."
    chat(server, said)
    assert "Chicago" in provider.last.text
    page = visit(server)
    write(page, said, "assistant")
    page.locator("#marked .kept").click()
    click(page, "Learn from my changes")
    expect(page.locator("#taught")).to_have_text("Learned 1 correction for next time.")
    chat(server, said)
    assert "Chicago" not in provider.last.text


def test_what_cannot_be_taught_says_why(start):
    server = start()
    lesson = {"text": "Mail t@example.com\npassword: Tr0ub4dor&3", "needed": ["Tr0ub4dor&3"], "context": "bank"}

    def problem(**changes):
        reply = server.http.post("/page/teach", json=lesson | changes).json()
        assert reply["learned"] == 0
        return reply["problems"][0]

    assert "SECRET" in problem()
    assert "pick a recipient" in problem(context=None)
    server.service.options = replace(server.service.options, host="0.0.0.0", token=TOKEN)  # as if it were shared
    assert "other people" in problem(needed=[], hidden=["t@example.com"])
    assert not server.service.settings.personal_policy_path.exists()


def test_pasted_markup_stays_text(server, visit):
    page, markup = (
        visit(server),
        'It is <img src=x onerror="document.title=1"> for <b>tara@example.com</b> and the rest.',
    )
    write(page, markup)
    page.fill("#reply", markup.replace("tara@example.com", "[EMAIL_1]"))
    expect(page.locator("#marked")).to_have_text(markup)
    expect(page.locator("#restored")).to_have_text(markup)
    click(page, "Also hide my writing style")
    expect(page.locator("#diff")).to_contain_text("[EMAIL_1]")
    assert (page.locator("main img, main b").count(), page.title()) == (0, "reticent")


def test_a_rewrite_shows_progress_a_diff_and_the_risk(start, visit, slow_rewriter):
    rewriter, engine = slow_rewriter
    page = visit(start(rewriter=rewriter))
    write(page, STYLED)
    engine.go.clear()
    click(page, "Also hide my writing style")
    expect(page.locator("#progress-label")).to_have_text("Rewriting part 1 of 1")
    expect(page.locator("#copy")).to_be_disabled()
    engine.go.set()
    expect(page.locator("#result")).to_have_text("I think the soup was very good, so write to [EMAIL_1] about it.")
    expect(page.locator("#diff del")).to_have_text(["honestly reckon", "super duper"])
    expect(page.locator("#diff ins")).to_have_text(["think", "very"])
    expect(page.get_by_role("row", name="What a reader could guess").locator("td")).to_contain_text(["%", "%"])
    click(page, "Back to my words")
    expect(page.locator("#result")).to_contain_text("honestly reckon")
    engine.go.clear()
    click(page, "Also hide my writing style")
    click(page, "Stop")
    expect(page.locator("#copy")).to_be_enabled()
    expect(page.locator("#result")).to_contain_text("honestly reckon")


def test_a_dropped_file_comes_back_clean_and_can_be_restored(server, visit):
    page = visit(server)
    dropped = page.evaluate_handle(
        "(text) => { const data = new DataTransfer(); data.items.add(new File([text], 'Lopez.csv')); return data; }",
        "name,email,plan\nMaria Lopez,maria@example.com,basic\n",
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    with page.expect_download() as download:
        page.get_by_role("link", name="Download clean.csv").click()
    header, row = download.value.path().read_text().splitlines()
    assert (header, row.split(",")[2], "maria" in row.lower()) == ("name,email,plan", "basic", False)
    page.fill("#reply", row)
    expect(page.locator("#restored")).to_have_text("Maria Lopez,maria@example.com,basic")


def test_errors_are_plain_and_leave_nothing_stale_to_copy(server, visit):
    page = visit(server)
    page.set_input_files("#file", {"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4\0"})
    expect(page.locator("#file-problem")).to_contain_text("The file was not cleaned")
    assert not any(jargon in page.text_content("#file-problem") for jargon in ("--", os.sep + "reticent-"))
    page.fill("#reply", "[NAME_1]")
    expect(page.locator("#reply-problem")).to_contain_text("nothing to put back")
    write(page, SAID)
    page.context.set_offline(True)
    page.fill("#text", "Something else")
    expect(page.locator("#review-problem")).to_contain_text("Cannot reach reticent")
    expect(page.locator("#result")).to_be_empty()
    expect(page.locator("#copy")).to_be_disabled()


def test_a_dark_phone(server, visit):
    page = visit(server, viewport={"width": 320, "height": 640}, color_scheme="dark")
    write(page, f"{SAID} {'x' * 200}@example.com", "employer")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 17, 24)"


def test_the_api_docs_can_try_a_request_behind_a_token(start, visit):
    page = visit(start(token=TOKEN), f"/t/{TOKEN}/api/docs")
    page.get_by_text("/api/minimize").click()
    click(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("I am [NAME_1].")
