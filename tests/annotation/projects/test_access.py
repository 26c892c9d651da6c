import pytest
from django.urls import get_resolver, reverse

from annotation.projects import urls
from annotation.projects.access import projects_of, roles_in
from annotation.projects.models import Role
from tests import make

ARGUMENTS = {"slug": "trivia", "pk": 1, "key": "factual_error"}
SAMPLES = {"UUIDConverter": "00000000-0000-0000-0000-000000000000"}


def address(pattern):
    names = ["slug", *pattern.pattern.converters]
    return reverse(pattern.name, kwargs={name: ARGUMENTS[name] for name in names})


def every_address_in_a_project():
    for name, entries in get_resolver().reverse_dict.lists():
        for [(template, _)], _, _, converters in entries if isinstance(name, str) else []:
            if template.startswith("p/%(slug)s/"):
                values = {key: SAMPLES.get(type(c).__name__, 1) for key, c in converters.items()}
                yield "/" + template % (values | {"slug": "trivia"})


def test_no_page_of_a_project_shows_an_outsider_that_it_exists(project, client, signed_in):
    outsider = signed_in(make.member(make.project("other"), *Role.values))
    addresses = list(every_address_in_a_project())
    assert reverse("team", args=["trivia"]) in addresses
    for url in addresses:
        for reply in (outsider.get(url), outsider.post(url)):
            assert (url, reply.status_code, project.name in reply.text) == (url, 404, False)
        assert client.get(url).url.startswith(reverse("account_login"))


@pytest.mark.parametrize("role", ["annotator", "ml"])
def test_team_and_settings_are_for_leads(project, role, signed_in):
    client = signed_in(make.member(project, role))
    for url in map(address, urls.urlpatterns):
        for reply in (client.get(url), client.post(url)):
            assert (url, reply.status_code) == (url, 403)
            assert "needs the role “Lead”" in reply.text


def test_a_site_admin_enters_any_project_but_is_no_annotator_there(project, signed_in):
    admin = make.user(is_superuser=True)
    assert roles_in(projects_of(admin).get(), admin) == {Role.LEAD, Role.ML}
    assert signed_in(admin).get(reverse("team", args=["trivia"])).status_code == 200


def test_roles_hold_only_in_their_own_project(project, lead):
    other = make.project("other")
    other.memberships.create(user=lead, roles=[Role.ANNOTATOR])
    held = {each.slug: roles_in(each, lead) for each in projects_of(lead)}
    assert held == {"trivia": {Role.LEAD}, "other": {Role.ANNOTATOR}}
