import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.models.annotations import Annotation
from annotation.models.notes import Note
from annotation.models.review import Verdict
from annotation.services.assignments import release
from annotation.services.guidelines import mark_read, publish
from annotation.services.notes import reply, send_note
from annotation.services.review.references import settle_reference
from annotation.services.review.writes import review
from tests import make

ANNOTATE = "/p/trivia/annotate/"
HTMX = {"HX-Request": "true"}


@pytest.fixture
def client(annotator, signed_in):
    mark_read(annotator, 1)
    return signed_in(annotator.user)


def send(client, route, draft, content=None, **data):
    data["save"] = make.save(draft, content).model_dump_json()
    return client.post(reverse(route, args=["trivia", draft.key]), data, headers=HTMX)


@pytest.mark.parametrize("gold_every", [None, 2])
def test_submit_and_next_is_at_most_20_statements(project, annotator, client, gold_every):
    make.gold(project, 3)
    make.open_round(project, 6, annotators_per_chain=2, gold_every=gold_every)
    for _ in range(5):
        draft = make.draft(annotator)
        with CaptureQueriesContext(connection) as statements:
            response = send(client, "submit", draft)
        assert make.draft(annotator).chain.question.text in response.text
        assert len(statements) <= 20
    assert Annotation.objects.filter(annotator=annotator).count() == 5


def test_the_reference_stays_out_until_a_submit_disagrees(project, annotator, client):
    question = make.question(project, facts=["Penguins only swim."])
    make.open_round(project, [make.chain(project, question)])
    assert "only swim" not in client.get(ANNOTATE).text
    held_up = make.clean()
    held_up.subquestions = []
    assert "reference" not in send(client, "submit", make.draft(annotator), held_up).text
    assert "only swim" in send(client, "submit", make.draft(annotator), make.clean()).text


def test_a_project_can_keep_the_reference_and_its_flags_hidden(project, annotator, client):
    project.reveals_reference = False
    project.save()
    make.open_round(project, [make.chain(project, make.question(project, facts=["Only swim."]))])
    draft = make.draft(annotator)
    assert send(client, "submit", draft, make.clean())["HX-Redirect"] == ANNOTATE
    assert "answer_disagrees" in Annotation.objects.get().flags
    for address in (draft.get_absolute_url(), "/p/trivia/my-work/"):
        assert not re.search("Only swim|⚑", client.get(address).text)


def test_no_page_shows_a_peers_work_in_an_open_round(project, annotator, client, lead):
    make.open_round(project, 2, annotators_per_chain=2)
    peer = make.annotator(project)
    theirs = make.submitted(peer, make.flawed(description="A peer wrote these secret words."))
    review(theirs, revision=1, verdict=Verdict.RETURNED, comment="A secret comment.", by=lead)
    to_all = send_note(Note(project=project, text="To all of you."), by=lead)
    reply(to_all, annotator=peer, text="A secret reply.", by=peer.user)
    own = make.submitted(annotator)
    assert own.chain == theirs.chain

    waiting = {ANNOTATE, theirs.draft.get_absolute_url(), f"/p/trivia/my-work/{theirs.draft.key}/"}
    waiting |= {theirs.get_absolute_url(), theirs.chain.get_absolute_url()}
    waiting |= {note.get_absolute_url() for note in project.notes.all()}
    seen = set()
    while waiting:
        seen.add(address := waiting.pop())
        text = client.get(address, follow=True).text
        assert "secret" not in text, address
        assert peer.user.username not in text, address
        waiting |= set(re.findall(r'href="(/p/[^"]*)"', text)) - seen
    assert own.draft.get_absolute_url() in seen


def test_a_gold_chain_looks_like_any_other(project, annotator, client):
    make.gold(project, 2)
    make.open_round(project, 4, gold_every=2)
    screens = {}
    for _ in range(4):
        draft = make.draft(annotator)
        page = client.get(ANNOTATE).text
        after = send(client, "submit", draft)
        assert "gold" not in (page + after.text + client.get("/p/trivia/my-work/").text).lower()
        screens[draft.purpose] = re.sub(r"\d+", "0", page.replace(str(draft.key), ""))
    assert screens["gold"] == screens["data"]


def test_new_guidelines_come_before_the_next_chain(project, annotator, client, lead):
    make.open_round(project)
    draft = make.draft(annotator)
    publish(project, text="Be brief.", summary="Shorter.", based_on=1, by=lead)
    assert send(client, "submit", draft)["HX-Redirect"] == "/p/trivia/guidelines/"
    assert client.get(ANNOTATE).url == "/p/trivia/guidelines/"
    client.post("/p/trivia/guidelines/2/read/")
    assert 'id="workspace"' in client.get(ANNOTATE).text


def test_an_empty_queue_says_why(project, client):
    assert "No round is open" in client.get(ANNOTATE).text


def test_reviewed_work_opens_to_be_read_only(project, annotator, client, lead):
    make.open_round(project)
    own = make.submitted(annotator)
    review(own, revision=1, verdict=Verdict.ACCEPTED, by=lead)
    assert "no longer be changed" in client.get(own.draft.get_absolute_url(), follow=True).text


@pytest.mark.parametrize("save", ["", "{", '{"tab": "a", "base": -1, "version": 0}'])
def test_a_save_that_cannot_be_read_is_refused(project, annotator, client, save):
    make.open_round(project)
    response = client.post(
        reverse("save", args=["trivia", make.draft(annotator).key]), {"save": save}
    )
    assert response.status_code == 409
    assert response.json()["message"].startswith("This cannot be saved.")


@pytest.mark.parametrize(("reason", "cause"), [(" ", "Say why"), ("a\0b", "Null characters")])
def test_a_dispute_needs_a_reason_that_can_be_stored(project, annotator, client, reason, cause):
    make.open_round(project)
    draft = make.submitted(annotator, make.clean()).draft
    assert cause in send(client, "dispute", draft, make.clean(), reason=reason).json()["message"]


def test_the_cached_parts_follow_the_error_types_and_the_draft(project, annotator, client):
    make.open_round(project)
    assert "Skip this chain" in client.get(ANNOTATE, follow=True).text

    project.error_types.filter(pk=project.error_types.first().pk).update(definition="<Reworded>")
    # On its button, and in the definitions.
    assert client.get(ANNOTATE, follow=True).text.count("&lt;Reworded&gt;") == 2
    submitted = make.submitted(annotator).draft
    assert "Skip this chain" not in client.get(submitted.get_absolute_url()).text


@pytest.mark.parametrize("route", ["dispute", "hand_in"])
def test_going_on_from_returned_work_hands_it_in_again(project, annotator, client, route):
    make.open_round(project)
    own = make.submitted(annotator, make.clean())
    make.reviewed(own, Verdict.RETURNED)
    draft = make.draft(annotator)
    assert "Hand it in unchanged" in client.get(ANNOTATE).text
    for _ in range(2):
        draft.refresh_from_db()
        response = send(client, route, draft, make.flawed(), reason="They do fly.")
        assert response["HX-Push-Url"] == make.draft(annotator).get_absolute_url()
    assert make.draft(annotator) != draft
    own = Annotation.objects.get()
    assert (own.state, own.latest.number, own.error_types) == ("submitted", 2, [])
    assert own.draft.work["errors"], "Edits that were not submitted stay in the draft."


def test_an_annotator_sees_their_dispute_and_how_it_stands(project, annotator, client, lead):
    make.open_round(project)
    own = make.submitted(annotator, make.clean())
    send(client, "dispute", own.draft, make.clean(), reason="One flew <once>.")
    page = client.get(own.draft.get_absolute_url()).text
    assert "One flew &lt;once&gt;." in page
    assert "yet to settle" in page
    assert ">disputed<" in client.get("/p/trivia/my-work/").text
    settle_reference(own.chain.question, reference="no", reason="", by=lead)
    make.reviewed(own)
    assert "has settled it" in client.get(own.draft.get_absolute_url(), follow=True).text


def test_a_lost_lease_is_told_on_a_save_a_reload_and_the_next_visit(project, annotator, client):
    make.open_round(project)
    draft, taken = make.draft(annotator), "someone else has taken it"
    make.leases_expire()
    assert send(client, "save", draft).status_code == 204
    make.leases_expire()
    make.draft(make.annotator(project))
    assert taken in send(client, "save", draft).json()["message"]
    assert taken in client.get(draft.get_absolute_url()).text
    assert "no longer assigned to you" in client.get("/p/trivia/my-work/").text
    assert taken in client.get(ANNOTATE).text


def test_a_released_lease_that_nobody_took_is_not_lost(project, annotator, client):
    make.open_round(project)
    draft = make.draft(annotator)
    release(annotator.assignments.all())
    assert send(client, "save", draft).status_code == 204


def test_a_text_past_its_limit_is_named(project, annotator, client):
    make.open_round(project)
    work = {"errors": [{"type": "factual_error", "description": "x" * 100_001}]}
    save = json.dumps({"work": work, "tab": "a", "base": 0, "version": 1})
    address = reverse("save", args=["trivia", make.draft(annotator).key])
    message = client.post(address, {"save": save}).json()["message"]
    assert "A description has over 100,000 characters" in message


def test_a_long_chain_comes_with_a_screenful_rendered(project, annotator, client):
    steps = [f"So $x^{{{n}}}$ is {'very ' * 40}large." for n in range(300)]
    make.open_round(project, [make.chain(project, steps=steps)])
    assert 10 < client.get(ANNOTATE).text.count("<math") < 20
    reply = client.post("/p/trivia/render/", {"texts": json.dumps([steps[-1], "<b>"])})
    assert ("<mn>299</mn>" in reply.json()["html"][0], reply.json()["html"][1]) == (
        True,
        "&lt;b&gt;",
    )
    for texts in ("{", json.dumps(["a"] * 101), json.dumps(["a" * 60_000] * 2)):
        assert client.post("/p/trivia/render/", {"texts": texts}).status_code == 409


def test_a_submit_that_names_the_reserved_chain_brings_the_one_after(project, annotator, client):
    make.open_round(project, 6)
    draft = make.draft(annotator)
    reserve = reverse("reserve", args=["trivia", draft.key])
    assert "1 of 6" in client.post(reserve).text
    second, content = annotator.drafts.latest("pk"), make.flawed()
    for _ in range(2):
        response = send(client, "submit", draft, content, showing=second.key)
        third = annotator.drafts.latest("pk")
        assert third.chain.question.text in response.text
        assert (response["Chainmark-Reserved"], annotator.drafts.count()) == ("true", 3)
        assert "2 of 6" in response.text
    assert make.draft(annotator) == second
    assert client.post(reserve).status_code == 204
    assert send(client, "submit", second, showing="the next").status_code == 409


def test_a_chain_reserved_in_the_next_round_counts_none_of_this_one(project, annotator, client):
    make.open_round(project, 1), make.open_round(project, 4)
    assert (
        "0 of 4" in client.post(reverse("reserve", args=["trivia", make.draft(annotator).key])).text
    )
