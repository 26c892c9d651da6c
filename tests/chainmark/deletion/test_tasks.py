import pytest
from django.apps import apps
from django.urls import reverse

from accounts.models import User
from annotation.models.log import Event
from annotation.models.projects import Project
from chainmark.deletion.services import delete_project
from chainmark.project_jobs import PATHS
from generation.registry.caches import SOURCE
from jobs.models import ACTIVE, Job, JobState
from jobs.services import resume_what_must_finish, start_job, stop
from tests import crowds, make
from tests.api import Caller
from tests.api_routes import busy_project
from tests.generation.fakes import work_through
from tests.pages import busy_site

# What a project's deletion leaves, or adds.
OF_THE_SITE = {"User", "Server", "Token", "Session", "SocialAccount"}


def rows():
    models = [model for model in apps.get_models() if model.__name__ not in OF_THE_SITE]
    return {model.__name__: set(model.objects.values_list("pk", flat=True)) for model in models}


def files(settings):
    return {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


@pytest.mark.parametrize("fill", [lambda: busy_project().project, lambda: _with_pages()])
def test_every_row_and_file_of_the_project_goes_and_no_other(db, settings, fill):
    busy_project("other")
    before, kept = rows(), files(settings)
    project = fill()
    job = delete_project(project, name="Trivia", by=make.user())
    work_through(job)

    job.refresh_from_db()
    assert (job.state, job.failure) == ("done", "")
    job.delete()
    assert Event.objects.get(project=None).delete()
    assert (rows(), files(settings)) == (before, kept)


def _with_pages():
    busy_site(project := make.project())
    return project


def test_it_needs_its_name_typed_and_is_then_gone_at_once(db, signed_in):
    busy = busy_project()
    client, url = signed_in(busy.people["lead"]), reverse("delete_project", args=["trivia"])
    assert "type its name: Trivia" in client.post(url, {"name": "trivia"}).text
    assert not Project.objects.get().is_deleted

    assert "is deleted" in client.post(url, {"name": " Trivia "}, follow=True).text
    assert [job.kind for job in Job.objects.filter(state__in=ACTIVE)] == ["deletion"]
    admin = Caller(make.user(is_superuser=True))
    assert admin.listed("/projects/") == []
    assert admin.listed("/site-events/", "text") == ["Deleted the project “Trivia” (trivia)"]
    admin.post("/projects/", slug="trivia", name="Again", answer_kind="text")


def test_every_kind_of_job_leads_to_its_project():
    makes = {each.name for each in Job._meta.related_objects if each.one_to_one}
    assert {path.partition("__")[0] for path in PATHS} == makes


def test_the_converted_weights_and_checkpoints_of_its_runs_go_and_no_others(db, settings, tmp_path):
    settings.HOME = tmp_path
    projects, left = [busy_project(slug).project for slug in ("other", "trivia")], []
    for project in projects:
        project.runs.update(folder=f"models/{project.slug}")
        (model := settings.MEDIA_ROOT / "models" / project.slug).mkdir(parents=True)
        (model / "config.json").touch()
        (converted := tmp_path / "converted" / f"{project.pk:032}").mkdir(parents=True)
        (converted / SOURCE).write_text(str(model))
        (checkpoint := project.runs.first().workspace / "checkpoint-1").mkdir(parents=True)
        left.append([model, converted, checkpoint])
    work_through(delete_project(projects[1], name=projects[1].name, by=make.user()))
    assert [[path.exists() for path in paths] for paths in left] == [[True] * 3, [False] * 3]


def test_it_cannot_be_cancelled(project, signed_in):
    admin = make.user(is_superuser=True)
    job = delete_project(project, name="Trivia", by=admin)
    page, browser = reverse("job", args=[job.pk]), signed_in(admin)
    assert 'value="cancel"' not in browser.get(page).text
    assert "cannot be cancelled" in browser.post(page, {"job": "cancel"}).text
    work_through(job)
    assert not Project.objects.exists()


@pytest.mark.parametrize("state", [JobState.FAILED, JobState.CANCELLED])
def test_one_that_ended_early_is_taken_up_again(project, state):
    stop(job := delete_project(project, name="Trivia", by=make.user()), state)
    stop(other := start_job(kind="export", queue="cpu", by=None), state)
    resume_what_must_finish()
    work_through(job)
    assert not Project.objects.exists()
    assert Job.objects.get(pk=other.pk).state == state


def test_the_accounts_of_its_crowd_go_and_no_others(project, lead):
    staying = crowds.started(crowds.hire(make.open_round(make.project("other"))))
    make.submitted(crowds.started(crowds.hire(make.open_round(project))).annotator)
    work_through(delete_project(project, name="Trivia", by=lead))
    assert set(User.objects.all()) == {lead, staying.annotator.user}
