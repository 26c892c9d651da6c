"""A crowd worker's whole path, from the platform's link to their code."""

import pytest
from playwright.sync_api import expect

from annotation.services.crowd.pay import all_records
from tests.browser.editor import Editor, click
from tests.crowds import address, with_a_test

pytestmark = pytest.mark.browser


def annotate(editor, progress, description):
    expect(editor.page.locator("#progress")).to_have_text(progress)
    editor.ready().mark_error(description)
    editor.submit_and_go_on()


def test_a_worker_qualifies_comes_back_after_a_restart_and_gets_their_code(
    live_server, transactional_db, project, new_page
):
    crowd = with_a_test(project, chains_per_worker=3)
    link = address(crowd, "5f2b9c0e") + "&STUDY_ID=60aa&SESSION_ID=61bb"
    page = new_page(base_url=live_server.url)
    page.goto(link)
    click(page, "Start")
    click(page, "I have read them")
    editor = Editor(page).ready()
    annotate(editor, "0 of 1", "Penguins are birds that cannot fly.")
    annotate(editor, "0 of 3", "A kiwi is a bird, and it only walks.")
    expect(page.locator("#progress")).to_have_text("1 of 3")
    editor.saved()

    # A restart keeps only the cookies that have a date.
    kept = [cookie for cookie in page.context.cookies() if cookie["expires"] > 0]
    page.close()
    page = new_page(base_url=live_server.url)
    page.context.add_cookies(kept)
    page.goto(link)
    editor = Editor(page)
    annotate(editor, "1 of 3", "Emus show that some birds stay on the ground.")
    annotate(editor, "2 of 3", "No ostrich has ever taken to the air.")

    expect(page.locator("#code")).to_have_text("DONE42")
    expect(page.get_by_role("link", name="Return to the platform")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=DONE42"
    )
    [record] = all_records(crowd)
    assert (record.status, record.chains, record.qualification_right) == ("completed", 3, 1)
    assert crowd.round.assignments.exclude(annotator=None).count() == 3
