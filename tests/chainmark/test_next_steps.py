from django.urls import reverse

from annotation.models.rounds import Round
from annotation.services.editor.drafts import reserve_after
from annotation.services.guidelines import mark_read
from annotation.services.notes import send_note
from annotation.services.rounds.writes import create_round, set_state
from chainmark.next_steps import next_steps, personal_steps
from generation.services.generations import start_generation
from jobs.models import Job
from tests import make
from training.services.evaluations import start_evaluation
from training.services.runs import start_run

LEARNING = ["Hold out a test split", "Train a model", "Export a snapshot"]


def labels(project):
    return [step.label for step in next_steps(project)]


def test_it_leads_from_an_empty_project_to_the_round_after_a_pilot(project, lead, annotator):
    assert labels(project) == ["Import questions"]
    question = make.question(project)
    assert labels(project) == ["Generate chains"]
    start_generation(project=project, model="a/b", by=None)
    assert labels(project) == []
    chain = make.chain(project, of=question)
    assert labels(project) == ["Plan a round"]
    pilot = create_round(Round(project=project, kind="pilot"), chains=[chain.pk])
    assert labels(project) == ["Open Pilot 1", "Invite annotators"]
    make.annotator(project)
    set_state(pilot, Round.State.OPEN)
    assert labels(project) == []
    annotation = make.submitted(annotator)
    assert labels(project) == ["Review", "Close Pilot 1", *LEARNING]
    make.reviewed(annotation, by=lead)
    set_state(pilot, Round.State.CLOSED)
    assert labels(project) == ["Send the reports", *LEARNING]
    send_note(project.notes.get(), by=lead)
    make.chain(project)
    assert labels(project) == ["Plan a round", *LEARNING]


def test_it_leads_from_imported_annotations_to_a_report(project):
    make.annotation(make.chain(project))
    assert labels(project) == LEARNING
    make.question(project, "Do owls hunt?", split="test")
    run = start_run(project=project, method="multitask", by=None)
    assert labels(project) == ["Watch it"]
    Job.objects.update(state="failed")
    assert labels(project) == ["Train a model"]
    Job.objects.update(state="done")
    run.folder = "models/one"
    evaluation = start_evaluation(run=run, by=None)
    assert labels(project) == ["Evaluate it"]
    Job.objects.update(state="done")
    assert [step.url for step in next_steps(project)] == [evaluation.get_absolute_url()]


def test_the_overview_links_to_a_step_only_for_those_who_may_take_it(project, lead, ml, signed_in):
    make.chain(project)
    overview, plan = project.get_absolute_url(), reverse("new_round", args=[project.slug])
    assert plan in signed_in(lead).get(overview).text
    page = signed_in(ml).get(overview).text
    assert plan not in page
    assert "Plan a round: needs the role Lead" in page


def test_a_chain_that_is_only_reserved_is_not_offered_while_its_round_is_paused(project, annotator):
    def offered():
        return [step.label for step in personal_steps(project, annotator.user, annotator)]

    mark_read(annotator, 1)
    round = make.open_round(project, 2)
    assert reserve_after(project, annotator.user, make.draft(annotator).key)
    make.submitted(annotator)
    assert offered() == ["Continue annotating"]
    set_state(round, Round.State.PAUSED)
    assert offered() == []
