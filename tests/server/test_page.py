"""The page, in a real browser."""

import os
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from reticent import Rewriter

from .clients import chat
from .page_actions import click, clipboard, drag_over, drop, expect_result, flip, hide, select, settle, write

pytestmark = pytest.mark.slow

SAID = "🎉 I am Maria Lopez. Call me on 415-555-0198 about the invoice."
STYLED = "I honestly reckon the soup was super duper good, so write to tara@example.com about it."
RESTYLED = "I think the soup was very good, so write to [EMAIL_1] about it."
TABLE = "name,phone,note\nMaria Lopez,415-555-0198,about the invoice\n"
TOKEN = "sixteen-or-more-letters"
expect.set_options(timeout=30_000)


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
    assert clipboard(page) == SAID.replace("Maria Lopez", "[NAME_1]")
    write(page, "Now ask David Chen.")  # what was copied keeps its meaning
    expect(page.locator("#result")).to_have_text("Now ask [NAME_2].")
    page.fill("#reply", "Dear [NAME_1] and [NAME_2]")
    expect(page.locator("#reply-warning")).to_contain_text("1 placeholder could not be filled in")
    drag_over(page, "#result", "[NAME_2]")
    page.keyboard.press("Control+c")
    expect(page.locator("#reply-warning")).to_be_hidden()
    expect(page.locator("#restored")).to_have_text("Dear Maria Lopez and David Chen")


def test_a_task_narrows_what_the_recipient_gets(server, visit):
    page = visit(server)
    write(page, "I live in Denver. How do I reverse a list in Python?", "assistant")
    expect(page.locator("#result")).to_contain_text("Denver")
    page.get_by_label("What is it for?").fill("Reverse a list in Python")
    expect(page.locator("#details")).to_contain_text("The task does not need it.")
    expect(page.locator("#result")).not_to_contain_text("Denver")


def test_half_typed_names_take_no_numbers(server, visit):
    page = visit(server)
    for name in ("Mar", "Maria Lo", "David Chen", "Maria Lopez"):
        write(page, f"My name is {name}.")
        select(page, "name")
        page.keyboard.press("Control+c")  # No placeholder leaves the page this way.
    expect_result(page, "My name is [NAME_1].")
    click(page, "Copy")
    write(page, "My name is Susan Wr")
    write(page, "My name is Susan Wright, and I know Maria Lopez.")
    expect_result(page, "My name is [NAME_2], and I know [NAME_1].")


def test_a_reply_gets_the_right_person_after_starting_over_and_a_warning_after_a_reload(server, visit):
    page, dialogs = visit(server), []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    write(page, "I am Maria Lopez.")
    click(page, "Copy")
    click(page, "Start over")
    write(page, "I am David Chen.")
    click(page, "Copy")
    page.fill("#reply", "Dear [NAME_1], not [NAME_2]")
    expect(page.locator("#restored")).to_have_text("Dear Maria Lopez, not David Chen")
    expect(page.locator("#reply-warning")).to_be_hidden()
    assert "Maria" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")

    page.reload()
    assert dialogs == ["beforeunload"]
    write(page, "I am Susan Wright.")
    click(page, "Copy")
    page.fill("#reply", "Dear [NAME_1], not [NAME_3]")
    expect(page.locator("#restored")).to_have_text("Dear [NAME_1], not Susan Wright")
    expect(page.locator("#reply-warning")).to_contain_text("1 placeholder could not be filled in")


def test_flipping_by_mouse_and_keyboard_and_a_question_for_the_next_recipient(server, visit):
    page = visit(server)
    write(page, SAID, "restaurant")
    flip(page, "415-555-0198")
    expect(page.locator("#result")).to_contain_text("[NAME_1]. Call me on [PHONE_1]")
    page.locator("#choose-file").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_contain_text("Maria Lopez. Call me on [PHONE_1]")
    expect(page.locator("#marked .kept")).to_be_focused()

    page.select_option("#context", "bank")
    expect(page.locator("#result")).to_contain_text("[NAME_1]. Call me on [PHONE_1]")
    expect(page.locator("#waiting")).to_contain_text("You chose to keep “Maria Lopez”")
    click(page, "Yes, still keep")
    expect(page.locator("#result")).to_contain_text("Maria Lopez. Call me on [PHONE_1]")
    page.select_option("#context", "public")
    click(page, "No")
    expect(page.locator("#waiting")).to_be_hidden()
    expect(page.locator("#choice-list span")).to_have_text(["Hide “415-555-0198”"])


def test_choices_last_until_start_over(server, visit):
    page = visit(server)
    write(page, SAID, "restaurant")
    flip(page, "415-555-0198")
    hide(page, "invoice")
    for keys in ("Control+a", "Delete"):
        page.keyboard.press(keys)
    expect(page.locator("#review-empty")).to_be_visible()
    page.keyboard.press("Control+z")
    expect_result(page, "🎉 I am [NAME_1]. Call me on [PHONE_1] about the [CUSTOM_1].")
    click(page, "Copy")
    click(page, "Start over")
    write(page, SAID)
    expect_result(page, SAID.replace("Maria Lopez", "[NAME_2]"))


def test_a_choice_holds_for_every_form(server, visit):
    page = visit(server)
    write(page, "I am Daniel Okafor, and this is about the invoice.", "clinic")
    flip(page, "Daniel Okafor")
    hide(page, "invoice")
    write(page, "Mr Okafor sent it. Invoice attached, says OKAFOR.")
    assert not re.search("(?i)okafor|invoice", page.text_content("#result"))
    flip(page, "Okafor")
    expect(page.locator("#result")).to_contain_text("Mr Okafor sent it.")


def test_a_name_with_a_title_can_be_flipped_both_ways_and_remembered(start, visit):
    page, said = visit(start()), "Please book it for Mr Okafor, as Daniel Okafor is away."
    write(page, said, "restaurant")
    flip(page, "Daniel Okafor")
    expect_result(page, said)
    flip(page, "Daniel Okafor")
    assert "Okafor" not in page.text_content("#result")
    flip(page, "Mr Okafor")
    expect(page.locator("#result")).to_contain_text("for Mr Okafor, as [NAME_1]")
    click(page, "Remember for next time")
    expect(page.locator("#taught")).to_have_text("Remembered 1 choice for next time.")


def test_dragging_selects_and_the_visible_selection_is_hidden(server, visit):
    page = visit(server)
    write(page, SAID)
    select(page, "Call")
    drag_over(page, "#marked", "Maria")
    assert page.evaluate("getSelection().toString()") == "Maria"
    expect(page.locator("#choices")).to_be_hidden()

    drag_over(page, "#result", "invoice")
    page.keyboard.press("Alt+h")
    settle(page)
    drag_over(page, "#marked", "bou")
    click(page, "Hide selection Alt H")
    settle(page)
    select(page, "Call")
    page.click("#review-title")  # The field's selection is no longer visible.
    page.keyboard.press("Alt+h")
    expect(page.locator("#choice-list span")).to_have_text(["Hide “invoice”", "Hide “about”"])


def test_a_missed_word_can_be_remembered_and_undone_in_both_ways(server, visit):
    page = visit(server)
    write(page, SAID)
    hide(page, "invoi")
    hide(page, "Call")
    click(page, "Remember for next time")
    expect(page.locator("#taught")).to_contain_text("This browser will always hide “invoice”.")
    page.reload()
    write(page, "Call about the invoice.")
    expect_result(page, "[CUSTOM_1] about the [CUSTOM_2].")

    click(page, "Undo: Always hide “Call” in this browser")
    expect_result(page, "Call about the [CUSTOM_1].")
    flip(page, "invoice")
    click(page, "Remember for next time")
    expect(page.locator("#taught")).to_have_text("This browser no longer hides “invoice”.")
    page.reload()
    write(page, "Call about the invoice.")
    expect_result(page, "Call about the invoice.")
    expect(page.locator("#lessons")).to_be_hidden()


def test_a_lesson_reaches_the_proxy_is_listed_and_can_be_undone(start, visit, provider):
    server, said = start(), "I live in Chicago."
    chat(server, said)
    assert "Chicago" in provider.last.text
    page = visit(server)
    write(page, said, "assistant")
    flip(page, "Chicago")
    click(page, "Remember for next time")
    expect(page.locator("#taught")).to_have_text("Remembered 1 choice for next time.")
    chat(server, said)
    assert "Chicago" not in provider.last.text

    page.reload()
    write(page, said, "assistant")
    expect(page.locator("#details .soft")).to_have_text("You asked reticent to remember this.")
    click(page, "Undo: Hide places like the one you chose, for Assistant")
    expect(page.locator("#result")).to_have_text(said)
    expect(page.locator("#lessons")).to_be_hidden()
    chat(server, said)
    assert "Chicago" in provider.last.text


def test_what_cannot_be_taught_says_why(start):
    server = start()
    text = "Mail t@example.com\npassword: Tr0ub4dor&3"
    keep_password = {"value": "Tr0ub4dor&3", "type": "SECRET", "shared": True}
    hide_address = {"value": "t@example.com", "type": "EMAIL", "shared": False}

    def problem(choice, context="bank"):
        reply = server.http.post("/page/teach", json={"text": text, "context": context, "choices": [choice]}).json()
        assert reply["learned"] == 0
        return reply["problems"][0]

    assert "Passwords and keys stay hidden" in problem(keep_password)
    assert "who or what" in problem(keep_password, context=None)
    assert "while it is in your text" in problem(hide_address | {"value": "gone@example.com"})
    assert not server.service.settings.personal_policy_path.exists()

    server.service.guard.teach(text, "bank", hidden="EMAIL")
    (lesson,) = server.http.get("/page/setup").json()["lessons"]
    server.service.options = replace(server.service.options, host="0.0.0.0", token=TOKEN)  # as if it were shared
    assert "Other people" in problem(hide_address | {"shared": True})
    assert server.http.get("/page/setup").json()["lessons"] == []
    assert server.http.post("/page/forget", json={"id": lesson["id"]}).status_code == 403


def test_reasons_name_no_setting_and_no_type_code(start, visit):
    page = visit(start(always_hide=["invoice"], hide=["PHONE"], allow=["EMAIL"]))
    page.get_by_label("What is it for?").fill("File my taxes")
    write(page, "Call 415-555-0198 or t@example.com about the invoice. My SSN is 536-90-4399.")
    expect(page.locator("#details .soft")).to_have_text(
        [
            "reticent is set up to hide phone numbers.",
            "reticent is set up to keep email addresses.",
            "reticent is set up to always hide it.",
            "This is too risky to share without a recipient who needs it.",
        ]
    )


def test_pasted_markup_stays_text(server, visit):
    page, markup = (
        visit(server),
        'It is <img src=x onerror="document.title=1"> for <b>tara@example.com</b> and the rest.',
    )
    write(page, markup)
    click(page, "Copy")
    page.fill("#reply", markup.replace("tara@example.com", "[EMAIL_1]"))
    expect(page.locator("#marked")).to_have_text(markup)
    expect(page.locator("#restored")).to_have_text(markup)
    click(page, "Also hide my writing style")
    expect(page.locator("#diff")).to_contain_text("[EMAIL_1]")
    assert (page.locator("main img, main b").count(), page.title()) == (0, "reticent")


def test_a_rewrite_shows_progress_and_a_diff_and_leaves_the_focus_alone(start, visit, slow_rewriter):
    rewriter, engine = slow_rewriter
    page = visit(start(rewriter=rewriter))
    write(page, STYLED)
    engine.go.clear()
    click(page, "Also hide my writing style")
    click(page, "Stop")
    expect_result(page, STYLED.replace("tara@example.com", "[EMAIL_1]"))

    click(page, "Also hide my writing style")
    expect(page.locator("#copy")).to_be_disabled()
    page.evaluate("navigator.clipboard.writeText('as before')")
    page.locator("#reply").press_sequentially("Typing")
    engine.go.set()
    expect_result(page, RESTYLED)
    page.keyboard.type(" on")
    assert (page.input_value("#reply"), clipboard(page)) == ("Typing on", "as before")
    expect(page.locator("#diff del")).to_have_text(["honestly reckon", "super duper"])
    expect(page.locator("#diff ins")).to_have_text(["think", "very"])
    click(page, "Back to my words")
    expect(page.locator("#result")).to_contain_text("honestly reckon")


def test_an_edit_does_not_discard_a_rewrite(start, visit, slow_rewriter):
    rewriter, engine = slow_rewriter
    page = visit(start(rewriter=rewriter))
    write(page, STYLED)
    engine.go.clear()
    click(page, "Also hide my writing style")
    expect(page.locator("#progress-label")).to_have_text("Rewriting part 1 of 1")
    page.fill("#text", f"{STYLED}  ")
    engine.go.set()
    expect_result(page, RESTYLED)
    write(page, f"{STYLED} ")
    expect_result(page, RESTYLED)

    hide(page, "soup")
    expect(page.locator("#result")).to_contain_text("honestly reckon the [CUSTOM_1]")
    expect(page.locator("#rewrite-outdated")).to_be_visible()
    expect(page.locator("#rewritten")).to_be_hidden()
    click(page, "Undo: Hide “soup”")
    expect_result(page, RESTYLED)
    expect(page.locator("#rewrite-outdated")).to_be_hidden()


class _SureOnlyOfNurses:
    """Of all else it says what the real model says of a text about fish: neutral, with "yes" a little above "no"."""

    def probabilities(self, premise, hypothesis):
        is_entailed = "nurse" in premise and "medical worker" in hypothesis
        return np.array([0.01, 0.98, 0.01] if is_entailed else [0.001, 0.009, 0.99])


def test_a_rewrite_reports_in_plain_words_and_only_what_the_text_shows(start, visit, slow_rewriter, guard, monkeypatch):
    monkeypatch.setattr("reticent.rewrite.rewriter.Nli", _SureOnlyOfNurses)
    monkeypatch.setattr("reticent.rewrite.checker.Checker.sureness", lambda *_: 0.01)
    page = visit(start(rewriter=Rewriter(engine=slow_rewriter[1], guard=guard)))
    write(page, "I honestly reckon a nurse like me should eat more fish.")
    click(page, "Also hide my writing style")
    expect(page.locator("#clues th")).to_have_text(["An unusual writing style", "Your job"])
    expect(page.locator("#diff .marked")).to_contain_text("Still in your own words")
    assert not re.search("Piece|candidate|%", page.inner_text("#rewritten"))


def test_errors_are_plain_and_leave_nothing_stale_to_copy(server, visit):
    page = visit(server)
    page.set_input_files("#file", {"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4\0"})
    expect(page.locator("#file-problem")).to_contain_text("The file was not cleaned")
    assert not any(jargon in page.text_content("#file-problem") for jargon in ("--", os.sep + "reticent-"))
    page.fill("#reply", "[NAME_1]")
    expect(page.locator("#reply-warning")).to_contain_text("could not be filled in")
    write(page, SAID)
    page.context.set_offline(True)
    page.fill("#text", "Something else")
    expect(page.locator("#review-problem")).to_contain_text("Cannot reach reticent")
    expect(page.locator("#result")).to_be_empty()
    expect(page.locator("#copy")).to_be_disabled()


def test_a_dark_phone(server, visit):
    page = visit(server, viewport={"width": 320, "height": 640}, color_scheme="dark")
    write(page, f"{SAID} {'x' * 200}@example.com", "employer")
    flip(page, "xxx")
    drop(page, f"{'long' * 30}.csv", TABLE)
    expect(page.locator("#download")).to_be_enabled()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 17, 24)"


def test_the_api_docs_can_try_a_request_behind_a_token(start, visit):
    page = visit(start(token=TOKEN), f"/t/{TOKEN}/api/docs")
    page.get_by_text("/api/minimize").click()
    click(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("I am [NAME_1].")
