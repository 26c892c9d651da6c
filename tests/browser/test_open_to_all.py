"""WCAG 2.2 AA as far as axe can tell, a phone's width, and scripts other than Latin."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotation.models.annotations import Annotation
from tests import make
from tests.generation.fakes import work_through
from tests.pages import busy_site
from tests.training import scripted
from training.services.tryouts import start_tryout

pytestmark = pytest.mark.browser

PHONE = {"width": 390, "height": 800}
RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


def faults(page):
    # Or axe would take a button that is half scrolled under the bar for one that is too small.
    page.evaluate("document.querySelector('.bar')?.style.setProperty('position', 'static')")
    options = {"runOnly": RULES, "resultTypes": ["violations"]}
    violations = Axe().run(page, options=options).response["violations"]
    found = [(each["id"], node["html"][:120]) for each in violations for node in each["nodes"]]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append(("scrolls sideways", ""))
    return found


def test_the_audit_can_fail(new_page):
    page = new_page(viewport=PHONE)
    page.set_content('<p style="color: #ddd; width: 500px">Faint and wide</p><input>')
    assert {"color-contrast", "label", "scrolls sideways"} <= dict(faults(page)).keys()


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_any_state_of_the_editor(round, annotator, editor_of, scheme):
    editor = editor_of(annotator, color_scheme=scheme)
    editor.page.route("**/reserve/", lambda route: route.fulfill(status=204))
    assert faults(editor.page) == []
    for dialog in "?ds":
        editor.press("Escape", dialog)
        expect(editor.page.get_by_role("dialog")).to_be_visible()
        assert faults(editor.page) == []
        editor.press("Escape")

    editor.subquestions.focus()
    editor.mark_error("Wrong.")
    editor.press("Escape", "a")
    editor.submit()
    expect(editor.findings).to_contain_text("only a few words")
    assert faults(editor.page) == []
    editor.submit()
    expect(editor.page.locator("#reference")).to_be_visible()
    editor.press("x")
    assert faults(editor.page) == []


@pytest.mark.slow
def test_axe_finds_nothing_on_any_page_of_a_dark_phone(transactional_db, project, page_of):
    site, found = busy_site(project), {}
    for user, pages in [(site.lead, site.lead_pages), (site.annotator.user, site.annotator_pages)]:
        page = page_of(user, viewport=PHONE, color_scheme="dark")
        for address in pages:
            page.goto(address)
            found[address] = faults(page)
    assert {address: each for address, each in found.items() if each} == {}


@pytest.mark.slow
def test_axe_finds_nothing_in_a_run_or_its_reports(
    transactional_db, project, ml, page_of, monkeypatch
):
    scripted.engines(monkeypatch)
    finished_run = scripted.finished_runs(project)
    scripted.evaluated(finished_run("refinement"))
    report = [scripted.evaluated(finished_run(seed=seed)) for seed in (0, 1)][-1]
    work_through(start_tryout(run=report.run, question="Can an emu swim?", by=None).job)
    run, found = report.run.get_absolute_url(), {}
    models, page = "/p/trivia/models/", page_of(ml, viewport=PHONE, color_scheme="dark")
    for address in [models, f"{models}compare/", run, f"{run}try/", report.get_absolute_url()]:
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        found[address] = faults(page)
    assert {address: each for address, each in found.items() if each} == {}


def test_the_last_of_40_steps_is_reached_on_a_phone(
    transactional_db, project, annotator, editor_of
):
    steps = [f"Step {n} has a {'long' * 30} word in it." for n in range(1, 41)]
    make.open_round(project, [make.chain(project, steps=steps)])
    editor = editor_of(annotator, viewport=PHONE, stops_the_clock=True)
    editor.type("How long?")
    editor.press("Tab", "4", "0", "f")
    editor.type("The word is not that long.")
    bar, description = (
        editor.page.locator(".bar").bounding_box(),
        editor.descriptions.bounding_box(),
    )
    assert 0 < description["y"] < bar["y"] - description["height"]
    editor.page.clock.resume()
    assert faults(editor.page) == []
    editor.press("Shift+Enter")
    editor.type(" Or not.")
    editor.submit_and_go_on()
    content = Annotation.objects.get().latest.content
    assert (content.errors[0].steps, content.correction.steps[39][-7:]) == ([40], "Or not.")


@pytest.mark.parametrize(
    ("asked", "step", "added", "description", "direction"),
    [
        ("هل تطير البطاريق؟", "كل الطيور تطير", " تقريبا", "البطاريق طيور لا تطير أبدا", "rtl"),
        ("企鹅会飞吗？", "所有的鸟都会飞", "除了企鹅", "企鹅是不会飞的鸟类", "ltr"),
    ],
)
def test_right_to_left_and_cjk_text(
    transactional_db, project, annotator, editor_of, asked, step, added, description, direction
):
    make.open_round(project, [make.chain(project, make.question(project, asked), steps=[step])])
    editor = editor_of(annotator, viewport=PHONE)
    editor.type(asked)
    editor.press("Tab", "1", "f")
    editor.type(description)
    editor.press("Shift+Enter")
    editor.type(added)
    expect(editor.added.first).to_have_text(added.strip())
    for part in (editor.question, editor.descriptions, editor.correction(1)):
        expect(part).to_have_css("direction", direction)
    editor.submit_and_go_on()
    annotation = Annotation.objects.get()
    assert (annotation.flags, annotation.latest.content.correction.steps) == ([], [step + added])
