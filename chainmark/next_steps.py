"""What a project waits for, and what waits for one person. The most pressing comes first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from accounts.models import User
from annotation.models.annotations import Dispute, State
from annotation.models.projects import ANNOTATORS, LEADS, ML, STAFF, Annotator, Project, Role
from annotation.models.questions import Split
from annotation.models.rounds import Purpose, Round
from annotation.rules.wording import counted
from annotation.services.assignments import with_progress
from annotation.services.notes import unread
from annotation.services.rounds.claims import next_round
from annotation.services.rounds.diagnostics import outlook_of
from annotation.services.rounds.sampling import is_unused
from chainmark.demo.tour import latest_memory, stops
from jobs.models import ACTIVE, JobState


@dataclass(frozen=True)
class NextStep:
    why: str
    label: str
    url: str
    roles: set[Role]


def next_steps(project: Project) -> list[NextStep]:
    stages = (_getting_chains, _annotating, _learning)
    return [step for stage in stages for step in stage(project)]


def personal_steps(project: Project, user: User, annotator: Annotator | None) -> list[NextStep]:
    """For a lead or an annotator. Nothing is leased, and nothing shows which chain is gold."""
    steps = []
    if notes := unread(project, user).count():
        why = f"{counted(notes, 'unread note')} for you."
        steps.append(NextStep(why, "Read feedback", _url(project, "inbox"), ANNOTATORS | LEADS))
    return [*steps, *_own_work(project, annotator)] if annotator else steps


def tour_steps(project: Project) -> Iterator[NextStep]:
    """For the demo, until the model has answered from its memory."""
    on_the_way = stops(project, latest_memory(project))
    if on_the_way and not any(stop.after and stop.after.chains for stop in on_the_way):
        why = "Correct a few chains, and watch related questions come right."
        yield NextStep(why, "Teach the model", _url(project, "tour"), ML)


def _own_work(project: Project, annotator: Annotator) -> Iterator[NextStep]:
    annotate = _url(project, "annotate")
    # Only an open round serves the chain that it has reserved.
    held = annotator.assignments.filter(Q(is_reserved=False) | Q(round__state=Round.State.OPEN))
    if returned := annotator.drafts.filter(is_pending=True, annotation__isnull=False).count():
        why = f"{counted(returned, 'annotation')} returned to you."
        yield NextStep(why, "Revise", annotate, ANNOTATORS)
    elif in_hand := held.filter(is_done=False).first():
        why = f"You have a chain of {in_hand.round} in hand."
        yield NextStep(why, "Continue annotating", annotate, ANNOTATORS)
    elif round := next_round(annotator):
        why = f"{round} has chains for you."
        if round.guidelines_version > annotator.guidelines_read:
            why += " You will see the guidelines first."
        yield NextStep(why, "Start annotating", annotate, ANNOTATORS)


def _getting_chains(project: Project) -> Iterator[NextStep]:
    if not project.questions.active().exists():
        why = "There are no questions yet."
        yield NextStep(why, "Import questions", _url(project, "import"), STAFF)
    elif not (project.chains.exists() or project.generations.filter(job__state__in=ACTIVE)):
        why = "No model has answered the questions."
        yield NextStep(why, "Generate chains", _url(project, "generate"), STAFF)


def _annotating(project: Project) -> Iterator[NextStep]:
    rounds = with_progress(project.rounds.exclude(state=Round.State.CLOSED))
    running = [each for each in rounds if each.state == Round.State.OPEN]
    for round in running:
        if obstacle := next((each for each in outlook_of(round).obstacles if each.blocks), None):
            why = f"{round} cannot finish. {obstacle.message}"
            yield NextStep(why, f"See {round}", round.get_absolute_url(), LEADS)
    # With a join, SQLite would read every annotation of the project.
    is_ours = Exists(project.annotations.filter(pk=OuterRef("annotation")))
    if disputes := Dispute.objects.filter(is_ours, settled_at=None).count():
        why = f"{counted(disputes, 'dispute')} of a reference answer to settle."
        yield NextStep(why, "Settle disputes", _url(project, "review") + "?only=disputed", LEADS)
    if report := project.notes.filter(is_draft=True).order_by("pk").first():
        why, url = "Annotators’ reports are drafted.", _url(project, "edit_report", report.pk)
        yield NextStep(why, "Send the reports", url, LEADS)
    if not rounds and project.chains.filter(is_unused(), is_archived=False).exists():
        yield NextStep(
            "Chains wait for a round.", "Plan a round", _url(project, "new_round"), LEADS
        )
    elif rounds and not running:
        first = rounds[0]
        yield NextStep("No round is open.", f"Open {first}", first.get_absolute_url(), LEADS)
    if rounds and project.members(Role.ANNOTATOR).count() < 2:
        why = "Agreement needs two annotators or more."
        yield NextStep(why, "Invite annotators", _url(project, "team"), LEADS)
    in_rounds = project.annotations.filter(purpose=Purpose.DATA, round__isnull=False)
    if in_rounds.filter(state=State.SUBMITTED).exists():
        yield NextStep("Annotations wait for review.", "Review", _url(project, "review"), LEADS)
    for round in filter(_is_complete, running):
        why = f"Every assignment in {round} is done."
        yield NextStep(why, f"Close {round}", round.get_absolute_url(), LEADS)


def _learning(project: Project) -> Iterator[NextStep]:
    if not project.annotations.counting().exists():
        return
    can_be_tested = project.questions.active().filter(split=Split.TEST).exists()
    if not can_be_tested:
        why = "Without test questions, nothing can show whether the feedback helps a model."
        yield NextStep(why, "Hold out a test split", _url(project, "hold_out"), STAFF)
    runs = project.runs.without_ablations().filter(job__state__in=[*ACTIVE, JobState.DONE])
    run = runs.order_by("pk").last()
    if run is None:
        why = "No model has learned from the annotations."
        yield NextStep(why, "Train a model", _url(project, "runs"), ML)
    elif run.job.is_active:
        yield NextStep(f"{run} is under way.", "Watch it", run.get_absolute_url(), ML)
    elif evaluation := run.evaluations.finished().order_by("pk").last():
        why = f"{run} has been measured."
        yield NextStep(why, "Read the report", evaluation.get_absolute_url(), ML)
    elif can_be_tested:
        why = f"{run} has not been measured."
        yield NextStep(why, "Evaluate it", _url(project, "evaluate", run.pk), ML)
    if not project.snapshots.exists():
        why = "The annotations can go to any other trainer too."
        yield NextStep(why, "Export a snapshot", _url(project, "snapshots"), ML)


def _is_complete(round: Round) -> bool:
    done: int = round.done  # type: ignore[attr-defined]
    return 0 < round.place_count == done


def _url(project: Project, route: str, *more: int) -> str:
    return reverse(route, args=[project.slug, *more])
