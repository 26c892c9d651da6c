import pytest
from django.urls import reverse

from annotation.projects.models import Project, Role
from tests import make

NEW = "/projects/new/"
SETTINGS = "/p/trivia/settings/"


@pytest.fixture
def admin(db):
    return make.user(is_superuser=True)


def test_people_see_only_their_own_projects(admin, lead, signed_in):
    make.project("secret")
    listed = {
        user: [each.slug for each in signed_in(user).get("/").context["projects"]]
        for user in (admin, lead)
    }
    assert listed == {admin: ["secret", "trivia"], lead: ["trivia"]}
    assert "Ask a lead" in signed_in(make.user()).get("/").text


def test_only_an_admin_makes_a_project(lead, signed_in):
    assert signed_in(lead).post(NEW, {"name": "Sums", "kind": "number"}).status_code == 403
    assert Project.objects.count() == 1


def test_a_new_project_is_ready_for_its_maker(admin, signed_in):
    reply = signed_in(admin).post(NEW, {"name": "Café <b>sums</b>", "kind": "number"}, follow=True)
    project = Project.objects.get()
    assert (project.answer_kind, len(project.types), project.guidelines.count()) == ("number", 4, 1)
    assert set(project.memberships.get(user=admin).roles) == set(Role.values)
    assert (reply.status_code, "Café &lt;b&gt;sums" in reply.text) == (200, True)


@pytest.mark.parametrize(
    ("name", "slug"), [("Café sums", "cafe-sums"), ("算数", "project"), ("x" * 100, "x" * 50)]
)
def test_a_short_name_is_made_from_the_name(admin, signed_in, name, slug):
    signed_in(admin).post(NEW, {"name": name, "kind": "text"})
    assert Project.objects.get().slug == slug


def test_a_short_name_in_use_is_refused_and_the_form_kept(admin, project, signed_in):
    reply = signed_in(admin).post(NEW, {"name": "TRIVIA", "kind": "text"})
    assert "“trivia” already" in reply.text
    assert 'value="TRIVIA"' in reply.text


def test_a_lead_changes_the_settings_but_not_the_kind_of_answer(project, lead, signed_in):
    client = signed_in(lead)
    assert "required" in client.post(SETTINGS, {"name": " "}).text
    client.post(SETTINGS, {"name": "Quiz", "reveals_reference": "on", "answer_kind": "text"})
    project.refresh_from_db()
    assert (project.name, project.answer_kind) == ("Quiz", "yes_no")
    assert (project.wants_subquestions, project.reveals_reference) == (False, True)


def test_a_lead_adds_and_retires_an_error_type(project, lead, signed_in):
    client, typed = signed_in(lead), {"name": "Bad <i>sum</i>", "definition": "It is miscounted."}
    new = reverse("new_error_type", args=["trivia"])
    assert "Bad &lt;i&gt;sum" in client.post(new, typed, follow=True).text
    assert "already" in client.post(new, typed).text

    added = project.error_types.latest("pk")
    client.post(reverse("error_type", args=["trivia", added.key]), typed | {"is_retired": "on"})
    assert project.error_types.get(is_retired=True) == added
