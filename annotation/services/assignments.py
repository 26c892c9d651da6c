"""A round's assignments: making them, leasing them, who may take which, and how many are done.

They are made when a chain joins a round, so a round cannot collect more than it asked for. One is
leased for a while, and is anyone's again once that time has passed. A reserved one, which its
annotator has yet to see, goes to anyone who would otherwise have nothing.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models.annotations import Annotation, State
from annotation.models.editor import Draft
from annotation.models.expressions import has_row, subquery_count
from annotation.models.gold import Result
from annotation.models.projects import Annotator, Membership, Project, Role
from annotation.models.rounds import Assignment, Purpose, Round, Skip
from annotation.models.sql import Statement
from jobs.table_statistics import has_outgrown_sample, renew_statistics
from refusals import Refusal

BATCH_SIZE = 2_000

LEASE = timedelta(minutes=30)


@transaction.atomic
def add_to_round(round: Round, chain_ids: Sequence[int]) -> None:
    """Add those of these chains that the round does not have yet."""
    round.refresh_from_db(from_queryset=Round.objects.select_for_update(no_key=True))
    if round.state == Round.State.CLOSED or round.is_qualification:
        raise Refusal(f"{round} cannot take chains. Add them to a pilot or batch that is running.")
    had = round.place_count
    for start in range(0, len(chain_ids), BATCH_SIZE):
        offered = dict.fromkeys(chain_ids[start : start + BATCH_SIZE])
        # Not filtered by round, or SQLite would read all of that round's assignments.
        placed = Assignment.objects.filter(chain__in=offered, purpose=Purpose.DATA)
        known = set(placed.values_list("round", "chain"))
        batch = [chain_id for chain_id in offered if (round.pk, chain_id) not in known]
        assignments = Assignment.objects.bulk_create(
            Assignment(round=round, chain_id=chain_id, position=position)
            for position, chain_id in enumerate(batch, start=round.chain_count)
            for _ in range(_annotators_at(position, round))
        )
        round.chain_count += len(batch)
        round.place_count += len(assignments)
    round.save(update_fields=["chain_count", "place_count"])
    if has_outgrown_sample(had, round.place_count):
        renew_statistics(Assignment, rows=round.place_count)


@transaction.atomic(savepoint=False)
def offer_new_chains(project: Project, chain_ids: Sequence[int]) -> None:
    """Give new chains to the oldest round that has asked for them."""
    waiting = project.rounds.filter(takes_new_chains=True).exclude(state=Round.State.CLOSED)
    if chain_ids and (round := waiting.select_for_update(no_key=True).order_by("pk").first()):
        add_to_round(round, chain_ids)


@transaction.atomic(savepoint=False)
def remove_assignments(assignments: QuerySet[Assignment]) -> None:
    """Delete these assignments, and take them out of their rounds' counts."""
    rounds = Round.objects.filter(pk__in=assignments.values("round")).order_by("pk")
    for round in rounds.select_for_update(no_key=True):
        own = assignments.filter(round=round).select_for_update(of=["self"]).order_by("pk")
        rows = list(own.values_list("pk", "chain", "purpose"))
        Assignment.objects.filter(pk__in=[pk for pk, _, _ in rows]).delete()
        chains = [chain for _, chain, purpose in rows if purpose == Purpose.DATA]
        left = Assignment.objects.filter(chain__in=set(chains), purpose=Purpose.DATA)
        staying = {chain for chain, of in left.values_list("chain", "round") if of == round.pk}
        round.place_count -= len(chains)
        round.chain_count -= len(set(chains) - staying)
        round.save(update_fields=["chain_count", "place_count"])


def _annotators_at(position: int, round: Round) -> int:
    """Spread the overlap evenly, so that agreement can be read early in the round."""
    before, after = (math.ceil(n * round.overlap / 100) for n in (position, position + 1))
    return round.annotators_per_chain if after > before else 1


def lease_end() -> datetime:
    return timezone.now() + LEASE


def free_assignments() -> QuerySet[Assignment]:
    unheld = Q(annotator=None) | Q(leased_until__lt=timezone.now()) | Q(is_reserved=True)
    return Assignment.objects.filter(unheld, is_done=False, purpose=Purpose.DATA)


_RENEW = Statement("""
    UPDATE annotation_assignment SET leased_until = %(end)s, is_reserved = false
    WHERE chain_id = %(chain)s AND annotator_id = %(annotator)s AND NOT is_done
    RETURNING id
""")
# The caller has locked another assignment, so to wait for `release` here could deadlock.
_TAKE_UP = Statement("""
    UPDATE annotation_assignment SET leased_until = %(end)s, is_reserved = false
    WHERE id = (
        SELECT id FROM annotation_assignment
        WHERE chain_id = %(chain)s AND annotator_id = %(annotator)s AND NOT is_done
        FOR UPDATE SKIP LOCKED
    )
    RETURNING id
""")


def renew(draft: Draft) -> bool:
    """Extend a draft's lease, even one that has expired. False if the assignment has gone."""
    return bool(_RENEW.rows(annotator=draft.annotator_id, chain=draft.chain_id, end=lease_end()))


def take_up(draft: Draft) -> bool:
    """Turn a reservation into a full lease. False if it has gone, or someone is taking it."""
    return bool(_TAKE_UP.rows(annotator=draft.annotator_id, chain=draft.chain_id, end=lease_end()))


@transaction.atomic(savepoint=False)
def release(assignments: QuerySet[Assignment]) -> int:
    """End the leases among these assignments. Their holders' drafts are kept.

    The number returned leaves reservations out, as the list of leases that a lead sees does.
    """
    # Locked first, since an update through a join would not notice a submit that it waited for.
    leased = assignments.filter(is_done=False, annotator__isnull=False)
    locked = list(leased.select_for_update(of=["self"]).order_by("pk"))
    held = Assignment.objects.filter(pk__in=[assignment.pk for assignment in locked])
    held.exclude(purpose=Purpose.DATA).delete()
    reopen(held)
    return sum(not assignment.is_reserved for assignment in locked)


def reopen(assignments: QuerySet[Assignment]) -> None:
    assignments.update(
        annotator=None, leased_until=timezone.now(), is_reserved=False, is_done=False, turn=0
    )


def rounds_of(annotator: Annotator) -> QuerySet[Round]:
    """The rounds that have this person in their team, whatever their state."""
    if hired_for := annotator.hired_for_id:
        its_test = Round.objects.filter(pk=hired_for).values("qualification")
        is_theirs = Q(pk=hired_for) | Q(pk__in=its_test)
    else:
        named = Round.team.through.objects.filter(round=OuterRef("pk"), annotator=annotator)
        is_theirs = Q(is_for_everyone=True) | Q(Exists(named))
    holds_role = Membership.objects.filter(
        project=annotator.project_id, user=annotator.user_id, roles__has=Role.ANNOTATOR
    )
    return Round.objects.filter(is_theirs, Exists(holds_role), project=annotator.project_id)


def team_of(round: Round) -> QuerySet[Annotator]:
    """Those in its team who can still sign in and annotate, qualified or not. A crowd is not."""
    named = round.project.annotators if round.is_for_everyone else round.team
    members = round.project.members(Role.ANNOTATOR)
    return named.filter(user__in=members, user__is_active=True, hired_for=None)


def is_admitted(annotator: Annotator) -> Q:
    """For a query of rounds."""
    passed = Result.objects.filter(
        round=OuterRef("qualification"), annotator=annotator, is_admitted=True
    )
    return Q(qualification=None) | Q(Exists(passed))


def is_new_to(annotator: Annotator) -> Q:
    """For a query of rows that have a `chain`: nobody meets a chain twice."""
    own: dict[str, F | int] = {"chain": F("chain"), "annotator": annotator.pk}
    return Q(*(~has_row(model, **own) for model in (Annotation, Skip, Assignment)))


def who_has_met(chains: Collection[int], team: Collection[int]) -> dict[int, set[int]]:
    """By chain, the people of `team` to whom it is not new."""
    met, people = defaultdict(set), set(team)
    for model in (Annotation, Skip, Assignment):
        # Not filtered by annotator, or SQLite would read all of their work.
        for chain, who in model.objects.filter(chain__in=chains).values_list("chain", "annotator"):
            if who in people:
                met[chain].add(who)
    return met


def is_stranded() -> Q:
    """For a query of annotations: returned to someone who can no longer hand it in again."""
    annotates = Membership.objects.filter(
        project=OuterRef("project"),
        user=OuterRef("user"),
        roles__has=Role.ANNOTATOR,
        user__is_active=True,
    )
    gone = Annotator.objects.filter(~Exists(annotates))
    waiting = Draft.objects.filter(is_pending=True, annotator__in=gone)
    return Q(state=State.RETURNED, pk__in=waiting.values("annotation"))


def stranded_work(round_id: int | OuterRef) -> QuerySet[Annotation]:
    # The sum hides the round's index from SQLite, which would read the whole round for these few.
    stranded = Annotation.objects.filter(is_stranded(), purpose=Purpose.DATA)
    return stranded.alias(of=F("round_id") + 0).filter(of=round_id)


def assignments_for(annotator: Annotator) -> QuerySet[Assignment]:
    return free_assignments().filter(is_new_to(annotator))


def with_progress(rounds: QuerySet[Round]) -> QuerySet[Round]:
    """Give each round `done`, the number of its assignments that are."""
    left = Assignment.objects.filter(round=OuterRef("pk"), is_done=False, purpose=Purpose.DATA)
    lost = stranded_work(OuterRef("pk"))
    done = F("place_count") - subquery_count(left) - subquery_count(lost)
    return rounds.annotate(done=done).order_by("pk")


def own_share(round: Round, team_size: int) -> int:
    """How many chains fall to each person if the team shares the round evenly."""
    if round.is_qualification:
        return round.chain_count
    share = min(round.chain_count, math.ceil(round.place_count / max(team_size, 1)))
    return share + (share // (round.gold_every - 1) if round.gold_every else 0)
