"""A project with something on every page, and the addresses of those pages."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.http import urlencode

from annotation.models.notes import Note
from annotation.models.review import Verdict
from annotation.models.rounds import Round
from annotation.services.annotations.work import Work
from annotation.services.editor.submit import dispute, skip
from annotation.services.guidelines import mark_read, pin, publish
from annotation.services.notes import reply, send_note
from annotation.services.review.writes import correct, review
from annotation.services.rounds.writes import create_qualification, set_state
from annotation.services.suggestions.writes import switch_on
from annotation.services.webhooks.writes import add_webhook, send_test
from tests import crowds, make
from tests.suggestions import suggest, suggester

# In every text that a person or a model wrote.
MARKUP = "<i id=leak>&amp;</i>"


@dataclass
class Site:
    lead: object
    annotator: object
    lead_pages: list[str]
    annotator_pages: list[str]


def _chain(project):
    question = make.question(project, f"{MARKUP} {project.chains.count()}?", facts=[MARKUP])
    fields = {"model": MARKUP, "text": MARKUP, "prompt": MARKUP, "settings": {"items": MARKUP}}
    return make.chain(project, question, steps=[f"{MARKUP}.", make.STEPS[1]], **fields)


def _content(type="factual_error", answer="no"):
    content = make.flawed(type, description=f"It is wrong to say {MARKUP}.", answer=answer)
    content.subquestions = [MARKUP]
    return content


def busy_site(project):
    lead = make.member(project, "lead", "ml")
    one, other = make.annotator(project), make.annotator(project)
    make.gold(project, 2)

    qualification = create_qualification(Round(project=project, pass_score=50), size=1)
    set_state(qualification, "open")
    make.submitted(one)
    set_state(qualification, "closed")

    pilot = make.open_round(
        project, [_chain(project) for _ in range(2)], kind="pilot", annotators_per_chain=2
    )
    accepted, corrected = (make.submitted(one, _content()) for _ in range(2))
    make.submitted(other, _content("missing_facts"))
    review(accepted, revision=1, verdict=Verdict.ACCEPTED, by=lead)
    correct(corrected, Work.of(_content("missing_facts")), revision=1, comment=MARKUP, by=lead)
    set_state(pilot, "closed")

    batch = make.open_round(project, [_chain(project) for _ in range(4)], name=MARKUP)
    crowd_worker = crowds.started(crowds.hire(batch))
    critic = suggester(project, MARKUP, guidelines_version=1)
    critic.examples.add(accepted.latest)
    suggest(critic, [accepted.chain], failure=MARKUP)
    suggest(critic, project.chains.exclude(pk=accepted.chain_id), _content())
    switch_on(batch, critic, unassisted_share=0, by=lead)
    disputed, returned = (
        make.submitted(one, _content(answer="yes")),
        make.submitted(one, _content()),
    )
    dispute(project, one.user, disputed.draft.key, reason=MARKUP)
    skip(project, other.user, make.draft(other).key, reason="dont_know")
    make.draft(other)
    review(returned, revision=1, verdict=Verdict.RETURNED, comment=MARKUP, by=lead)

    make.annotation(make.chain(project, accepted.chain.question, model="rival"))

    text = f"{project.guidelines.latest().text}\n{MARKUP}"
    publish(project, text=text, summary=MARKUP, based_on=1, by=lead)
    pin(accepted, comment=MARKUP, by=lead)
    mark_read(one, 1)
    note = send_note(Note(project=project, round=batch, text=MARKUP), by=lead)
    reply(note, annotator=one, text=MARKUP, by=one.user)

    webhook = add_webhook(project, url="https://receiver.invalid/<i>", by=lead)
    send_test(webhook)
    outcome = {"attempts": 1, "attempted_at": webhook.created_at, "failure": MARKUP}
    webhook.deliveries.update(state="failed", body=MARKUP, **outcome)

    def at(route, *arguments):
        return reverse(route, args=[project.slug, *arguments])

    shared = [at("guidelines"), at("guidelines_version", 2), at("inbox"), at("note", note.pk)]
    shared.append(at("note", corrected.notes.get().pk))
    lead_pages = [
        *map(at, ["overview", "questions", "chains", "annotations", "rounds", "review"]),
        *map(at, ["new_round", "new_qualification", "study_plan", "new_note", "edit_guidelines"]),
        *map(at, ["generate", "prompt_corrections", "project_log", "delete_project"]),
        *map(at, ["reliability", "comparison", "continuation_model"]),
        at("compared_questions") + "?" + urlencode({"a": MARKUP, "b": "rival", "metric": "clean"}),
        at("question", disputed.chain.question_id),
        *(at(route, accepted.chain_id) for route in ("chain", "write_final")),
        *(at(route, corrected.pk) for route in ("annotation", "correct", "gold_item", "pin")),
        at("new_note_about", corrected.pk),
        *(at("round", each.pk) for each in (qualification, pilot, batch)),
        *(at(route, batch.pk) for route in ("round_settings", "skips", "crowd", "crowd_settings")),
        at("crowd_worker", crowd_worker.pk),
        *(at(route, critic.pk) for route in ("suggester", "scored_suggestions")),
        *(at("suggester_replies", critic.pk) + query for query in ("", "?failed")),
        at("served_suggestions", batch.pk),
        at("suggesters"),
        at("webhooks"),
        *(at(route, webhook.pk) for route in ("webhook", "webhook_settings")),
        at("chains_behind", pilot.pk) + "?which=factual_error",
        at("edit_report", pilot.notes.filter(is_draft=True).first().pk),
    ]
    annotator_pages = [
        at("my_work"),
        at("result", qualification.pk),
        at("reviewed_work", corrected.draft.key),
        *(at("editor", each.draft.key) for each in (disputed, returned)),
    ]
    return Site(lead, one, lead_pages + shared, annotator_pages + shared)
