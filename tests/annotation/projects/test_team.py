from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from accounts.models import User
from accounts.refusal import Refusal
from annotation.projects.team import accept_invitation, add_roles, invite, set_roles
from annotation.rounds.filling import add_to_round
from annotation.rounds.leases import free_places, lease_end
from tests import make


def at_once(action, values):
    def attempt(value):
        with suppress(Refusal):
            action(value)
        connection.close()

    with ThreadPoolExecutor(len(values)) as pool:
        list(pool.map(attempt, values))


@pytest.mark.parametrize("roles_left", [[], ["ml"]])
def test_who_stops_annotating_keeps_their_work_and_frees_their_place(
    project, annotator, roles_left
):
    done, held, anothers = (make.chain(project) for _ in range(3))
    round = project.rounds.create(name="Pilot")
    add_to_round(round, [done.pk, held.pk, anothers.pk])
    round.assignments.update(annotator=annotator, leased_until=lease_end())
    round.assignments.filter(chain=anothers).update(annotator=make.annotator(project))
    round.assignments.filter(chain=done).update(is_done=True)
    work = make.annotation(done, annotator=annotator)
    draft = annotator.drafts.create(chain=held, round=round)

    set_roles(project=project, user=annotator.user, roles=roles_left)

    assert project.memberships.filter(user=annotator.user).exists() == bool(roles_left)
    assert [place.chain for place in free_places()] == [held]
    assert (project.annotations.get(annotator=annotator), annotator.drafts.get()) == (work, draft)


def test_who_returns_has_their_old_pseudonym(project, annotator):
    set_roles(project=project, user=annotator.user, roles=[])
    add_roles(project=project, user=annotator.user, roles=["annotator"])
    assert project.annotators.get().pseudonym == annotator.pseudonym


def test_the_only_lead_stays_until_there_is_another(project, lead):
    with pytest.raises(Refusal, match="only lead"):
        set_roles(project=project, user=lead, roles=["ml"])
    make.member(project, "lead")
    set_roles(project=project, user=lead, roles=["ml"])
    assert lead.memberships.get().roles == ["ml"]


@pytest.mark.django_db(transaction=True)
def test_leads_who_all_leave_at_once_leave_one_behind(project):
    leads = [make.member(project, "lead") for _ in range(4)]
    at_once(lambda lead: set_roles(project=project, user=lead, roles=[]), leads)
    assert project.memberships.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_link_opened_by_several_at_once_admits_one(project):
    secret = invite(project=project, roles=["annotator"]).split("/")[-2]
    at_once(lambda name: accept_invitation(secret=secret, user=User(username=name)), "abcd")
    assert (project.memberships.count(), User.objects.count()) == (1, 1)
