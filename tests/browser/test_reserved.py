"""The next chain is shown before a submit's reply, and no reply is lost or hidden by that."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.models.annotations import Annotation, Revision
from annotation.models.editor import Draft
from annotation.models.notes import Note
from annotation.models.questions import Question
from annotation.models.rounds import Assignment, Round, Skip
from annotation.services.guidelines import publish
from annotation.services.notes import send_note
from annotation.services.review.question_edits import edit_question
from annotation.services.rounds.writes import set_state
from tests import make
from tests.browser.editor import SUBQUESTION, Editor
from tests.processes import eventually

pytestmark = pytest.mark.browser

SUBMIT, RESERVE = "**/submit/", "**/reserve/"
DESCRIPTION = "Penguins are birds that cannot fly."
BEGUN = "Is this the second?"


@pytest.fixture
def asked(transactional_db, project):
    """The round's questions, in the order in which they are served."""
    chains = [make.chain(project, make.question(project, facts=["Only swim."])) for _ in range(6)]
    make.open_round(project, chains)
    return [chain.question.text for chain in chains]


@pytest.fixture
def editor(asked, annotator, editor_of):
    """Its clock is stopped, and each submit is held back until the test lets it go."""
    editor, held = editor_of(annotator, stops_the_clock=True), []
    editor.page.route(SUBMIT, lambda route: held.append(route))
    editor.held = held
    # So that the first request does not race with the start of Playwright's interception.
    editor.page.reload()
    return editor.ready()


def next_request(editor):
    # Asking for the title lets Playwright run the route's handler.
    eventually(lambda: editor.page.title() and editor.held)
    return editor.held.pop(0)


def fill_in(editor, enter=Editor.mark_error):
    with editor.page.expect_response(RESERVE) as reply:
        enter(editor)
    reply.value.finished()
    # The page takes the reply in before a later request of its own comes back.
    editor.saved()


def go_ahead(editor, asked, enter=Editor.mark_error):
    """Submit the first chain, and return the request, which the server has yet to get."""
    fill_in(editor, enter)
    editor.submit()
    expect(editor.question).to_have_text(asked[1])
    return next_request(editor)


def expect_the_first_chain(editor, asked):
    expect(editor.question).to_have_text(asked[0])
    expect(editor.subquestions).to_have_value(SUBQUESTION)
    expect(editor.descriptions).to_have_value(DESCRIPTION)


def test_each_next_chain_is_shown_before_the_reply_to_the_one_request(editor, asked, annotator):
    first = editor.page.url
    request = go_ahead(editor, asked)
    expect(editor.subquestions).to_be_focused()
    expect(editor.status).to_have_text("Submitting…")
    expect(editor.page.locator("#progress")).to_contain_text("1 of 6")
    assert (editor.page.url, Annotation.objects.count()) == (first, 0)
    request.continue_()
    expect(editor.status).to_have_text("✓ Saved")
    assert (editor.page.url == first, Annotation.objects.count()) == (False, 1)
    assert editor.page.evaluate("Object.keys(localStorage)") == []

    requests = []
    editor.page.on("request", lambda request: requests.append(request.url))
    editor.mark_error("Nor can an emu fly.")
    editor.submit()
    expect(editor.question).to_have_text(asked[2])
    expect(editor.page.locator("#progress")).to_contain_text("2 of 6")
    next_request(editor).continue_()
    expect(editor.status).to_have_text("✓ Saved")
    assert len(requests) == 1
    stored = annotator.annotations.order_by("pk")
    assert [(it.chain.question.text, it.latest.content.errors[0].description) for it in stored] == [
        (asked[0], DESCRIPTION),
        (asked[1], "Nor can an emu fly."),
    ]
    editor.page.go_back()
    expect(editor.question).to_have_text(asked[1])
    expect(editor.page.get_by_text("You have submitted this chain")).to_be_visible()


def test_a_warning_that_can_be_foreseen_never_shows_the_next_chain(editor, asked):
    fill_in(editor, lambda editor: editor.mark_error("Wrong."))
    editor.submit()
    request = next_request(editor)
    assert editor.question.inner_text() == asked[0]
    request.continue_()
    expect(editor.findings).to_contain_text("only a few words")
    editor.submit()
    expect(editor.question).to_have_text(asked[1])
    next_request(editor).continue_()
    expect(editor.status).to_have_text("✓ Saved")
    assert Annotation.objects.get().flags == ["thin_description"]


def test_a_warning_that_cannot_be_foreseen_brings_the_chain_back(editor, asked, annotator):
    make.open_round(annotator.project, [earlier := make.chain(annotator.project)])
    request = go_ahead(editor, asked)
    # As if from another computer, so that this page does not know of the description.
    draft = annotator.drafts.create(chain=earlier, round=Round.objects.latest("pk"))
    editor.page.request.post(
        f"{draft.get_absolute_url()}submit/",
        form={"save": make.save(draft, make.flawed(description=DESCRIPTION)).model_dump_json()},
        headers={"X-CSRFToken": request.request.headers["x-csrftoken"]},
    )
    request.continue_()
    expect(editor.findings).to_contain_text("used a description before")
    expect_the_first_chain(editor, asked)
    expect(editor.descriptions).to_be_focused()


def test_the_reference_comes_only_with_the_reply(editor, asked):
    texts = []
    editor.page.on("response", lambda it: it.status == 200 and texts.append(it))
    request = go_ahead(editor, asked, Editor.pass_chain)
    assert not any("Only swim" in each.text() for each in texts)
    request.continue_()
    expect(editor.page.locator("#reference")).to_be_focused()
    expect(editor.question).to_have_text(asked[0])
    assert not Revision.objects.get().saw_reference
    editor.press("g")
    expect(editor.question).to_have_text(asked[1])


FAILURES = {
    "500": lambda route: route.fulfill(status=500, body="<h1>Server error</h1>"),
    "500, once stored": lambda route: (route.fetch(), route.fulfill(status=500)),
    "no network": lambda route: route.abort(),
    "a proxy's page": lambda route: route.fulfill(body="<h1>Accept our terms</h1>"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_quick_failure_brings_the_chain_back(editor, asked, failure):
    FAILURES[failure](go_ahead(editor, asked))
    expect(editor.findings).to_contain_text("try again")
    expect_the_first_chain(editor, asked)
    expect(editor.correction(2)).to_be_focused()
    editor.page.unroute(SUBMIT)
    editor.submit_and_go_on()
    expect(editor.question).to_have_text(asked[1])
    assert Revision.objects.count() == 1


def test_a_failure_never_takes_away_a_chain_that_is_being_typed_in(editor, asked):
    request = go_ahead(editor, asked)
    editor.type(BEGUN[:7])
    request.abort()
    expect(editor.last_chain).to_contain_text("not submitted yet")
    editor.type(BEGUN[7:])
    expect(editor.subquestions).to_have_value(BEGUN)

    editor.submit()
    request = next_request(editor)
    expect_the_first_chain(editor, asked)
    request.continue_()
    expect(editor.question).to_have_text(asked[1])
    expect(editor.subquestions).to_have_value(BEGUN)
    expect(editor.last_chain).to_be_empty()
    assert Annotation.objects.get().latest.content.subquestions == [SUBQUESTION]


def test_a_late_reference_waits_to_be_asked_for_and_the_time_stays_apart(editor, asked):
    request = go_ahead(editor, asked, Editor.pass_chain)
    editor.page.clock.fast_forward(5_000)
    request.continue_()
    expect(editor.last_chain).to_contain_text("disagrees with the reference")
    expect(editor.subquestions).to_be_focused()
    editor.type(BEGUN)
    editor.page.unroute(SUBMIT)
    with editor.page.expect_response("**/save/"):
        editor.last_chain.get_by_role("button").click()
    expect(editor.page.locator("#reference")).to_contain_text("Only swim.")
    first, second = Draft.objects.order_by("pk")[:2]
    assert (first.active_ms, second.active_ms, Revision.objects.count()) == (0, 5_000, 1)
    assert second.work["subquestions"] == [BEGUN]


def test_time_spent_reading_the_next_chain_outlasts_going_back(editor, asked):
    request = go_ahead(editor, asked)
    editor.page.clock.fast_forward(5_000)
    request.abort()
    editor.page.unroute(SUBMIT)
    editor.last_chain.get_by_role("button").click()
    expect(editor.page).to_have_url(re.compile(str(Draft.objects.order_by("pk")[1].key)))
    editor.type(BEGUN)
    editor.saved()
    assert [each.active_ms for each in Draft.objects.order_by("pk")[:2]] == [0, 5_000]


def test_a_reply_that_finds_the_tab_hidden_does_not_start_the_clock(editor, asked):
    request = go_ahead(editor, asked)
    editor.set_hidden(True)
    request.abort()
    expect(editor.findings).to_contain_text("try again")
    editor.page.clock.fast_forward(50_000)
    editor.set_hidden(False)
    editor.page.unroute(SUBMIT)
    editor.submit_and_go_on()
    assert Revision.objects.get().active_ms == 0


@pytest.mark.slow
def test_axe_finds_nothing_in_the_notice_about_the_last_chain(editor, asked):
    request = go_ahead(editor, asked)
    editor.type(BEGUN)
    request.abort()
    expect(editor.last_chain.get_by_role("button")).to_be_visible()
    editor.page.clock.resume()
    assert Axe().run(editor.page, context=".bar").violations_count == 0


@pytest.mark.parametrize("keys", [["Control+Enter"], ["Tab", "s", "2"]])
def test_the_next_submit_or_skip_waits_its_turn(editor, asked, keys):
    request = go_ahead(editor, asked)
    if keys == ["Control+Enter"]:
        editor.mark_error("Nor can an emu fly.")
    editor.press(*keys)
    expect(editor.page.locator("#workspace[inert]")).to_be_visible()
    assert (editor.held, Skip.objects.count()) == ([], 0)
    request.continue_()
    if keys == ["Control+Enter"]:
        next_request(editor).continue_()
    expect(editor.question).to_have_text(asked[2])
    expect(editor.status).to_have_text("✓ Saved")
    assert Annotation.objects.count() + Skip.objects.count() == 2


@pytest.mark.parametrize("press", ["key", "click"])
def test_a_double_press_does_not_pass_the_next_chain_unread(
    transactional_db, project, annotator, editor_of, press
):
    make.asks_for(project, "errors")
    chains = [make.chain(project, answer="no") for _ in range(6)]
    make.open_round(project, chains)
    editor = editor_of(annotator, stops_the_clock=True)
    fill_in(editor, lambda editor: editor.press("1", "f", "f"))
    if press == "key":
        editor.go_on(lambda: editor.press("n", "n"))
        editor.press("n")
    else:
        editor.go_on(editor.page.locator("#no-error").dblclick)
    expect(editor.question).to_have_text(chains[1].question.text)
    expect(editor.page.locator("#no-error")).to_have_attribute("aria-pressed", "false")
    editor.page.clock.fast_forward(600)
    editor.go_on(lambda: editor.press("n"))
    assert [each.chain for each in Annotation.objects.order_by("pk")] == chains[:2]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_reload_asks_first_and_returns_to_the_submitted_chain(editor, asked, is_stored):
    request = go_ahead(editor, asked)
    editor.type(BEGUN)
    if is_stored:
        request.fetch()
    dialogs = []
    editor.page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    editor.page.reload()
    assert dialogs == ["beforeunload"]
    expect_the_first_chain(editor.ready(), asked)
    editor.page.unroute(SUBMIT)
    editor.submit_and_go_on()
    expect(editor.subquestions).to_have_value(BEGUN)
    assert Revision.objects.count() == 1


def test_a_tab_closed_before_the_submit_arrived_loses_neither_chain(editor, asked, project):
    request, browser = go_ahead(editor, asked), editor.page.context
    editor.type(BEGUN)
    editor.saved()
    request.abort()
    editor.page.close()
    reopened = Editor(browser.new_page()).open(project)
    expect_the_first_chain(reopened, asked)
    reopened.submit_and_go_on()
    expect(reopened.subquestions).to_have_value(BEGUN)


def test_a_sign_out_leads_back_to_the_submitted_chain(editor, asked, annotator):
    request = go_ahead(editor, asked)
    Session.objects.all().delete()
    request.continue_()
    editor.page.locator("[name=login]").fill(annotator.user.username)
    editor.page.locator("[name=password]").fill(make.PASSWORD)
    editor.press("Enter")
    expect_the_first_chain(editor, asked)


def test_a_lost_lease_brings_the_chain_back_and_says_so(editor, asked, project):
    request = go_ahead(editor, asked)
    make.leases_expire()
    make.draft(make.annotator(project))
    request.continue_()
    expect(editor.trouble).to_contain_text("someone else has taken it")
    expect_the_first_chain(editor, asked)


def test_a_submit_from_a_stale_tab_is_refused_in_that_tab(editor, asked, annotator):
    request = go_ahead(editor, asked)
    make.submitted(annotator)
    request.continue_()
    expect(editor.trouble).to_contain_text("has been submitted")
    expect_the_first_chain(editor, asked)


@pytest.mark.parametrize("is_begun", [False, True])
def test_a_reserved_chain_that_someone_took_is_replaced_or_told_of(
    editor, asked, project, is_begun
):
    request = go_ahead(editor, asked)
    second = Assignment.objects.filter(chain__question__text=asked[1])
    second.update(annotator=make.annotator(project), is_reserved=False)
    if is_begun:
        editor.type(BEGUN)
    first = editor.page.url
    request.continue_()
    expect(editor.page).not_to_have_url(first)
    editor.page.clock.run_for(1_000)
    if is_begun:
        expect(editor.trouble).to_contain_text("someone else has taken it")
        expect(editor.subquestions).to_have_value(BEGUN)
    else:
        expect(editor.question).to_have_text(asked[2])
    assert Annotation.objects.count() == 1


@pytest.mark.parametrize("is_begun", [False, True])
def test_a_reserved_chain_whose_question_was_edited_is_replaced_or_told_of(
    editor, asked, lead, is_begun
):
    request = go_ahead(editor, asked)
    edit_question(Question.objects.get(text=asked[1]), text="Can a kiwi fly?", by=lead)
    if is_begun:
        editor.press("Tab")
    request.continue_()
    if is_begun:
        expect(editor.trouble).to_contain_text("has been edited")
        editor.trouble.get_by_role("button", name="Load that version").click()
    expect(editor.question).to_have_text("Can a kiwi fly?")
    assert Annotation.objects.count() == 1


def test_a_reserved_chain_that_was_saved_before_the_reply_is_not_taken_for_edited(editor, asked):
    request = go_ahead(editor, asked)
    editor.type(BEGUN)
    editor.saved()
    first = editor.page.url
    request.continue_()
    expect(editor.page).not_to_have_url(first)
    expect(editor.status).to_have_text("✓ Saved")
    expect(editor.subquestions).to_have_value(BEGUN)


def test_new_guidelines_come_before_the_reserved_chain(editor, asked, project, lead):
    request = go_ahead(editor, asked)
    publish(project, text="Be brief.", summary="Shorter.", based_on=1, by=lead)
    request.continue_()
    editor.page.wait_for_url("**/guidelines/")


def test_a_paused_round_does_not_serve_the_reserved_chain(editor, asked):
    request = go_ahead(editor, asked)
    set_state(Round.objects.get(), Round.State.PAUSED)
    request.continue_()
    expect(editor.page.get_by_text("is paused")).to_be_visible()


def test_a_note_is_counted_at_once_and_returned_work_comes_first(editor, asked, project, lead):
    request = go_ahead(editor, asked)
    send_note(Note(project=project, text="To all of you."), by=lead)
    request.continue_()
    expect(editor.page.locator("#feedback")).to_contain_text("1 unread")
    make.reviewed(Annotation.objects.get(), "returned")
    editor.mark_error("Nor can an emu fly.")
    editor.submit()
    next_request(editor).continue_()
    expect(editor.page.get_by_text("returned this to you")).to_be_visible()
    expect_the_first_chain(editor, asked)
