import pytest
from playwright.sync_api import expect

from annotation.models.annotations import Annotation, Dispute
from annotation.models.rounds import Skip
from annotation.rules.answers.kinds import AnswerKind
from tests import make
from tests.browser.editor import SUBQUESTION

pytestmark = pytest.mark.browser


def stored():
    return Annotation.objects.get().latest.content


def marked():
    return [(error.type, error.steps, error.description) for error in stored().errors]


def test_a_clean_chain_takes_three_keys(transactional_db, project, annotator, editor_of):
    make.open_round(project, [make.chain(project, answer="no"), make.chain(project)])
    editor = editor_of(annotator)
    editor.pass_chain()
    editor.submit_and_go_on()
    assert len(editor.keys) == 3
    expected = make.clean("no")
    expected.correction.text = make.TEXT.replace("yes", "no")
    assert stored() == expected
    expect(editor.subquestions).to_be_focused()
    expect(editor.subquestions).to_be_empty()


def test_one_error_takes_five_keys_and_one_request(editor):
    with editor.page.expect_response("**/reserve/"):
        editor.mark_error()
    expect(editor.added).to_have_text(["Except penguins.", "no"])
    editor.saved()
    requests = []
    editor.page.on("request", lambda request: requests.append(request.url))
    editor.submit_and_go_on()
    assert (len(editor.keys), len(requests)) == (5, 1)
    assert marked() == [("factual_error", [2], "Penguins are birds that cannot fly.")]
    assert stored().correction.model_dump() == {
        "answer": "no",
        "steps": [make.STEPS[0], "All birds can fly. Except penguins."],
        "text": "Penguins are birds.\nAll birds can fly. Except penguins.\nThe answer is no.",
    }
    expect(editor.page.locator("#progress")).to_contain_text("1 of 3")


def test_errors_go_on_the_answer_a_span_and_the_whole_chain_and_share_a_step(editor):
    editor.mark_error("One about the second step.")
    for keys, description in [
        (["2", "i"], "Another about the second step."),
        (["0", "l"], "One about the answer itself."),
        (["1", "Shift+J", "m"], "One about both the steps."),
        (["w", "m"], "One about the whole chain."),
    ]:
        editor.press("Escape", *keys)
        editor.type(description)
    editor.submit_and_go_on()
    assert sorted(marked()) == [
        ("factual_error", [2], "One about the second step."),
        ("irrelevant_facts", [2], "Another about the second step."),
        ("logical_inconsistency", [0], "One about the answer itself."),
        ("missing_facts", [], "One about the whole chain."),
        ("missing_facts", [1, 2], "One about both the steps."),
    ]


def test_a_repeated_step_is_reached_and_rewritten(transactional_db, project, annotator, editor_of):
    again = "Penguins are birds, " * 8 + "and birds fly."
    make.open_round(project, [make.chain(project, steps=[again] * 12)])
    editor = editor_of(annotator, stops_the_clock=True)
    editor.press("Tab", "1", "Shift+Digit2")
    expect(editor.page.locator(".step.selected")).to_have_count(2)
    editor.press("3", "i", "Enter", "Control+a")
    editor.type("Not all.")
    expect(editor.correction(3)).to_have_value("Not all.")
    editor.press("Escape", "t")
    whole = "\n".join([again] * 2 + ["Not all."] + [again] * 9 + ["The answer is yes."])
    expect(editor.whole_text).to_have_value(whole)
    editor.press("Control+a", "Delete")
    expect(editor.whole_text).to_be_empty()


def test_only_the_last_choice_is_stored(editor):
    editor.mark_error()
    editor.press("Escape", "f", "m", "Escape", "m", "f", "Escape", "a", "a")
    editor.submit_and_go_on()
    assert marked() == [("factual_error", [2], "Penguins are birds that cannot fly.")]
    assert stored().correction.answer == "no"


def test_a_plain_key_never_acts_in_a_text_field(editor):
    keys = "fmilnsdaqecwjkvtph 012 ?+"
    editor.type(keys)
    editor.press("Tab", "1", "f")
    editor.type(keys)
    editor.press("Enter")
    editor.type(keys)
    expect(editor.subquestions).to_have_value(keys)
    expect(editor.descriptions).to_have_value(keys)
    expect(editor.correction(1)).to_have_value(f"{make.STEPS[0]}{keys}")
    assert len(editor.edited()) == 1
    expect(editor.page.locator("dialog[open], #no-error[aria-pressed=true]")).to_have_count(0)


def test_the_keys_and_the_definitions_are_a_key_away(editor, project):
    editor.press("Tab", "?")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Skip this chain")
    editor.press("Escape", "d")
    missing = project.types["missing_facts"]
    expect(editor.page.get_by_role("dialog")).to_contain_text(missing.definition)
    expect(editor.page.get_by_role("dialog")).to_contain_text(missing.example)


def test_single_keys_can_be_turned_off(editor):
    editor.press("Tab", "?")
    editor.page.get_by_label("Let single keys act").uncheck()
    editor.page.reload()
    editor.ready().press("Tab", "n")
    expect(editor.page.locator("#no-error")).to_have_attribute("aria-pressed", "false")


def test_reset_brings_the_chain_back_and_can_be_undone(editor):
    editor.mark_error()
    editor.page.get_by_role("button", name="Reset all").click()
    expect(editor.correction(2)).to_have_value(make.STEPS[1])
    expect(editor.page.get_by_role("radio", name="Yes", exact=True)).to_be_checked()
    editor.page.get_by_role("button", name="Undo the reset").click()
    expect(editor.added.first).to_contain_text("Except penguins.")


def test_a_check_blocks_and_takes_you_there_and_another_asks_and_flags(editor):
    editor.type(SUBQUESTION)
    editor.press("Tab", "2", "f")
    editor.type("Wrong.")
    editor.submit()
    expect(editor.findings).to_contain_text("Edit the correction")
    expect(editor.correction(2)).to_be_focused()
    editor.press("Escape", "a")
    editor.submit()
    expect(editor.findings).to_contain_text("only a few words")
    expect(editor.descriptions).to_be_focused()
    assert not Annotation.objects.exists()
    editor.submit_and_go_on()
    assert Annotation.objects.get().flags == ["thin_description"]


@pytest.fixture
def at_odds(transactional_db, project, annotator, editor_of):
    """The editor after a blind submit that passed a wrong answer."""
    question = make.question(project, facts=["Penguins only swim."])
    make.open_round(project, [make.chain(project, question), make.chain(project)])
    # However slow the reply, it then counts as one that came at once.
    editor = editor_of(annotator, stops_the_clock=True)
    editor.pass_chain()
    assert "only swim" not in editor.page.content()
    editor.submit()
    expect(editor.page.locator("#reference")).to_contain_text("Penguins only swim.")
    return editor


def test_the_reference_shows_after_the_blind_submit_and_a_revision_follows(at_odds):
    at_odds.press("2", "f")
    at_odds.type("Penguins are birds that cannot fly.")
    at_odds.press("Shift+Enter")
    at_odds.submit_and_go_on()
    revisions = Annotation.objects.get().revisions.order_by("number")
    assert [(each.saw_reference, each.flags) for each in revisions] == [
        (False, ["answer_disagrees", "wrong_answer_passed"]),
        (True, []),
    ]


def test_the_reference_can_be_disputed(at_odds, annotator):
    at_odds.press("x")
    at_odds.type("One flew in a film.")
    at_odds.submit_and_go_on()
    assert Dispute.objects.get().reason == "One flew in a film."
    assert annotator.drafts.get(annotation__isnull=False).work is None


def test_one_can_leave_it_flagged(at_odds):
    at_odds.go_on(lambda: at_odds.press("g"))
    assert "answer_disagrees" in Annotation.objects.get().flags


def test_a_skip_takes_a_reason(editor):
    editor.go_on(lambda: editor.press("Tab", "s", "2"))
    assert Skip.objects.get().reason == "unreadable_chain"


def test_my_work_reopens_an_annotation(editor):
    asked = editor.question.inner_text()
    editor.mark_error()
    editor.submit_and_go_on()
    editor.page.get_by_role("link", name="My work").click()
    editor.page.get_by_role("link", name=asked).click()
    editor.ready().descriptions.fill("Emus cannot fly either, for one.")
    editor.submit_and_go_on()
    assert marked() == [("factual_error", [2], "Emus cannot fly either, for one.")]


@pytest.mark.parametrize(
    ("kind", "choices", "wrong", "keys", "right"),
    [
        (AnswerKind.CHOICE, ["Emu", "Gull", "Kiwi"], "Emu", ["ArrowDown"], "Gull"),
        (AnswerKind.NUMBER, [], "7", ["-", "1", ".", "5"], "-1.5"),
        (AnswerKind.TEXT, [], "Emu", ["G", "u", "l", "l"], "Gull"),
    ],
)
def test_the_answer_has_a_control_of_its_kind(
    transactional_db, editor_of, kind, choices, wrong, keys, right
):
    project = make.project(kind=kind, wants_subquestions=False)
    question = make.question(project, reference=right, choices=choices)
    make.open_round(project, [make.chain(project, question, answer=wrong)])
    editor = editor_of(make.annotator(project))
    editor.press("0", "l")
    editor.type("The answer does not follow.")
    editor.press("Shift+Enter", *keys)
    editor.submit_and_go_on()
    assert stored().correction.answer == right


def test_markup_is_text_and_a_line_end_in_a_step_is_kept(
    transactional_db, project, annotator, editor_of
):
    markup = '</textarea><img src=x onerror="alert(1)"><b>bold</b>'
    steps = ["Penguins\nare birds.", markup]
    make.open_round(project, [make.chain(project, make.question(project, markup), steps=steps)])
    editor = editor_of(annotator)
    expect(editor.question).to_have_text(markup)
    assert [editor.step(n).locator(".text").text_content() for n in (1, 2)] == steps
    editor.mark_error(f"It says {markup}")
    editor.page.reload()
    expect(editor.descriptions).to_have_value(f"It says {markup}")
    expect(editor.page.locator("img")).to_have_count(0)
    editor.submit_and_go_on()
    assert stored().correction.steps[0] == "Penguins\nare birds."


def test_a_cold_page_is_at_most_150_kb_in_6_requests(round, annotator, editor_of, page_of):
    address = editor_of(annotator).page.url
    page, responses = page_of(annotator.user), []
    page.on("response", lambda response: responses.append(response))
    page.goto(address, wait_until="networkidle")
    assert 3 < len(responses) <= 6
    assert sum(len(response.body()) for response in responses) <= 150_000


def test_a_disputes_reason_survives_a_reload_and_another_submit(at_odds):
    at_odds.press("x")
    at_odds.type("One flew in a film.")
    at_odds.page.reload()
    reason = at_odds.page.get_by_label("Tell the leads why")
    expect(reason).to_be_visible()
    at_odds.subquestions.fill("Which ones do?")
    with at_odds.page.expect_response("**/submit/"):
        at_odds.submit()
    expect(at_odds.page.locator("#reference")).to_be_focused()
    expect(reason).to_have_value("One flew in a film.")


def test_going_on_from_returned_work_leads_to_another_chain(at_odds):
    make.reviewed(Annotation.objects.get(), "returned")
    at_odds.page.reload()
    at_odds.ready().go_on(lambda: at_odds.press("g"))
    assert Annotation.objects.get().state == "submitted"


def test_with_errors_alone_a_verdict_is_one_key_and_a_wrong_step_three(
    transactional_db, project, annotator, editor_of
):
    make.asks_for(project, "errors")
    steps = [f"Step {n} holds." for n in range(1, 16)]
    make.open_round(project, [make.chain(project, answer="no", steps=steps) for _ in range(4)])
    editor = editor_of(annotator, stops_the_clock=True)
    expect(editor.page.locator("textarea, [name=answer]").filter(visible=True)).to_have_count(0)
    for keys in (["n"], ["7", "f", "Enter"], ["1", "2", "Shift+L"]):
        editor.go_on(lambda keys=keys: editor.press(*keys))
    latest = [each.latest for each in Annotation.objects.order_by("pk")]
    assert [(each.error_types, each.first_wrong_step) for each in latest] == [
        ([], None),
        (["factual_error"], 7),
        (["logical_inconsistency"], 12),
    ]
    assert [(each.content.correction, each.flags) for each in latest] == [(None, [])] * 3


def test_with_a_correction_alone_an_edit_is_the_verdict(round, project, annotator, editor_of):
    make.asks_for(project, "correction")
    editor = editor_of(annotator)
    editor.press("n", "2", "f", "Shift+Enter")
    editor.type(" Except penguins.")
    editor.submit_and_go_on()
    assert marked() == [("corrected_step", [2], "")]


def test_an_error_type_keeps_its_shortcut_and_the_command_takes_another(
    round, project, annotator, editor_of
):
    project.error_types.filter(key="missing_facts").update(shortcut="t")
    editor = editor_of(annotator)
    editor.press("Tab", "1", "t")
    expect(editor.descriptions).to_be_focused()
    expect(editor.page.get_by_role("button", name="Edit as one text Z")).to_be_visible()
    editor.press("Escape", "z")
    expect(editor.whole_text).to_be_focused()
