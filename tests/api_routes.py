"""Every route of the API, who may take it, and a project in which each one succeeds."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from unittest.mock import patch

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.models.annotations import Annotation, Revision
from annotation.models.crowd import Crowd
from annotation.models.notes import Note
from annotation.models.review import Verdict
from annotation.models.rounds import Round
from annotation.models.snapshots import Selection
from annotation.rules.content import Correction
from annotation.services.annotations.work import Work
from annotation.services.editor.drafts import next_for
from annotation.services.editor.submit import skip
from annotation.services.guidelines import pin
from annotation.services.notes import send_note
from annotation.services.projects import invite
from annotation.services.review.writes import review
from annotation.services.rounds.writes import create_qualification, create_round, set_state
from annotation.services.snapshots.writes import start_export, start_snapshot
from annotation.services.webhooks.writes import add_webhook, send_test
from generation.models import Item, Server
from generation.services.continuations.writes import set_continuation_model, start_continuation
from generation.services.generations import start_generation
from jobs.models import Job
from jobs.services import cancel
from tests import crowds, imports, make
from tests.api import work
from tests.generation.fakes import ScriptedEngine, work_through
from training.services.evaluations import start_evaluation
from training.services.runs import start_run
from training.services.scorings import start_scoring
from training.services.suggesters import start_suggester
from training.services.tryouts import start_tryout

ANNOTATOR, LEAD, ML, ADMIN = {"annotator"}, {"lead"}, {"ml"}, {"admin"}
STAFF, TEAM = LEAD | ML, LEAD | ANNOTATOR
MEMBERS = STAFF | ANNOTATOR
SIGNED_IN = MEMBERS | {"outsider"}
NOWHERE = "http://127.0.0.1:9/v1"
RECEIVER = "https://receiver.invalid/hooks"


def busy_project(slug="trivia"):
    """Its people, and the ids that the routes' paths and bodies name."""
    project = make.project(slug)
    lead, ml = make.member(project, "lead"), make.member(project, "ml")
    annotator = make.annotator(project)
    invite(project=project, roles=["annotator"])
    ids = annotate(project, lead, annotator) | _start_jobs(project)
    set_continuation_model(project, "google/flan-t5-small", by=None)
    kept = Work(correction=Correction(steps=make.STEPS[:1]))
    draft = annotator.drafts.get(key=ids["draft"])
    cancel(start_continuation(project, draft, kept, by=annotator.user).job)
    people = {"annotator": annotator.user, "lead": lead, "ml": ml}
    ids |= {"username": ml.username, "invitation": project.invitations.get().pk}
    ids["person"] = ml.pk
    ml.socialaccount_set.create(provider="sso", uid=ml.username)
    ids["server"] = Server.objects.create(name=slug, address=NOWHERE, model="m").name
    webhook = add_webhook(project, url=RECEIVER, by=ml)
    ids |= {"webhook": webhook.pk, "delivery": send_test(webhook).pk}
    return SimpleNamespace(project=project, people=people, ids=ids)


def annotate(project, lead, annotator):
    pilot = make.open_round(project, 2, kind="pilot")
    pinned, accepted = make.submitted(annotator), make.submitted(annotator)
    set_state(pilot, Round.State.CLOSED)
    review(accepted, revision=1, verdict=Verdict.ACCEPTED, comment="Well put.", by=lead)
    example = pin(pinned, comment="Like this.", by=lead).examples.get()
    told = Note(project=project, annotation=pinned, text="See the guidelines.")

    [item] = make.gold(project)
    set_state(create_qualification(Round(project=project), size=1), Round.State.OPEN)
    make.submitted(annotator)
    result = next_for(project, annotator.user)

    batch = make.open_round(project, 3)
    crowd_worker = crowds.started(crowds.hire(batch))
    at_odds = make.submitted(annotator, make.clean())
    skip(project, annotator.user, make.draft(annotator).key, reason="dont_know")
    planned = create_round(Round(project=project), chains=[make.chain(project).pk])
    spare = make.chain(project, model="rival")
    return {
        "annotation": accepted.pk,
        "example": example.pk,
        "note": send_note(told, by=lead).pk,
        "own_note": accepted.notes.get().pk,
        "report": project.notes.get(is_draft=True).pk,
        "gold_item": item.pk,
        "result": result.pk,
        "test": result.round_id,
        "candidate": make.annotator(project).pk,
        "round": batch.pk,
        "crowd_worker": crowd_worker.pk,
        "planned": planned.pk,
        "draft": make.draft(annotator).key,
        "at_odds": at_odds.draft.key,
        "chain": spare.pk,
        "question": spare.question_id,
    }


def _start_jobs(project):
    imported = imports.attempted(project, imports.jsonl(imports.line(imports.annotation())))
    snapshot = start_snapshot(project=project, selection=Selection(), by=None)
    work_through(snapshot.job)
    snapshot.refresh_from_db()
    export = start_export(snapshot=snapshot, format="csv", by=None)
    work_through(export.job)
    run = start_run(project=project, method="multitask", snapshot=snapshot, by=None)
    run.folder, run.model_name, run.losses = f"models/{run.pk}", "trained", [[1, 2.5]]
    run.steps = 1
    run.save()
    make.question(project, split="test")
    default_storage.save(f"{run.folder}/config.json", ContentFile(b"{}"))
    evaluation = start_evaluation(run=run, by=None)
    with patch("training.evaluation.loader.engine_for", return_value=ScriptedEngine()):
        work_through(evaluation.job)
    unused = start_snapshot(project=project, selection=Selection(), by=None)
    cancel(unused.job)
    # Its file adds nothing, so the rest of the project is as it would be without it.
    again = imports.attempted(project, imports.questions(imports.QUESTION))
    return {
        "unused_snapshot": unused.pk,
        "unused_import": again.pk,
        "import": imported.pk,
        "snapshot": snapshot.pk,
        "export": export.pk,
        "generation": start_generation(project=project, model="a/b", limit=1, by=None).pk,
        "run": run.pk,
        "evaluation": evaluation.pk,
        "scoring": _scoring(run).pk,
        "suggester": _suggester(project).pk,
        "tryout": start_tryout(run=run, question="Do owls hunt?", by=None).pk,
    }


def _scoring(run):
    scoring = start_scoring(run=run, by=None)
    cancel(scoring.job)
    return scoring


def _suggester(project):
    suggester = start_suggester(project=project, model="a/critic", by=None)
    critic = ScriptedEngine({"": "No error."})
    with patch("training.services.tasks.suggesters.engine_for", return_value=critic):
        work_through(suggester.job)
    return suggester


@dataclass
class Route:
    method: str
    path: str
    admits: set
    body: dict | None = None
    # What must be true of the jobs for it to succeed.
    job_state: str = ""
    # Brings about anything else that it needs.
    prepare: Callable | None = None
    query: str = ""

    def __str__(self):
        return f"{self.method} {self.path}"

    def body_for(self, ids):
        return self.body and {k: v(ids) if callable(v) else v for k, v in self.body.items()}

    def take(self, caller, ids):
        if self.job_state:
            Job.objects.update(state=self.job_state)
        if self.prepare:
            self.prepare()
        return caller.send(self.method, self.path.format(**ids) + self.query, self.body_for(ids))


def _file(ids):
    return ContentFile(b"question,answer\nDo owls hunt?,yes\n", name="owls.csv")


def _started(kind, admits, body):
    path = f"{kind}s/{{{kind}}}/"
    return [
        Route("GET", f"{kind}s/", admits),
        Route("POST", f"{kind}s/", admits, body),
        Route("GET", path, admits),
        Route("GET", f"{path}job/", admits),
        Route("POST", f"{path}job/cancel/", admits, job_state="waiting"),
        Route("POST", f"{path}job/retry/", admits, job_state="failed"),
    ]


def _archivable(kind):
    paths = [f"{{{kind}}}/archive", f"{{{kind}}}/restore", "archive-matching", "restore-matching"]
    return [Route("POST", f"{kind}s/{path}/", LEAD) for path in paths]


def _refuse_every_question():
    Item.objects.update(is_done=True, failure="The model refused.")


def _forget_annotations():
    Job.objects.update(state="done")
    Revision.objects.update(author=None)
    Annotation.objects.update(round=None)


ROUTES = [
    Route("GET", "/me/", SIGNED_IN),
    Route("GET", "/projects/", SIGNED_IN),
    Route("POST", "/projects/", ADMIN, {"slug": "new", "name": "New", "answer_kind": "text"}),
    Route("GET", "", MEMBERS),
    Route("PATCH", "", LEAD, {"name": "Renamed"}),
    Route("GET", "stats/", STAFF),
    Route("GET", "reliability/", LEAD),
    Route("GET", "sources/", STAFF),
    Route("GET", "comparison/", STAFF, query="?a=some/model&b=rival"),
    Route("GET", "comparison/questions/", STAFF, query="?a=some/model&b=rival&metric=clean"),
    Route("GET", "error-types/", MEMBERS),
    Route("POST", "error-types/", LEAD, {"name": "Bad sum", "definition": "It does not add up."}),
    Route("GET", "error-types/missing_facts/", MEMBERS),
    Route("PATCH", "error-types/missing_facts/", LEAD, {"is_retired": True}),
    Route("GET", "guidelines/", TEAM),
    Route("POST", "guidelines/", LEAD, {"text": "Be brief.", "based_on": 2}),
    Route("GET", "guidelines/2/", TEAM),
    Route("POST", "guidelines/2/read/", ANNOTATOR),
    Route("DELETE", "guidelines/examples/{example}/", LEAD),
    Route("GET", "members/", LEAD),
    Route("GET", "members/{username}/", LEAD),
    Route("PUT", "members/{username}/", LEAD, {"roles": ["lead"]}),
    Route("DELETE", "members/{username}/", LEAD),
    Route("GET", "annotators/", STAFF),
    Route("GET", "invitations/", LEAD),
    Route("POST", "invitations/", LEAD, {"roles": ["ml"]}),
    Route("DELETE", "invitations/{invitation}/", LEAD),
    *_started("import", STAFF, {"file": _file}),
    Route("POST", "imports/preview/", STAFF, {"file": _file}),
    Route("POST", "imports/{unused_import}/undo/", STAFF),
    Route("POST", "answer-kind/", LEAD, {"answer_kind": "text"}, prepare=_forget_annotations),
    Route("POST", "questions/{question}/edit/", LEAD, {"text": "Can emus fly?"}),
    Route("GET", "questions/{question}/history/", STAFF),
    *_archivable("question"),
    *_archivable("chain"),
    Route("DELETE", "snapshots/{unused_snapshot}/", ML),
    Route("GET", "questions/", STAFF),
    Route("GET", "questions/{question}/", STAFF),
    Route("POST", "questions/hold-out/", STAFF, {"share": 0.3}),
    Route("POST", "questions/{question}/settle/", LEAD, {"reference": "yes"}),
    *_started("generation", STAFF, {"limit": 1}),
    Route("GET", "generations/{generation}/outcome/", STAFF),
    Route("GET", "generations/{generation}/failures/", STAFF),
    Route(
        "POST", "generations/{generation}/failures/retry/", STAFF, prepare=_refuse_every_question
    ),
    Route("GET", "generations/models/", STAFF),
    Route("GET", "prompts/", STAFF),
    Route("POST", "prompts/", STAFF, {"template": "{question}", "examples": [], "based_on": 1}),
    Route("GET", "prompts/1/", STAFF),
    Route("GET", "chains/", STAFF),
    Route("GET", "chains/{chain}/", STAFF),
    Route("POST", "chains/{chain}/final/", LEAD, {"work": work()}),
    Route("GET", "rounds/", LEAD),
    Route("POST", "rounds/", LEAD, {"kind": "pilot", "chains": {"size": 1}}),
    Route("POST", "rounds/study-plan/", LEAD, {"pilot_annotators": 2}),
    Route("GET", "rounds/{round}/", LEAD),
    Route("PATCH", "rounds/{round}/", LEAD, {"gold_every": 5}),
    Route("DELETE", "rounds/{planned}/", LEAD),
    Route("POST", "rounds/{round}/move/", LEAD, {"state": "paused"}),
    Route("POST", "rounds/{round}/release/", LEAD),
    Route("GET", "rounds/{round}/outlook/", LEAD),
    Route("POST", "rounds/{round}/drop-stuck/", LEAD, prepare=lambda: Crowd.objects.all().delete()),
    Route("POST", "rounds/{round}/reassign/", LEAD),
    Route("GET", "rounds/{round}/figures/", LEAD),
    Route("POST", "rounds/{round}/figures/", LEAD),
    Route("GET", "rounds/{round}/crowd/", LEAD),
    Route("PUT", "rounds/{round}/crowd/", LEAD, {"max_workers": 9}),
    Route("GET", "rounds/{round}/crowd/download/", LEAD),
    Route("GET", "rounds/{round}/crowd/workers/", LEAD),
    Route("POST", "rounds/{round}/crowd/workers/{crowd_worker}/resume-link/", LEAD),
    Route("POST", "rounds/{round}/crowd/workers/{crowd_worker}/stop/", LEAD),
    Route("GET", "drafts/", ANNOTATOR),
    Route("POST", "drafts/claim/", ANNOTATOR),
    Route("GET", "drafts/{draft}/", ANNOTATOR),
    Route("PUT", "drafts/{draft}/", ANNOTATOR, {"work": work(), "version": 0}),
    Route("POST", "drafts/{draft}/submit/", ANNOTATOR, {"work": work(), "version": 0}),
    Route("GET", "continuation-model/", LEAD),
    Route("PUT", "continuation-model/", LEAD, {"model": ""}),
    Route("POST", "drafts/{draft}/continuation/", ANNOTATOR, {"correction": {"steps": ["A."]}}),
    Route("GET", "drafts/{draft}/continuation/", ANNOTATOR),
    Route("DELETE", "drafts/{draft}/continuation/", ANNOTATOR),
    Route("POST", "drafts/{draft}/skip/", ANNOTATOR, {"reason": "dont_know"}),
    Route("POST", "drafts/{at_odds}/dispute/", ANNOTATOR, {"reason": "These ones can fly."}),
    Route("GET", "skips/", LEAD),
    Route("GET", "annotations/", STAFF),
    Route("GET", "annotations/queue/", LEAD),
    Route("POST", "annotations/accept/", LEAD),
    Route("GET", "annotations/{annotation}/", STAFF),
    Route("GET", "annotations/{annotation}/history/", STAFF),
    Route(
        "POST",
        "annotations/{annotation}/review/",
        LEAD,
        {"revision": 1, "version": 1, "verdict": "rejected"},
    ),
    Route(
        "POST",
        "annotations/{annotation}/correct/",
        LEAD,
        {"revision": 1, "version": 1, "work": work()},
    ),
    Route("POST", "annotations/{annotation}/final/", LEAD, {"revision": 1}),
    Route("POST", "annotations/{annotation}/pin/", LEAD, {"comment": "Like this too."}),
    Route("GET", "gold-items/", LEAD),
    Route("POST", "gold-items/", LEAD, {"annotation": lambda ids: ids["annotation"]}),
    Route("DELETE", "gold-items/{gold_item}/", LEAD),
    Route("GET", "results/", LEAD),
    Route(
        "POST",
        "results/",
        LEAD,
        {"round": lambda ids: ids["test"], "annotator": lambda ids: ids["candidate"]},
    ),
    Route("PATCH", "results/{result}/", LEAD, {"is_admitted": False}),
    Route("GET", "my-results/", ANNOTATOR),
    Route("GET", "my-results/{result}/", ANNOTATOR),
    Route("GET", "notes/", TEAM),
    Route("POST", "notes/", LEAD, {"text": "Thank you all."}),
    Route("GET", "notes/{note}/", TEAM),
    Route("POST", "notes/{note}/read/", TEAM),
    Route("POST", "notes/{own_note}/reply/", TEAM, {"text": "I see."}),
    Route("POST", "notes/reports/", LEAD, {"round": lambda ids: ids["round"]}),
    Route("DELETE", "notes/{report}/", LEAD),
    Route("POST", "notes/{report}/send/", LEAD, {"text": "Well done."}),
    *_started("snapshot", ML, {"selection": {"state": "accepted"}}),
    Route("POST", "snapshots/count/", ML),
    Route("GET", "snapshots/{snapshot}/download/", ML),
    *_started("export", ML, {"snapshot": lambda ids: ids["snapshot"], "format": "study"}),
    Route("GET", "exports/{export}/download/", ML),
    *_started("run", ML, {"method": "refinement"}),
    Route("GET", "runs/{run}/download/", ML),
    *_started("evaluation", ML, {"run": lambda ids: ids["run"], "settings": {"samples": 3}}),
    Route("GET", "evaluations/{evaluation}/comparison/", ML),
    Route("GET", "evaluations/{evaluation}/ablations/", ML),
    Route("POST", "evaluations/{evaluation}/ablations/", ML, {"controls": True}),
    *_started("suggester", STAFF, {"model": "a/b"}),
    Route("GET", "suggesters/{suggester}/score/", STAFF),
    Route("GET", "suggestions/", STAFF),
    Route(
        "PUT",
        "rounds/{round}/suggestions/",
        LEAD,
        {"suggester": lambda ids: ids["suggester"], "unscored": True},
    ),
    Route("DELETE", "rounds/{round}/suggestions/", LEAD),
    *_started("scoring", ML, {"run": lambda ids: ids["run"]}),
    Route("GET", "generations/{generation}/preview/", STAFF),
    Route(
        "POST",
        "prompts/from-correction/",
        STAFF,
        {"annotation": lambda ids: ids["annotation"], "based_on": 1},
    ),
    Route("GET", "/servers/", ADMIN),
    Route("POST", "/servers/", ADMIN, {"name": "new", "address": NOWHERE, "model": "m"}),
    Route("GET", "/servers/{server}/", ADMIN),
    Route("PATCH", "/servers/{server}/", ADMIN, {"timeout": 5}),
    Route("DELETE", "/servers/{server}/", ADMIN),
    Route("GET", "webhooks/", STAFF),
    Route("POST", "webhooks/", STAFF, {"url": RECEIVER}),
    Route("GET", "webhooks/{webhook}/", STAFF),
    Route("PATCH", "webhooks/{webhook}/", STAFF, {"is_on": False}),
    Route("DELETE", "webhooks/{webhook}/", STAFF),
    Route("POST", "webhooks/{webhook}/secret/", STAFF),
    Route("POST", "webhooks/{webhook}/test/", STAFF),
    Route("POST", "webhooks/{webhook}/send-failed-again/", STAFF),
    Route("GET", "webhook-deliveries/", STAFF),
    Route("GET", "webhook-deliveries/{delivery}/", STAFF),
    Route("POST", "webhook-deliveries/{delivery}/send-again/", STAFF),
    Route("GET", "trials/", ML),
    Route("GET", "events/", LEAD),
    Route("POST", "delete/", LEAD, {"name": "Trivia"}),
    Route("GET", "/site-events/", ADMIN),
    Route("GET", "/status/", ADMIN),
    Route("GET", "/people/", ADMIN),
    Route("GET", "/people/{person}/", ADMIN),
    Route("PATCH", "/people/{person}/", ADMIN, {"is_active": False}),
    Route("POST", "/people/{person}/reset-link/", ADMIN),
    Route("POST", "/people/{person}/unlink-single-sign-on/", ADMIN),
    Route("POST", "/people/{person}/anonymise/", ADMIN, {"username": lambda ids: ids["username"]}),
    *_started("tryout", ML, {"run": lambda ids: ids["run"], "question": "Do owls hunt?"}),
]
