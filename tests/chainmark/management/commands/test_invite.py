import pytest
from django.core.management import CommandError, call_command

from tests import make


@pytest.mark.parametrize(
    ("options", "roles"), [([], ["annotator"]), (["--role=ml", "--role=lead"], ["lead", "ml"])]
)
def test_the_link_that_it_prints_gives_the_roles(project, client, settings, capsys, options, roles):
    settings.SITE_URL = "https://chainmark.example.org"
    call_command("invite", "--project=trivia", *options)
    link = capsys.readouterr().out.strip()
    assert link.startswith("https://chainmark.example.org/join/")
    client.post(link.removeprefix(settings.SITE_URL), make.account("ada"))
    assert project.memberships.get().roles == roles


def test_an_unknown_project_is_refused_with_those_that_exist(project):
    with pytest.raises(CommandError, match="The projects are: trivia"):
        call_command("invite", "--project=triva")
