"""Signing out leaves no draft in the browser, and loses none without asking."""

import pytest
from playwright.sync_api import expect

from annotation.models.editor import Draft
from tests.browser.editor import SUBQUESTION, click

pytestmark = pytest.mark.browser

SAVE, NOTE = "**/save/", "/p/trivia/feedback/new/"


def stored(page):
    return sorted(page.evaluate("Object.keys(localStorage)"))


def sign_out(page, answer=None):
    click(page, "Sign out")
    if answer:
        page.get_by_role("button", name=answer).click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.fixture
def page(editor):
    """The list of projects, in a browser that holds work which never reached the server."""
    editor.page.context.route(SAVE, lambda route: route.abort())
    # A route does not hold back the request that a page sends as it is left.
    editor.page.evaluate("void (window.fetch = () => Promise.reject())")
    editor.mark_error()
    editor.page.goto("/")
    assert Draft.objects.earliest("pk").work is None
    return editor.page


def test_unsaved_work_is_sent_and_then_cleared(page):
    page.context.unroute(SAVE)
    page.evaluate("localStorage['chainmark:keys-off'] = 'yes'")
    sign_out(page)
    assert Draft.objects.earliest("pk").work["subquestions"] == [SUBQUESTION]
    assert stored(page) == ["chainmark:keys-off"]


def test_work_that_the_server_does_not_take_is_cleared_only_if_the_person_says_so(page):
    before = stored(page)
    click(page, "Sign out")
    expect(page.get_by_role("dialog").get_by_role("link")).to_contain_text(SUBQUESTION)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert stored(page) == before

    # As if they had gone on from another computer, so that the server refuses this copy.
    page.context.unroute(SAVE)
    Draft.objects.update(version=1_000, tab="elsewhere")
    sign_out(page, "Delete them")
    assert stored(page) == []


def test_an_editor_that_is_still_open_does_not_put_its_copy_back(editor):
    editor.mark_error()
    editor.saved()
    (other := editor.page.context.new_page()).goto("/")
    assert stored(other)
    sign_out(other)
    editor.page.goto("/accounts/login/")
    assert stored(editor.page) == []


@pytest.mark.parametrize("answer", ["Keep them", "Delete them"])
def test_a_forms_text_is_never_sent_and_another_persons_is_left_alone(
    project, lead, page_of, answer
):
    (page := page_of(lead)).goto(NOTE)
    page.locator("textarea").fill("<b>Half</b> a thought")
    page.evaluate("localStorage['chainmark:remark:revision-1'] = 'A comment'")
    theirs = f"chainmark:text:{lead.pk + 1}:/:::text"
    page.evaluate("""name => localStorage[name] = '{"text": "Theirs"}'""", theirs)
    before = stored(page)
    click(page, "Sign out")
    listed = page.get_by_role("dialog").get_by_role("listitem")
    expect(listed).to_have_count(2)
    assert sorted(listed.all_inner_texts()) == ["<b>Half</b> a thought", "A comment"]
    page.get_by_role("button", name=answer).click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert stored(page) == (before if answer == "Keep them" else [theirs])
    assert not project.notes.exists()
