"""Making a round, changing its settings, and opening, pausing and closing it."""

from collections.abc import Collection, Sequence
from itertools import count

from django.db import transaction

from accounts.models import User
from annotation.models.projects import Annotator, Project
from annotation.models.rounds import Round
from annotation.rules.wording import counted
from annotation.services.assignments import (
    BATCH_SIZE,
    add_to_round,
    free_assignments,
    release,
    remove_assignments,
)
from annotation.services.gold import choose_qualification_items
from annotation.services.log import Kind, record
from annotation.services.qualifications import grade_finished
from annotation.services.quality.reports import draft_reports
from annotation.services.rounds.outlook import possible_team, stuck_assignments
from annotation.services.rounds.quota import has_crowd_to_come
from annotation.services.rounds.sampling import ChainSample, no_chains, sample_chains
from annotation.services.webhooks.events import announce_closed_round, announce_filled_rounds
from refusals import Refusal
from refusals.forms import refusing_invalid

STUDY_PILOTS = (30, 200)
# What may change in a round that has been opened.
SETTINGS = ["name", "is_for_everyone", "takes_new_chains", "gold_every", "qualification"]
LAYOUT = ["annotators_per_chain", "overlap"]

State = Round.State
# Closing is final, since a closed round's work may be shown to the team.
TRANSITIONS: dict[str, list[Round.State]] = {
    State.DRAFT: [State.OPEN],
    State.OPEN: [State.PAUSED, State.CLOSED],
    State.PAUSED: [State.OPEN, State.CLOSED],
    State.CLOSED: [],
}


@transaction.atomic
def create_round(round: Round, *, chains: Sequence[int], team: Collection[Annotator] = ()) -> Round:
    """Store a new round as a draft. With no team, it is for all the project's annotators."""
    if not (chains or round.takes_new_chains):
        raise no_chains()
    _store(round, team)
    add_to_round(round, chains)
    return round


@transaction.atomic
def create_qualification(
    round: Round, *, size: int | None, team: Collection[Annotator] = ()
) -> Round:
    items = choose_qualification_items(round.project, size, team)
    round.kind, round.chain_count = Round.Kind.QUALIFICATION, len(items)
    _drop_layout(round)
    _store(round, team)
    round.gold_items.set(items)
    return round


@transaction.atomic
def create_study_plan(project: Project, *, pilot_annotators: int, seed: int = 0) -> list[Round]:
    """Draft the study's rounds, as far as the chains go: pilots of 30 and 200, then the rest."""
    if not (left := sample_chains(project, ChainSample(seed=seed))):
        raise no_chains()
    rounds = []
    for size in STUDY_PILOTS:
        chains, left = left[:size], left[size:]
        if chains:
            pilot = Round(
                project=project, kind=Round.Kind.PILOT, annotators_per_chain=pilot_annotators
            )
            rounds.append(create_round(pilot, chains=chains))
    if left:
        rounds.append(create_round(Round(project=project, kind=Round.Kind.BATCH), chains=left))
    return rounds


@transaction.atomic
def change_round(round: Round, *, team: Collection[Annotator]) -> None:
    """Store a round's edited settings. Anyone removed from its team loses their leases."""
    stored = Round.objects.select_for_update(no_key=True).get(pk=round.pk)
    _check(round, team)
    if stored.is_qualification:
        _drop_layout(round)
    is_laid_out_anew = any(getattr(round, field) != getattr(stored, field) for field in LAYOUT)
    if is_laid_out_anew and stored.state != Round.State.DRAFT:
        raise Refusal("The annotators per chain cannot change once a round has been opened.")

    round.name, round.is_for_everyone = round.name or stored.name, not team
    round.save(update_fields=[*SETTINGS, *LAYOUT, "pass_score"])
    round.team.set(team)
    if team:
        release(round.assignments.filter(annotator__hired_for=None).exclude(annotator__in=team))
    if round.qualification_id and round.qualification_id != stored.qualification_id:
        # Someone who has not passed it may finish the chain in hand, and gets no other.
        release(round.assignments.filter(is_reserved=True))
    if is_laid_out_anew:
        in_order = round.assignments.order_by("position").values_list("chain", flat=True)
        chains = list(dict.fromkeys(in_order))
        round.assignments.all().delete()
        Round.objects.filter(pk=round.pk).update(chain_count=0, place_count=0)
        add_to_round(round, chains)
    announce_filled_rounds(round.project)


@transaction.atomic
def delete_round(round: Round, *, by: User | None = None) -> None:
    round.refresh_from_db(from_queryset=Round.objects.select_for_update())
    if round.state != Round.State.DRAFT:
        raise Refusal("Only a draft can be deleted. Close this round instead.")
    if dependent := Round.objects.filter(qualification=round).first():
        raise Refusal(f"{dependent} asks for this qualification. Change that round first.")
    record(round.project, Kind.DELETION, f"Deleted the round “{round}”", by=by)
    round.delete()


def _drop_layout(qualification: Round) -> None:
    """Everyone gets the same gold items, so there are no assignments to create."""
    qualification.takes_new_chains = False
    qualification.annotators_per_chain, qualification.overlap = 1, 100


def _check(round: Round, team: Collection[Annotator]) -> None:
    with refusing_invalid():
        round.clean_fields(exclude=["project", "qualification"])
    if outsiders := [each for each in team if each.project_id != round.project_id]:
        raise Refusal(f"{outsiders[0]} is not in this project.")
    if hired := [each for each in team if each.hired_for_id]:
        raise Refusal(f"{hired[0]} is a crowd worker, and joins a round only through its link.")
    asked = round.qualification
    if asked and not (asked.is_qualification and asked.project_id == round.project_id):
        raise Refusal(f"{asked} is not a qualification of this project.")
    while asked:
        if asked == round:
            raise Refusal(f"Nobody could enter {round}: they would have to pass it first.")
        asked = asked.qualification


def _store(round: Round, team: Collection[Annotator]) -> None:
    _check(round, team)
    taken = set(round.project.rounds.values_list("name", flat=True))
    names = (f"{round.get_kind_display()} {number}" for number in count(1))
    round.name = round.name or next(name for name in names if name not in taken)
    round.is_for_everyone = not team
    round.guidelines_version = round.project.guidelines.latest().number
    round.save()
    round.team.set(team)


@transaction.atomic
def set_state(round: Round, state: str) -> None:
    """Pausing lets annotators finish their current chain. Closing does not.

    Closing a qualification only keeps out those who have not begun it.
    """
    round.refresh_from_db(
        fields=["state"], from_queryset=Round.objects.select_for_update(no_key=True)
    )
    if state == round.state:
        return
    if state not in TRANSITIONS[round.state]:
        raise Refusal(f"{round} is {round.state}, and cannot become {state}.")
    round.state = state
    round.save(update_fields=["state"])
    if state == State.CLOSED and round.is_qualification:
        grade_finished(round)
    elif state == State.CLOSED:
        release(round.assignments.all())
        if round.kind == Round.Kind.PILOT:
            draft_reports(round)
    if state == State.CLOSED:
        announce_closed_round(round)


@transaction.atomic
def drop_stuck(round: Round, *, by: User) -> int:
    """Stop asking for the assignments that nobody in the team can take, and say how many."""
    round.refresh_from_db(from_queryset=Round.objects.select_for_update(no_key=True))
    if round.state not in (State.OPEN, State.PAUSED):
        raise Refusal(f"{round} is not running. Only a running round's assignments are dropped.")
    if has_crowd_to_come(round):
        raise Refusal(f"The crowd of {round} may yet take them. Close its link, and let it finish.")
    if not (team := possible_team(round)):
        raise Refusal(f"Nobody may work in {round}, so this would empty it. Close it instead.")
    before = round.place_count
    ids = [pk for stuck in stuck_assignments(round, team).values() for pk in stuck]
    for start in range(0, len(ids), BATCH_SIZE):
        remove_assignments(free_assignments().filter(pk__in=ids[start : start + BATCH_SIZE]))
    round.refresh_from_db()
    if dropped := before - round.place_count:
        text = f"Dropped {counted(dropped, 'assignment')} of “{round}” that nobody could take"
        record(round.project, Kind.DELETION, text, by=by)
        announce_filled_rounds(round.project)
    return dropped
