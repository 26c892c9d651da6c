"""Whatever goes wrong, what was typed is still there."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from annotation.models.annotations import Annotation, Revision
from annotation.models.editor import Draft
from annotation.models.rounds import Assignment
from annotation.services.projects import set_roles
from tests import make
from tests.browser.editor import SUBQUESTION, Editor
from tests.processes import eventually

pytestmark = pytest.mark.browser

SAVE, SUBMIT = "**/save/", "**/submit/"


def expect_the_work(editor):
    expect(editor.subquestions).to_have_value(SUBQUESTION)
    expect(editor.descriptions).to_have_value("Penguins are birds that cannot fly.")
    expect(editor.correction(2)).to_have_value(f"{make.STEPS[1]} Except penguins.")
    assert len(editor.edited()) == 1
    expect(editor.page.get_by_role("radio", name="No", exact=True)).to_be_checked()


@pytest.fixture
def editor(editor):
    """Each submit here waits for its reply. test_reserved.py has those that do not."""
    editor.page.context.route("**/reserve/", lambda route: route.fulfill(status=204))
    return editor


@pytest.fixture
def timed(round, annotator, editor_of):
    """The editor, on a clock that only the test moves."""
    return editor_of(annotator, stops_the_clock=True)


def expire_leases():
    Assignment.objects.exclude(annotator=None).update(leased_until=timezone.now() - timedelta(1))


def begun():
    """The draft of the chain that was shown first. Another may be reserved."""
    return Draft.objects.earliest("pk")


def test_typing_is_saved_each_30_seconds_and_after_a_pause_of_10(timed):
    saves = []
    timed.page.on("request", lambda it: it.url.endswith("/save/") and saves.append(it))
    for letter in "Which?":
        timed.type(letter)
        expect(timed.status).to_have_text("✓ Kept here")
        timed.page.clock.run_for(5_000)
    expect(timed.status).to_have_text("✓ Saved")
    assert (len(saves), begun().work["subquestions"]) == (1, ["Which?"])
    timed.type("?")
    timed.page.clock.run_for(10_000)
    expect(timed.status).to_have_text("✓ Saved")
    assert (len(saves), begun().work["subquestions"]) == (2, ["Which??"])


@pytest.mark.parametrize("cause", ["hidden", "no room", "too large to send on leaving"])
def test_a_save_does_not_wait_if_the_browser_may_be_its_only_hope(timed, cause):
    text = "x " * (40_000 if cause.startswith("too large") else 1)
    if cause == "no room":
        timed.page.evaluate("void (Storage.prototype.setItem = () => { throw new Error() })")
    timed.subquestions.fill(text)
    if cause == "hidden":
        timed.set_hidden(True)
    timed.page.clock.run_for(1_000)
    expect(timed.status).to_have_text("✓ Saved")
    assert begun().work["subquestions"] == [text]


def test_whoever_comes_back_to_a_lost_chain_is_told_before_they_type(timed, project):
    with timed.page.expect_request_finished():
        timed.set_hidden(True)
    timed.page.clock.fast_forward(3_600_000)
    expire_leases()
    make.draft(make.annotator(project))
    timed.set_hidden(False)
    timed.page.clock.run_for(1_000)
    expect(timed.trouble.get_by_text("someone else has taken it")).to_be_visible()


def test_a_reload_before_any_save_has_arrived(editor):
    editor.page.context.route(SAVE, lambda route: route.abort())
    editor.mark_error()
    editor.page.reload()
    expect_the_work(editor)


@pytest.mark.parametrize("is_all_saved", [True, False])
def test_a_reload_whose_page_a_save_overtakes(editor, is_all_saved):
    page = editor.page
    rendered_before = page.request.get(page.url)
    editor.mark_error()
    editor.saved()
    if not is_all_saved:
        page.context.route(SAVE, lambda route: route.abort())
        editor.type(" And emus.")
    correction = editor.correction(2).input_value()
    page.route(page.url, lambda route: route.fulfill(response=rendered_before))
    page.reload()
    expect(editor.correction(2)).to_have_value(correction)
    page.context.unroute(SAVE)
    editor.submit_and_go_on()
    assert Annotation.objects.get().latest.content.correction.steps == [make.STEPS[0], correction]
    assert page.evaluate("Object.keys(localStorage)") == []


def test_saved_work_gives_way_to_later_work_from_another_computer(editor, annotator, editor_of):
    editor.type("First?")
    editor.saved()
    elsewhere = editor_of(annotator)
    elsewhere.subquestions.fill("Second?")
    elsewhere.saved()
    editor.page.reload()
    expect(editor.subquestions).to_have_value("Second?")
    expect(editor.page.locator("#leftover")).to_be_hidden()


def test_a_closed_tab_and_then_another_computer(editor, annotator, editor_of):
    browser, address = editor.page.context, editor.page.url
    browser.route(SAVE, lambda route: route.abort())
    editor.mark_error()
    editor.page.close()
    browser.unroute(SAVE)
    reopened = Editor(browser.new_page())
    reopened.page.goto(address)
    expect_the_work(reopened)
    reopened.saved()
    expect_the_work(editor_of(annotator))


def test_the_network_down_and_back(editor):
    editor.page.context.set_offline(True)
    editor.mark_error()
    editor.turn_away()
    expect(editor.trouble.get_by_text("cannot be reached")).to_be_visible()
    editor.submit()
    expect(editor.findings).to_contain_text("try again")
    editor.page.context.set_offline(False)
    editor.saved()
    assert begun().work["correction"]["answer"] == "no"
    editor.submit_and_go_on()
    assert Annotation.objects.count() == 1


@pytest.mark.parametrize("was_stored", [False, True])
def test_a_500_keeps_the_text_and_the_retry_stores_one_annotation(editor, was_stored):
    def fail(route):
        if was_stored:
            route.fetch()
        route.fulfill(status=500, body="<h1>Server error</h1>")

    editor.page.route(SUBMIT, fail, times=1)
    editor.mark_error()
    editor.submit()
    expect(editor.findings).to_contain_text("try again")
    expect_the_work(editor)
    assert Annotation.objects.exists() == was_stored
    editor.submit_and_go_on()
    assert Revision.objects.count() == 1


def test_an_expired_sign_in_comes_back_to_the_same_chain_and_text(editor, annotator):
    asked = editor.question.inner_text()
    Session.objects.all().delete()
    editor.mark_error()
    editor.turn_away()
    expect(editor.trouble.get_by_text("You are signed out")).to_be_visible()
    editor.submit()
    editor.page.locator("[name=login]").fill(annotator.user.username)
    editor.page.locator("[name=password]").fill(make.PASSWORD)
    editor.press("Enter")
    expect(editor.question).to_have_text(asked)
    expect_the_work(editor)
    editor.submit_and_go_on()
    assert Annotation.objects.count() == 1


def test_an_expired_lease_that_nobody_took(editor):
    editor.mark_error()
    editor.saved()
    expire_leases()
    editor.submit_and_go_on()
    assert Annotation.objects.count() == 1


def test_an_expired_lease_that_someone_took_says_so_and_keeps_the_draft(editor, project):
    editor.mark_error()
    editor.saved()
    expire_leases()
    make.draft(make.annotator(project))
    editor.submit()
    expect(editor.trouble).to_contain_text("someone else has taken it")
    expect_the_work(editor)
    assert not Annotation.objects.exists()
    assert begun().work["subquestions"] == [SUBQUESTION]


@pytest.mark.parametrize(("choice", "kept"), [("Keep this one", "Second?"), ("Load", "First?")])
def test_of_two_tabs_the_stale_one_is_refused_and_chooses(editor, choice, kept):
    second = editor.another_tab()
    editor.type("First?")
    editor.saved()
    second.type("Second?")
    second.turn_away()
    expect(second.trouble).to_contain_text("changed in another tab")
    assert begun().work["subquestions"] == ["First?"]
    second.page.get_by_role("button", name=choice).click()
    expect(second.subquestions).to_have_value(kept)
    second.saved()
    assert begun().work["subquestions"] == [kept]


def test_an_autosave_after_the_submit_is_refused_and_says_so(editor):
    old = editor.another_tab()
    editor.mark_error()
    editor.submit_and_go_on()
    old.type("An old thought?")
    old.turn_away()
    expect(old.trouble).to_contain_text("has been submitted")
    annotation = Annotation.objects.get()
    assert (annotation.latest.content.subquestions, annotation.draft.work) == ([SUBQUESTION], None)


def test_a_double_submit_stores_one_and_leaves_the_next_chain_alone(editor):
    held = []
    editor.page.route(SUBMIT, lambda route: held.append(route))
    # With a chain reserved, the page would not wait. test_reserved.py covers that.
    editor.page.route("**/reserve/", lambda route: route.abort())
    editor.mark_error()
    editor.submit()
    editor.submit()
    editor.page.evaluate("document.querySelector('#workspace').requestSubmit()")
    eventually(lambda: editor.page.title() and held)
    editor.go_on(held[0].continue_)
    assert (len(held), Revision.objects.count(), Draft.objects.count()) == (1, 1, 2)
    expect(editor.findings).to_be_empty()


def test_back_shows_the_submitted_chain_and_forward_the_unfinished_one(editor):
    editor.mark_error()
    editor.submit_and_go_on()
    editor.type("The next one?")
    editor.go_on(editor.page.go_back)
    expect(editor.page.get_by_text("You have submitted this chain")).to_be_visible()
    expect_the_work(editor)
    editor.go_on(editor.page.go_forward)
    expect(editor.subquestions).to_have_value("The next one?")
    assert Revision.objects.count() == 1


def test_active_time_leaves_out_a_hidden_tab_and_a_reload_adds_nothing(timed):
    def work_for_30_seconds():
        for _ in range(3):
            timed.page.clock.fast_forward(10_000)
            timed.press("Shift")

    timed.mark_error()
    work_for_30_seconds()
    timed.set_hidden(True)
    timed.page.clock.fast_forward(600_000)
    timed.set_hidden(False)
    timed.page.reload()
    timed.ready()
    work_for_30_seconds()
    timed.submit_and_go_on()
    assert Revision.objects.get().active_ms == 60_000


def test_of_long_idleness_a_minute_counts(timed):
    timed.mark_error()
    timed.page.clock.fast_forward(3_600_000)
    timed.submit_and_go_on()
    assert Revision.objects.get().active_ms == 60_000


@pytest.mark.parametrize("is_saved", [True, False])
def test_descriptions_survive_no_error_or_unmarking_and_a_reload(editor, is_saved):
    if not is_saved:
        editor.page.context.route(SAVE, lambda route: route.abort())
    editor.mark_error()
    editor.press("Escape", "1", "m")
    editor.type("Unmarked, then wanted again.")
    editor.press("Escape", "m", "n")
    if is_saved:
        editor.saved()
        editor.page.add_init_script("localStorage.clear()")
    editor.page.reload()
    editor.ready().press("Tab", "n")
    expect_the_work(editor)
    editor.press("1", "m")
    expect(editor.descriptions.first).to_have_value("Unmarked, then wanted again.")


def test_a_lost_lease_is_told_while_typing(editor, project):
    expire_leases()
    make.draft(make.annotator(project))
    editor.type(SUBQUESTION)
    editor.turn_away()
    expect(editor.trouble.get_by_text("someone else has taken it")).to_be_visible()
    editor.saved()


@pytest.mark.parametrize(("roles", "cause"), [([], "been removed"), (["ml"], "no longer have")])
def test_a_removed_annotator_is_told_so_and_keeps_the_text(editor, annotator, roles, cause):
    set_roles(project=annotator.project, user=annotator.user, roles=roles)
    editor.mark_error()
    editor.turn_away()
    expect(editor.trouble.get_by_text(cause)).to_be_visible()
    with editor.page.expect_response(SUBMIT):
        editor.submit()
    expect(editor.page.locator("#workspace:not([inert])")).to_be_visible()
    expect(editor.findings).to_be_empty()
    set_roles(project=annotator.project, user=annotator.user, roles=["annotator"])
    editor.page.reload()
    expect_the_work(editor)


@pytest.mark.parametrize(
    ("lines", "cause"), [(1, "over 100,000 characters"), (3, "larger than the server accepts")]
)
def test_a_draft_past_a_limit_says_so_and_keeps_the_text(editor, lines, cause):
    text = "\n".join(["水" * 100_001] * lines)
    # Hidden, since to lay so much text out would take most of the test's time.
    editor.page.route(
        "**/chainmark.css", lambda route: route.fulfill(body="textarea{display:none}")
    )
    editor.page.reload()
    editor.ready().subquestions.evaluate(
        """(box, text) => {
          box.value = text;
          box.dispatchEvent(new Event("input", { bubbles: true }));
        }""",
        text,
    )
    expect(editor.trouble.get_by_text(cause)).to_be_visible()
    editor.page.reload()
    assert editor.ready().subquestions.input_value() == text


def test_work_that_release_1_0_0_left_in_the_browser_opens(
    transactional_db, project, annotator, editor_of
):
    steps = ["Penguins\n  are birds.", make.STEPS[1], "That is all."]
    make.open_round(project, [make.chain(project, steps=steps)])
    editor = editor_of(annotator)
    lines = ["Penguins are birds.", "", "Some fly.", "Not these.", "That is all."]
    work = make.flawed().model_dump() | {"correction": {"answer": "no", "steps": lines}}
    copy = {"work": work | {"no_error": False}, "tab": "old", "base": 0, "version": 4}
    editor.page.evaluate(
        "([key, copy]) => localStorage.setItem(key, JSON.stringify(copy))",
        [f"chainmark:{Draft.objects.get().key}:old", copy | {"active_ms": 5}],
    )
    editor.page.reload()
    assert editor.ready().edited() == ["Some fly.", "Not these."]
    editor.submit_and_go_on()
    assert Annotation.objects.get().latest.content.correction.steps == [steps[0], *lines[2:]]
