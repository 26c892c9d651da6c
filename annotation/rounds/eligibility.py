"""Which rounds, and which chains, a person may be given."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.annotations.models import Annotation
from annotation.gold.models import Result
from annotation.projects.models import Annotator, Membership, Role
from annotation.rounds.leases import free_places
from annotation.rounds.models import Assignment, Round, Skip


def rounds_of(annotator: Annotator) -> QuerySet[Round]:
    """The rounds that have this person in their team, whatever their state."""
    is_named = Exists(Round.team.through.objects.filter(round=OuterRef("pk"), annotator=annotator))
    holds_role = Membership.objects.filter(
        project=annotator.project_id, user=annotator.user_id, roles__has=Role.ANNOTATOR
    )
    return Round.objects.filter(
        Q(is_for_everyone=True) | is_named, Exists(holds_role), project=annotator.project_id
    )


def is_admitted(annotator: Annotator) -> Q:
    """For a query of rounds."""
    passed = Result.objects.filter(
        round=OuterRef("qualification"), annotator=annotator, is_admitted=True
    )
    return Q(qualification=None) | Q(Exists(passed))


def is_new_to(annotator: Annotator) -> Q:
    """For a query of rows that have a `chain`: nobody meets a chain twice."""
    own = {"chain": OuterRef("chain"), "annotator": annotator}
    return Q(
        ~Exists(Annotation.objects.filter(**own)),
        ~Exists(Skip.objects.filter(**own)),
        ~Exists(Assignment.objects.filter(**own)),
    )


def places_for(annotator: Annotator) -> QuerySet[Assignment]:
    return free_places().filter(is_new_to(annotator))
