import pytest

from accounts.refusal import Refusal
from annotation.imports.models import Import, Upload
from annotation.imports.starting import wind_up
from jobs.models import Job
from tests.imports import attempted, questions, start

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("slug", "options", "cause"),
    [
        ("no spaces", {}, "cannot be a project's short name"),
        ("trivia", {"answer_kind": "number"}, "has its kind of answer already: yes or no"),
    ],
)
def test_a_refused_start_keeps_nothing(project, slug, options, cause):
    with pytest.raises(Refusal, match=cause):
        start(slug, questions("Is it?"), **options)

    assert not Upload.objects.exists()
    assert not Job.objects.exists()


def test_an_import_that_made_no_project_leaves_no_trace():
    wind_up(attempted("new", questions("")))

    assert [model.objects.count() for model in (Import, Upload, Job)] == [0, 0, 0]
