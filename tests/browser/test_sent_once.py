import pytest
from playwright.sync_api import expect

from tests import make

pytestmark = pytest.mark.browser


def test_a_double_click_accepts_one_annotation_and_a_cancelled_dialog_still_sends(
    round, project, annotator, lead, page_of
):
    for _ in range(3):
        make.submitted(annotator)
    page = page_of(lead)
    page.goto("/p/trivia/review/")
    with page.expect_navigation():
        page.get_by_role("button", name="Accept").click()
    # The second click of the pair, which a quick reply has put on the next annotation.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

    page.keyboard.press("x")
    page.get_by_role("button", name="Cancel").click()
    page.keyboard.press("x")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Rejected")
    states = project.annotations.values_list("state", flat=True)
    assert sorted(states) == ["accepted", "rejected", "submitted"]


def test_a_form_that_is_on_its_way_is_not_sent_again(transactional_db, annotator, lead, page_of):
    page = page_of(lead)
    page.goto("/p/trivia/feedback/new/")
    page.get_by_label("Note").fill("Once is enough.")
    stopped = page.locator("main form").evaluate("""(form) => {
        const stopped = [];
        addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
        form.requestSubmit();
        form.requestSubmit();
        return stopped;
    }""")
    assert stopped == [False, True]
    expect(page.locator("#receipts")).to_be_visible()
