import pytest
from django.contrib.auth import get_user
from django.urls import reverse
from django.utils import timezone

from annotation.projects.team import invite
from tests import make

TEAM = "/p/trivia/team/"


@pytest.fixture
def link(project):
    return invite(project=project, roles=["annotator"])


def member_url(user):
    return reverse("member", args=["trivia", user.pk])


def test_a_leads_link_is_shown_once_and_brings_in_one_person(project, lead, client, signed_in):
    leads = signed_in(lead)
    link = leads.post(TEAM, {"label": "<b>Ada</b>", "roles": ["annotator", "ml"]}).context["link"]
    later = leads.get(TEAM).text
    assert ("&lt;b&gt;Ada" in later, link in later) == (True, False)
    assert link.split("/")[-2] not in str(project.invitations.values())

    assert "Annotator, ML staff" in client.get(link).text
    assert client.post(link, make.account("ada")).url == project.get_absolute_url()
    ada = get_user(client)
    assert (ada.memberships.get().roles, ada.is_superuser) == (["annotator", "ml"], False)
    assert "has been used" in signed_in(make.user()).post(link).text
    assert project.memberships.count() == 2


def test_an_invitation_needs_a_role(project, lead, signed_in):
    assert "at least one role" in signed_in(lead).post(TEAM, {"label": "Ada"}).text
    assert not project.invitations.exists()


def test_someone_with_an_account_confirms_and_keeps_their_other_roles(lead, link, signed_in):
    client = signed_in(lead)
    assert f"You will join as {lead.username}" in client.get(link).text
    assert lead.memberships.get().roles == ["lead"]
    client.post(link)
    assert lead.memberships.get().roles == ["annotator", "lead"]


def test_a_name_in_use_leaves_the_link_unused(lead, link, client):
    assert "already exists" in client.post(link, make.account(lead.username.upper())).text
    assert client.post(link, make.account("ada")).status_code == 302


def test_an_expired_link_admits_nobody(project, link, client):
    project.invitations.update(expires_at=timezone.now())
    assert "has expired" in client.post(link, make.account("ada")).text
    assert not project.memberships.exists()


def test_only_its_own_projects_lead_withdraws_a_link(project, lead, link, client, signed_in):
    pk = project.invitations.get().pk
    stranger = make.member(make.project("other"), "lead")
    signed_in(stranger).post(reverse("withdraw_invitation", args=["other", pk]))
    assert client.get(link).status_code == 200
    signed_in(lead).post(reverse("withdraw_invitation", args=["trivia", pk]))
    assert client.get(link).status_code == 409


def test_a_lead_changes_roles_and_removes_a_person(lead, ml, signed_in):
    client, theirs = signed_in(lead), signed_in(ml)
    client.post(member_url(ml), {"roles": ["annotator", "lead"]})
    assert theirs.get(TEAM).status_code == 200
    reply = client.post(member_url(ml), {"roles": ["lead"], "remove": ""}, follow=True)
    assert "Their work stays" in reply.text
    assert theirs.get(TEAM).status_code == 404


def test_an_outsider_cannot_be_added_without_an_invitation(lead, signed_in):
    assert signed_in(lead).post(member_url(make.user()), {"roles": ["ml"]}).status_code == 404


def test_a_lead_who_steps_down_is_not_sent_to_a_leads_page(project, lead, signed_in):
    make.member(project, "lead")
    assert signed_in(lead).post(member_url(lead), {"roles": ["ml"]}).url == reverse("projects")


def test_an_admin_gives_themselves_a_role(project, signed_in):
    admin = make.user(is_superuser=True)
    assert member_url(admin) in signed_in(admin).get(TEAM).text
    signed_in(admin).post(member_url(admin), {"roles": ["annotator"]})
    assert project.annotators.get().user == admin
