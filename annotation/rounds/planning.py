"""Making a round, and changing its set-up."""

from collections.abc import Collection, Sequence
from itertools import count

from django.db import transaction

from accounts.forms import refusing_invalid
from accounts.models import User
from accounts.refusal import Refusal
from annotation.gold.qualifying import choose_qualification_items
from annotation.log.recording import Kind, record
from annotation.projects.models import Annotator, Project
from annotation.rounds.choosing import Choice, choose_chains, no_chains
from annotation.rounds.filling import add_to_round
from annotation.rounds.leases import release
from annotation.rounds.models import Round

STUDY_PILOTS = (30, 200)
# What may change in a round that has been opened.
SET_UP = ["name", "is_for_everyone", "takes_new_chains", "gold_every", "qualification"]
LAYOUT = ["annotators_per_chain", "overlap"]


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
    items = choose_qualification_items(round.project, size)
    round.kind, round.chain_count = Round.Kind.QUALIFICATION, len(items)
    _drop_layout(round)
    _store(round, team)
    round.gold_items.set(items)
    return round


@transaction.atomic
def create_study_plan(project: Project, *, pilot_annotators: int, seed: int = 0) -> list[Round]:
    """Draft the study's rounds, as far as the chains go: pilots of 30 and 200, then the rest."""
    if not (left := choose_chains(project, Choice(seed=seed))):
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
    """Store a round's edited set-up. Whoever leaves its team gives up their place."""
    stored = Round.objects.select_for_update(no_key=True).get(pk=round.pk)
    _check(round, team)
    if stored.is_qualification:
        _drop_layout(round)
    is_laid_out_anew = any(getattr(round, field) != getattr(stored, field) for field in LAYOUT)
    if is_laid_out_anew and stored.state != Round.State.DRAFT:
        raise Refusal("The annotators per chain cannot change once a round has been opened.")

    round.name, round.is_for_everyone = round.name or stored.name, not team
    round.save(update_fields=[*SET_UP, *LAYOUT, "pass_score"])
    round.team.set(team)
    if team:
        release(round.assignments.exclude(annotator__in=team))
    if is_laid_out_anew:
        in_order = round.assignments.order_by("position").values_list("chain", flat=True)
        chains = list(dict.fromkeys(in_order))
        round.assignments.all().delete()
        Round.objects.filter(pk=round.pk).update(chain_count=0, place_count=0)
        add_to_round(round, chains)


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
    """Everyone gets the same gold items, so there are no places to lay out or add to."""
    qualification.takes_new_chains = False
    qualification.annotators_per_chain, qualification.overlap = 1, 100


def _check(round: Round, team: Collection[Annotator]) -> None:
    with refusing_invalid():
        round.clean_fields(exclude=["project", "qualification"])
    if outsiders := [each for each in team if each.project_id != round.project_id]:
        raise Refusal(f"{outsiders[0]} is not in this project.")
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
